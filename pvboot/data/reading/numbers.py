"""What a cell's text means as a number."""

import math
import re

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array

BLANK, TEXT, ABSENT, ERROR, NUMBER, POINT, COMMA, UNCLEAR_POINT, UNCLEAR_COMMA, INFINITE = range(10)
"""What a cell is. ABSENT is a word for a missing value, and ERROR a spreadsheet's failed formula. The rest are
numbers: under either decimal mark (12), under only one (1.5 and 1,5), or with a value under each (1.234 and 1,234)."""
MISFIT = {".": COMMA, ",": POINT}
_WORDS = {"": BLANK} | dict.fromkeys(["na", "n/a", "#n/a", "nan", "<na>", "null"], ABSENT)
_ERROR = re.compile(r"#(ref!|div/0!|value!|name\?|num!|null!|spill!|calc!|bezug!|wert!|zahl!)|err:\d{3}")
_SPACES = " \u00a0\u202f\u2009'’"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    plain = rf"(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    return re.compile(rf"[-+−]?(?:{plain}|{grouped}|inf)")


_BY_POINT, _FROM_POINT = _notation(".", ","), str.maketrans("−", "-", f",{_SPACES}")
_BY_COMMA, _FROM_COMMA = _notation(",", "."), str.maketrans("−,", "-.", f".{_SPACES}")


def read_cell(text: str) -> tuple[int, float]:
    """Returns what the text is, and its value: under a decimal point if it has one there, and NaN if it has none."""
    text = text.strip().lower()
    by_point, by_comma = _BY_POINT.fullmatch(text), _BY_COMMA.fullmatch(text)
    if not (by_point or by_comma):
        return _WORDS.get(text, ERROR if _ERROR.fullmatch(text) else TEXT), math.nan
    value = float(text.translate(_FROM_POINT if by_point else _FROM_COMMA))
    if math.isinf(value):
        return INFINITE, value
    if by_point and by_comma:
        return UNCLEAR_POINT if "." in text else UNCLEAR_COMMA if "," in text else NUMBER, value
    return POINT if by_point else COMMA, value


def is_number(text: str) -> bool:
    """Returns whether the text is a number under either decimal mark."""
    return read_cell(text)[0] >= NUMBER


def read_cells(texts: list[str]) -> tuple[Array, Array]:
    """Returns each text's kind and value. Counts repeat, so each distinct text is judged once."""
    initials = np.array(texts, "U1")  # most texts are names, which their first letter gives away
    rest = ~np.strings.isalpha(initials) | np.isin(initials, list("nNiIeE"))
    codes, distinct = pd.factorize(np.array(texts, object)[rest])
    cells = np.array([*map(read_cell, distinct.tolist())], [("kind", np.uint8), ("value", float)])[codes]
    kinds, values = np.full(len(texts), TEXT, np.uint8), np.full(len(texts), np.nan)
    kinds[rest], values[rest] = cells["kind"], cells["value"]
    return kinds, values


def settle(kinds: Array, values: Array, decimal: str) -> None:
    """Give the unclear numbers the values that they have under this decimal mark."""
    if decimal == ",":
        values[kinds == UNCLEAR_POINT] = (values[kinds == UNCLEAR_POINT] * 1000).round()
        values[kinds == UNCLEAR_COMMA] /= 1000
