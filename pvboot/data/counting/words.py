"""What a word is, and a fast way to the words of a long text."""

import html
import re
import unicodedata
from array import array
from itertools import chain

import numpy as np
import regex

from pvboot.base.arrays import Array

# Letters, marks and digits, with apostrophes or gershayim inside. A Chinese character, and the Tironian "and",
# stand alone.
_LETTERS = r"[[\p{L}\p{M}\p{N}\u200c\u200d]--\p{Han}]++"
_WORD = regex.compile(rf"(?V1){_LETTERS}(?:['\u05f4]{_LETTERS})*|[\p{{Han}}⁊]")
_APOSTROPHE = re.compile("[\u2018\u2019\u02bc\u05f3]")  # the last is the Hebrew geresh
# Keyboards lack gershayim. Like Unicode's word rules (UAX 29), take a double quote between Hebrew letters for it.
_TYPED_GERSHAYIM = re.compile('(?<=[\u0591-\u05bd\u05c1\u05c2\u05d0-\u05ea])["\u201d](?=[\u05d0-\u05ea])')
_ENTITY = re.compile(r"&#?\w+;")
_SOFT_HYPHEN = re.compile(r"\u00ad\s*")
_TATWEEL = "\u0640"

# The ASCII characters that end a word wherever they stand. An accent can combine with <, = and >.
_BREAKS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) not in "'\"<=>")
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
# Split a block at a time, the pieces stay in the processor's cache.
_BLOCK = re.compile(rb".{1,8192}[^ ]*", re.DOTALL)


def split_words(text: str, fold_case: bool = True) -> list[str]:
    """Returns the words of a text, in order."""
    return _words(_mended(text), fold_case)


def _mended(text: str) -> str:
    """Old English corpora write þ as &thorn;. A word goes on after a soft hyphen, even on the next line."""
    return _SOFT_HYPHEN.sub("", _ENTITY.sub(lambda match: html.unescape(match[0]), text))


def _words(text: str, fold_case: bool) -> list[str]:
    text = text.casefold() if fold_case else text
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace(_TATWEEL, ""))
        text = _TYPED_GERSHAYIM.sub("\u05f4", _APOSTROPHE.sub("'", text))
    words: list[str] = _WORD.findall(text)
    return words


class Numbering(dict[str, int]):
    """Numbers each key from 0, as it is first looked up."""

    def __missing__(self, key: str) -> int:
        self[key] = number = len(self)
        return number


class Lexicon(dict[bytes, int]):
    """Gives the words of `split_words` as numbers, several times as fast.

    A text is cut at ASCII spaces and punctuation into pieces. Few of them differ, so the rule for words is applied
    once to each, and this mapping remembers the piece's number.
    """

    def __init__(self, fold_case: bool) -> None:
        self.fold_case = fold_case
        self.words: list[str] = []
        """The word that each number stands for."""
        self._numbers = Numbering()
        # Piece p holds the words _held[_starts[p] : _starts[p + 1]].
        self._held, self._starts = array("i"), array("i", [0])

    def __missing__(self, piece: bytes) -> int:
        for word in [piece.decode()] if piece.isalnum() else _words(piece.decode(), self.fold_case):
            number = self._numbers[word]
            if number == len(self.words):
                self.words.append(word)
            self._held.append(number)
        self._starts.append(len(self._held))
        self[piece] = number = len(self)
        return number

    def numbered(self, text: str) -> Array:
        """Returns the number of each word of a text, in order."""
        spaced = _mended(text).encode(errors="replace").translate(_BREAKS_TO_SPACES)
        blocks = _BLOCK.findall(spaced.lower() if self.fold_case else spaced)
        numbers = np.fromiter(map(self.__getitem__, chain.from_iterable(map(bytes.split, blocks))), np.intp)
        starts = np.frombuffer(self._starts, np.intc)
        first, sizes = starts[numbers], starts[1:][numbers] - starts[numbers]
        offsets = np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        return np.frombuffer(self._held, np.intc)[offsets + np.arange(len(offsets))]
