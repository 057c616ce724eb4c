"""What a cell's text means as a number."""

import math
import re

import numpy as np

from pvboot.base.arrays import Array

BLANK, TEXT, ABSENT, NUMBER, ERROR = range(5)
"""What a cell is. ABSENT is a word for a missing value, and ERROR a spreadsheet's failed formula."""
MISSING = frozenset({"na", "n/a", "#n/a", "nan", "<na>", "null"})
_ERROR = re.compile(r"#(ref!|div/0!|value!|name\?|num!|null!|spill!|calc!|bezug!|wert!|zahl!)|err:\d{3}")
_SPACES = " \u00a0\u202f\u2009'’"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?|[Ii]nf)")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_EITHER = re.compile("|".join(notation.pattern for notation in _NOTATIONS.values()))
_AS_PYTHON = {
    ".": str.maketrans("−", "-", f",{_SPACES}"),
    ",": str.maketrans("−,", "-.", f".{_SPACES}"),
}


def as_number(text: str, decimal: str) -> float:
    """Returns the value under one decimal mark, with the other mark grouping thousands; NaN if it is no number."""
    text = text.strip()
    if text.isascii() and text.removeprefix("-").replace(".", "", decimal == ".").isdigit():
        return float(text)
    return float(text.translate(_AS_PYTHON[decimal])) if _NOTATIONS[decimal].fullmatch(text) else math.nan


def is_number(text: str) -> bool:
    """Returns whether the text is a number under either decimal mark."""
    return bool(_EITHER.fullmatch(text.strip()))


def kinds_of(texts: list[str]) -> Array:
    """Returns what each text is."""
    # Most texts are names, which their first letter gives away.
    return np.array(
        [TEXT if text[:1].isalpha() and text[0] not in "nNiIE" else _kind(text) for text in texts], np.uint8
    )


def _kind(text: str) -> int:
    text = text.strip().lower()
    if not text or text in MISSING:
        return ABSENT if text else BLANK
    if (text.isascii() and text.isdigit()) or _EITHER.fullmatch(text):
        return NUMBER
    return ERROR if _ERROR.fullmatch(text) else TEXT
