"""The plain numbers that make up most of a large file, read by NumPy's parser and never held as text."""

import re
from collections.abc import Iterator

import numpy as np

from pvboot.base.arrays import Array
from pvboot.data.reading.numbers import MISSING, is_number

BLOCK_CELLS = 1 << 14
# Only a mark with exactly three digits after it, and one to three before it, could be grouping thousands.
_SURELY_DECIMAL = re.compile(r"[.,](?:(?![0-9]{3}(?![0-9]))|(?<=[^0-9]0.)|(?<=[0-9]{4}.))")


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


def parse(cells: str, delimiter: str) -> tuple[Array, str] | None:
    """Returns the numbers and their decimal mark, "" if they have none; or None if a cell needs a closer look.

    An empty cell gives a NaN with its sign set, and NA one without.
    """
    mark = "".join(mark for mark in ".," if mark != delimiter and mark in cells)
    if len(mark) > 1 or not cells or (mark and not _SURELY_DECIMAL.search(cells.replace(delimiter, " ", 1000)[:2000])):
        return None
    if mark == ",":
        cells = cells.replace(",", ".")
    if "N" in cells:
        cells = cells.replace("NA", "nan")
    whole = not any(sign in cells for sign in ".eEnN")
    numbers = _load(cells, delimiter, int if whole else float)
    if numbers is None:
        gap, filled = delimiter * 2, f"{delimiter}-nan{delimiter}"
        padded = f"{delimiter}{cells}{delimiter}"
        numbers = _load(padded.replace(gap, filled).replace(gap, filled)[1:-1], delimiter, float)
    return None if numbers is None else (numbers, mark)


def _load(cells: str, delimiter: str, kind: type) -> Array | None:
    try:
        numbers: Array = np.loadtxt([cells], kind, comments=None, delimiter=delimiter, ndmin=1)
    except ValueError:
        return None
    return None if ((numbers > 2**62) | (numbers < -(2**62))).any() else numbers  # infinite, or too long for an int
