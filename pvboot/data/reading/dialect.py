"""Which character separates the cells, and whether `"` quotes a cell or is a word."""

import re
from itertools import islice

from pvboot.data.reading.numbers import is_number

DELIMITERS = "\t;,|"
HIDDEN = "\0"
SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 4000


def find_delimiter(text: str) -> str:
    """Returns the first delimiter that sets numbers apart in most lines; failing that, that most lines hold."""
    lines = (match[0][:SAMPLE_CHARACTERS] for match in re.finditer(r"[^\n]*[^\s;,|][^\n]*", text[: 1 << 26]))
    sample = list(islice(lines, SAMPLE_LINES))
    bare = [
        re.sub(r'"(?:[^"\t]|"")*"', lambda match: "0" if is_number(match[0][1:-1]) else "x", line) for line in sample
    ]

    def with_numbers(delimiter: str) -> int:
        return sum(any(map(is_number, line.split(delimiter)[1:])) for line in bare)

    def holding(delimiter: str) -> int:
        return sum(delimiter in line for line in bare)

    for count in with_numbers, holding:
        scores = [count(delimiter) for delimiter in DELIMITERS]
        if 3 * max(scores) >= len(sample):
            return next(mark for mark, score in zip(DELIMITERS, scores, strict=True) if 2 * score > max(scores) - 1)
    return " " if 2 * holding(" ") >= len(sample) else "\t"


def collapse_spaces(text: str) -> str:
    """Returns the text with one space between cells, and none before a line's first."""
    if "  " in text or "\n " in text or text.startswith(" "):
        return re.sub(r"(?m)^ +|(?<= ) +", "", text)
    return text


def hide_quoted(text: str, delimiter: str) -> tuple[str, list[str]]:
    """Returns the text with each quoted cell replaced by HIDDEN and a number, and the list of those cells.

    Quotes count only if the whole file uses them properly: doubled inside a cell as spreadsheets write
    them, or after a backslash as R does. Otherwise they are characters of words.
    """
    if '"' in text:
        for inner, escaped in ('[^"]*+(?:""[^"]*+)*+', '""'), (r'(?:[^"\\]++|\\"(?![\s,;])|\\)*+', '\\"'):
            if hidden := _hide(text, delimiter, inner, escaped):
                return (text, []) if _swallows_cells(text, delimiter, hidden[1]) else hidden
    return text, []


def _hide(text: str, delimiter: str, inner: str, escaped: str) -> tuple[str, list[str]] | None:
    padding = "" if delimiter == " " else " *"
    cell = re.compile(rf'"({inner})"(?={padding}(?:[{delimiter}\n]|\Z))')
    numbers: dict[str, int] = {}
    parts, done, at = [], 0, text.find('"')
    while at >= 0:
        before = at - 1
        while padding and before >= 0 and text[before] == " ":
            before -= 1
        if before < 0 or text[before] in (delimiter, "\n"):
            if not (match := cell.match(text, at)):
                return None
            parts += [text[done:at], f"{HIDDEN}{numbers.setdefault(match[1], len(numbers))}"]
            done = match.end()
        at = text.find('"', max(done, at + 1))
    return "".join([*parts, text[done:]]), [content.replace(escaped, '"') for content in numbers]


def _swallows_cells(text: str, delimiter: str, quoted: list[str]) -> bool:
    """Whether two words with a `"` only look like one quoted cell: without quoting, the lines they join are whole."""
    suspects = [cell for cell in quoted if delimiter in cell and (delimiter == "\t" or "\n" in cell)]
    if not suspects:
        return False
    widths = [
        (line.rstrip(f"{delimiter} ").count(delimiter), '"' in line) for line in text.split("\n") if delimiter in line
    ]
    plain = [width for width, has_quote in widths if not has_quote] or [widths[-1][0]]
    usual = max(set(plain), key=plain.count)
    return all(width == usual for width, has_quote in widths if has_quote) and not any(
        cell.count("\n") > cell.count(delimiter) for cell in suspects
    )
