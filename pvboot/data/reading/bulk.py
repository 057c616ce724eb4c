"""The plain numbers that make up most of a large file, parsed by NumPy or pandas and never held as separate texts."""

import csv
import io
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.data.reading.numbers import ABSENT, BLANK, COMMA, ERROR, NUMBER, POINT, TEXT, read_cells

BLOCK_CELLS = 1 << 16
_MISSING = ("#N/A", "N/A", "<NA>", "NA", "NaN", "nan", "null", "NULL")
# Only a mark with exactly three digits after it, and one to three before it, could be grouping thousands.
_SURELY_DECIMAL = re.compile(r"[.,](?:(?![0-9]{3}(?![0-9]))|(?<=[^0-9]0.)|(?<=[0-9]{4}.))")
# Before 3.1, pandas's fast parser can miss a number's last bit.
_EXACTLY = {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}


def numeric_run(cells: list[str]) -> tuple[int, int]:
    """Returns the bounds of the longest run of numbers and missing values after the first cell, which may be a name."""
    kinds = np.trim_zeros(read_cells(cells)[0], "b")[1:]
    breaks = np.r_[0, np.flatnonzero((kinds == TEXT) | (kinds == ERROR)) + 1, len(kinds) + 1].tolist()
    longest = int(np.diff(breaks).argmax())
    return breaks[longest] + 1, breaks[longest + 1]


def cut(lines: list[str], delimiter: str, n_before: int, n_after: int) -> tuple[list[str], list[str]]:
    """Returns the lines without their first and last cells, and those cells, line after line."""
    if not (n_before or n_after):
        return lines, []
    inner, outer = [], []
    for line in lines:
        outer += line.split(delimiter, n_before)
        middle = outer.pop()
        if n_after:
            middle, *last = middle.rsplit(delimiter, n_after)
            outer += last
        inner.append(middle)
    return inner, outer


def parse(lines: list[str], delimiter: str) -> tuple[Array | int, Array] | None:
    """Returns the kinds and values of the lines' cells, or None if one of them needs a closer look."""
    cells = delimiter.join([*lines, ""])
    mark = "".join(mark for mark in ".," if mark != delimiter and mark in cells)
    if len(mark) > 1 or "\0" in cells or (mark and not _SURELY_DECIMAL.search(cells[:2000].replace(delimiter, " "))):
        return None
    if not mark and all(lines) and not any(letter in cells for letter in "eEnN"):
        with suppress(ValueError):  # NumPy is the faster on whole numbers
            values = np.loadtxt(lines, np.int64, comments=None, delimiter=delimiter, ndmin=2)
            if values.min() > -(2**62) and values.max() < 2**62:  # older versions overflow in silence
                return NUMBER, values
    missing = next((word for word in _MISSING if word[0] in cells and word in cells), "")
    try:
        # One long column is faster than a table, above all a wide one.
        values = pd.read_csv(
            io.BytesIO(cells.encode()), sep="\0", lineterminator=delimiter, names=["cell"],
            decimal=mark or ".", quoting=csv.QUOTE_NONE, skip_blank_lines=False, keep_default_na=False,
            na_values=[missing], low_memory=False, **_EXACTLY,
        ).to_numpy().reshape(len(lines), -1)  # fmt: skip
    except (ValueError, OverflowError):
        return None
    if values.dtype not in (float, np.int64):  # told to expect floats, pandas would take TRUE as 1
        return None
    kind = {"": NUMBER, ".": POINT, ",": COMMA}[mark]
    if np.isfinite(values).all():
        return kind, values
    return None if np.isinf(values).any() else (np.where(np.isnan(values), ABSENT if missing else BLANK, kind), values)
