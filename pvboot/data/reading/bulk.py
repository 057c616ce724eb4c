"""The plain numbers that make up most of a large file, parsed by NumPy or pandas and never held as text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.data.reading.numbers import MISSING, is_number

BLOCK_CELLS = 1 << 16
# Only a mark with exactly three digits after it, and one to three before it, could be grouping thousands.
_SURELY_DECIMAL = re.compile(r"[.,](?:(?![0-9]{3}(?![0-9]))|(?<=[^0-9]0.)|(?<=[0-9]{4}.))")
# Before 3.1, pandas's fast parser can miss a number's last bit.
_EXACTLY = {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}


def numeric_run(cells: list[str]) -> slice:
    """Returns the longest run of numbers and missing values after the first cell, which may be a name."""
    words = {cell for cell in set(cells) if cell and cell.lower() not in MISSING and not is_number(cell)}
    end = len(cells)
    while end > 1 and not cells[end - 1]:
        end -= 1
    breaks = [0, *(at for at, cell in enumerate(cells[:end]) if at and cell in words), end]
    longest = int(np.diff(breaks).argmax())
    return slice(breaks[longest] + 1, breaks[longest + 1])


def blocks(rows: Array, width: int) -> Iterator[Array]:
    """Yields the rows a few at a time, so that one odd cell sends only its neighbours the slow way."""
    step = max(1, BLOCK_CELLS // width)
    return (rows[at : at + step] for at in range(0, len(rows), step))


def cut(lines: list[str], delimiter: str, run: slice, width: int) -> tuple[str, list[str]]:
    """Returns the lines' cells inside the run as one text, and their other cells, line after line."""
    n_before, n_after = run.start, width - run.stop
    before = np.array([cell for line in lines for cell in line.split(delimiter, n_before)], object)
    before = before.reshape(len(lines), -1)
    after = before[:, -1:]
    if n_after:
        after = np.array([cell for line in after.flat for cell in line.rsplit(delimiter, n_after)], object)
        after = after.reshape(len(lines), -1)
    return delimiter.join(after[:, 0].tolist()), np.hstack([before[:, :-1], after[:, 1:]]).ravel().tolist()


def parse(cells: str, delimiter: str) -> tuple[Array, str, str] | None:
    """Returns the numbers, one that is written as they are, and "NA" or "" as the missing ones are.

    Returns None if some cell needs a closer look.
    """
    mark = "".join(mark for mark in ".," if mark != delimiter and mark in cells)
    if len(mark) > 1 or "\0" in cells or (mark and not _SURELY_DECIMAL.search(cells[:2000].replace(delimiter, " "))):
        return None
    if cells and not any(sign in cells for sign in (mark or ".", *"eEnN")):
        with suppress(ValueError):  # NumPy is the faster on whole numbers
            numbers = np.loadtxt([cells], np.int64, comments=None, delimiter=delimiter, ndmin=1)
            if numbers.min() > -(2**62) and numbers.max() < 2**62:  # older versions overflow in silence
                return numbers, "0", ""
    missing = next((word for word in ("NA", "NaN", "nan") if word[0] in cells and word in cells), "")
    try:
        # As one long column, since pandas is slow on wide tables.
        numbers = pd.read_csv(
            io.BytesIO(f"{cells}{delimiter}".encode()), sep="\0", lineterminator=delimiter, names=["cell"], dtype=float,
            decimal=mark or ".", quoting=csv.QUOTE_NONE, skip_blank_lines=False, keep_default_na=False,
            na_values=[missing], low_memory=False, **_EXACTLY,
        ).to_numpy()  # fmt: skip
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else (numbers, f"0{mark}5" if mark else "0", missing and "NA")
