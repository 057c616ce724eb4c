"""The running text of a file: plain text as it is, XML and HTML without their markup. Other formats are refused."""

import re
from collections.abc import Iterator
from html.entities import html5
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLParser, fromstring

from pvboot.data.counting.sources import suffix_of
from pvboot.data.reading.source import decode, read_bytes
from pvboot.errors import InputError, warn

_BINARY_FORMATS = {
    b"%PDF-": "a PDF file",
    b"%!PS": "a PostScript file",
    b"PK\x03\x04": "a zip archive, as Word, OpenDocument and EPUB files are",
    b"\xd0\xcf\x11\xe0": "a Word or other Office file",
}
_TEXT_FORMATS = {
    re.compile(r"\s*\{\\rtf"): "an RTF file",
    re.compile(r"(?:\s|%.*+)*+\\(?:documentclass|documentstyle|usepackage|chapter|section)\b"): "a LaTeX file",
    re.compile(r"\s*(?:<[?!][^>]*>\s*)*+<(?:w:\w+|pkg:package|office:document)\b"): "a word processor's file",
    re.compile(r"(?:From: <Saved by|MIME-Version:)"): "a web archive or an e-mail",
}
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
_OPENING = re.compile(r"\s*(?P<prolog>(?:<!--.*?-->\s*|<[?!][^>]*>\s*)*+)(?:<(?P<root>[A-Za-z][\w:.-]*))?", re.DOTALL)
_END_TAG = re.compile(r"</[A-Za-z][\w:.-]*>")

# Elements that may begin or end in the middle of a word. Any other ends one.
_INSIDE_WORDS = frozenset(
    """a abbr b bdi bdo big cite code del em font i ins mark s small span strike strong sub sup tt u wbr
    add addSpan am anchor app c choice corr damage emph ex expan g handShift hi lem m mod orig rdg reg restore seg
    sic space subst supplied surplus unclear""".split()  # noqa: SIM905
)
_NOT_HTML_TEXT = frozenset({"title", "script", "style", "template", "noscript", "rt", "rp"})
_NOT_TEI_TEXT = frozenset({"teiHeader", "facsimile", "standOff", "note", "fw", "del", "figDesc", "desc"})
_TEI_ROOTS = frozenset({"TEI", "TEI.2", "teiCorpus", "teiCorpus.2"})
_EDITED_READINGS = frozenset({"corr", "reg", "expan", "ex", "lem"})
_ENTITIES = {name.removesuffix(";"): text for name, text in html5.items()}


def read_document(path: Path, encoding: str | None = None) -> str:
    """Returns the text that a reader of the file would see."""
    data = read_bytes(path)
    for signature, what in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise _refusal(path, what)
    declared = _DECLARED_ENCODING.match(data)
    if encoding is None and declared and not declared[1].lower().startswith(b"utf"):
        encoding = declared[1].decode()
    text = decode(data, path, encoding)
    for opening, what in _TEXT_FORMATS.items():
        if opening.match(text):
            raise _refusal(path, what)
    if suffix_of(path) == ".tex":
        raise _refusal(path, "a LaTeX file")
    markup = _markup_of(text, suffix_of(path))
    if markup == "xml":
        return _xml_text(text, path)
    if markup == "html":
        return _html_text(text, path)
    tag = _END_TAG.search(text)
    if tag:
        warn(f"{path} has tags such as {tag[0]}, which are counted as words. If it is HTML, end its name in .html")
    return text


def _refusal(path: Path, what: str) -> InputError:
    return InputError(f"{path} is {what}, whose markup would be counted as words. Save it as plain text")


def _markup_of(text: str, suffix: str) -> str | None:
    """Marked-up texts are often saved as .txt, so how one begins counts for more than its name."""
    opening = _OPENING.match(text)
    prolog, root = (opening["prolog"].lower(), opening["root"] or "") if opening else ("", "")
    if root.lower() == "html" or "<!doctype html" in prolog:
        return "html"
    if root in _TEI_ROOTS or "<?xml" in prolog or suffix in (".xml", ".tei"):
        return "xml"
    if suffix in (".html", ".htm", ".xhtml") or (root and f"</{root}>" in text):
        return "html"  # whose parser also takes fragments
    return None


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden_by: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _NOT_HTML_TEXT:
            self.hidden_by = self.hidden_by or tag
        elif tag not in _INSIDE_WORDS and tag != "ruby":
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in (self.hidden_by, "ruby"):  # <rt> and <rp> need no end tag of their own
            self.hidden_by = None
        elif tag not in _INSIDE_WORDS:
            self.handle_data("\n")

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.parts.append(data)


def _html_text(text: str, path: Path) -> str:
    parser = _HtmlText()
    try:
        parser.feed(text)
        parser.close()
    except AssertionError as error:  # how the parser rejects a declaration
        raise InputError(f"{path}, line {parser.getpos()[0]}: this is not valid HTML ({error})") from error
    if parser.hidden_by:
        raise InputError(f"{path}: a <{parser.hidden_by}> is never closed, which hides the text after it")
    return "".join(parser.parts)


def _xml_text(text: str, path: Path) -> str:
    parser = XMLParser()
    parser.entity.update(_ENTITIES)  # in place of the file's DTD, which is never fetched
    try:
        root = fromstring(text.lstrip(), parser)
        is_tei = _name(root) in _TEI_ROOTS or root.tag.startswith("{http://www.tei-c.org/")
        return "".join(_parts(root, is_tei))
    except ParseError as error:
        raise InputError(f"{path} is not valid XML ({error}). Correct it, or save it as plain text") from error
    except RecursionError as error:
        raise InputError(f"{path} has elements nested too deeply to read") from error


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _parts(element: Element, is_tei: bool) -> Iterator[str]:
    name = _name(element)
    if is_tei and name in _NOT_TEI_TEXT:
        return
    if element.get("break") == "no":
        yield "\u00ad"  # which rejoins the word across the line's end
    elif is_tei and name in ("choice", "app") and len(element):
        readings = [child for child in element if _name(child) not in _NOT_TEI_TEXT] or list(element)
        yield from _parts(next((one for one in readings if _name(one) in _EDITED_READINGS), readings[0]), is_tei)
    else:
        edge = "" if name in _INSIDE_WORDS else "\n"
        yield edge
        before = element.text or ""
        for child in element:
            yield before.rstrip().removesuffix("-") if child.get("break") == "no" else before
            yield from _parts(child, is_tei)
            before = child.tail or ""
        yield before + edge
