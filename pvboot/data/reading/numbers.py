"""What a cell's text means as a number."""

import math
import re

MISSING = frozenset({"na", "n/a", "#n/a", "nan", "<na>", "null"})
_SPACES = " \u00a0\u202f\u2009'’"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?|[Ii]nf)")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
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
    return any(notation.fullmatch(text.strip()) for notation in _NOTATIONS.values())
