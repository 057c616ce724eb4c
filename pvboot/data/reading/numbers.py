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
_MISSING = {"na", "n/a", "#n/a", "nan", "<na>", "null"}
_ERROR = re.compile(r"#(ref!|div/0!|value!|name\?|num!|null!|spill!|calc!|bezug!|wert!|zahl!)|err:\d{3}")
_SPACES = " \u00a0\u202f\u2009'’"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?|inf)")


_BY_POINT, _FROM_POINT = _notation(".", ","), str.maketrans("−", "-", f",{_SPACES}")
_BY_COMMA, _FROM_COMMA = _notation(",", "."), str.maketrans("−,", "-.", f".{_SPACES}")


def read_cell(text: str) -> tuple[int, float]:
    """Returns what the text is, and its value: under a decimal point if it has one there, and NaN if it has none."""
    if text.isdigit() and text.isascii() and len(text) < 20:
        return NUMBER, float(text)
    if text[:1].isalpha() and text[0] not in "nNiIeE":  # most texts are names, which their first letter gives away
        return TEXT, math.nan
    text = text.strip().lower()
    if _BY_POINT.fullmatch(text):
        kind, value = POINT, float(text.translate(_FROM_POINT))
        if "." not in text and "," not in text:
            kind = NUMBER
        elif "e" not in text and _BY_COMMA.fullmatch(text):
            kind = UNCLEAR_POINT if "." in text else UNCLEAR_COMMA
        elif "." not in text and _BY_COMMA.fullmatch(text):  # nobody groups thousands before an exponent
            kind, value = COMMA, float(text.translate(_FROM_COMMA))
    elif _BY_COMMA.fullmatch(text):
        kind, value = COMMA, float(text.translate(_FROM_COMMA))
    else:
        return BLANK if not text else ABSENT if text in _MISSING else ERROR if _ERROR.fullmatch(
            text
        ) else TEXT, math.nan
    return INFINITE if math.isinf(value) else kind, value


def is_number(text: str) -> bool:
    """Returns whether the text is a number under either decimal mark."""
    return read_cell(text)[0] >= NUMBER


def read_cells(texts: list[str]) -> tuple[Array, Array]:
    """Returns each text's kind and value. Counts repeat, so each distinct text is judged once."""
    codes, distinct = pd.factorize(np.array(texts, object))
    cells = np.fromiter(map(read_cell, distinct.tolist()), [("kind", np.uint8), ("value", float)], len(distinct))
    return cells["kind"][codes], cells["value"][codes]


def settle(kinds: Array, values: Array, decimal: str) -> None:
    """Give the unclear numbers the values that they have under this decimal mark."""
    if decimal == ",":
        values[kinds == UNCLEAR_POINT] = (values[kinds == UNCLEAR_POINT] * 1000).round()
        values[kinds == UNCLEAR_COMMA] /= 1000
