"""A file as a rectangle of cells, before anything is known about headers."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.data.reading import bulk
from pvboot.data.reading.dialect import Lines, split_lines
from pvboot.data.reading.numbers import NUMBER, as_number, kinds_of
from pvboot.data.reading.source import decode_naming, read_bytes
from pvboot.data.reading.workbook import WORKBOOKS, sheet_lines
from pvboot.errors import InputError, listing

STAND_INS = ["", "NA", "0", "0.5", "0,5"]
"""The first texts of every grid. A cell that was parsed in bulk has the code of the one that is written like it."""
QIIME_DIRECTIVE = "#q2:"


@dataclass
class Grid:
    """Cell `[row, column]` holds `texts[codes[row, column]]`, or a number in `parsed` if that text is a stand-in."""

    path: PathLike
    source: Lines
    codes: Array
    texts: list[str]
    parsed: Array
    lengths: Array
    """The number of cells that each row really has; the rest are blank."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def text_kinds(self) -> Array:
        """What each of `texts` is, such as NUMBER or TEXT."""
        return kinds_of(self.texts)

    @cached_property
    def kinds(self) -> Array:
        """What each cell is."""
        kinds, others = np.full(self.codes.shape, NUMBER, np.uint8), np.flatnonzero(~self._is_parsed(self.codes))
        kinds.put(others, self.text_kinds[self.codes.take(others)])
        return kinds

    @cached_property
    def readings(self) -> dict[str, Array]:
        """Under either decimal mark, the value of each of `texts`; NaN where it is no number."""
        numeric = np.flatnonzero(self.text_kinds == NUMBER).tolist()
        by_point = np.full(len(self.texts), np.nan)
        by_point[numeric] = [as_number(self.texts[code], ".") for code in numeric]
        by_comma, marked = by_point.copy(), [code for code in numeric if not self.texts[code].isdigit()]
        by_comma[marked] = [as_number(self.texts[code], ",") for code in marked]
        return {".": by_point, ",": by_comma}

    def numbers(self, rows: Array | int | slice, columns: Array | int | slice, decimal: str = ".") -> Array:
        """Returns the values of these cells; NaN where there is no number."""
        codes, values = self.codes[rows][..., columns], self.parsed[rows][..., columns]
        others = ~self._is_parsed(codes)
        if others.any():
            values = values.copy()
            values[others] = self.readings[decimal][codes[others]]
        return values

    def row(self, row: int) -> list[str]:
        """Returns the text of each cell of a row."""
        return self.source.cells(row) + [""] * (self.codes.shape[1] - self.lengths[row])

    def column(self, rows: Array, column: int) -> list[str]:
        """Returns the text of these cells of a column."""
        codes = self.codes[rows, column]
        texts = [self.texts[code] for code in codes.tolist()]
        for at in np.flatnonzero((codes > 0) & (codes < len(STAND_INS))).tolist():
            texts[at] = self.source.cell(rows[at], column)
        return texts

    def text(self, row: int, column: int) -> str:
        """Returns one cell's text."""
        return self.column(np.array([row]), column)[0]

    def problem(self, row: int, column: int | None, cause: str) -> InputError:
        """Returns the error to raise, which names the file, the line and the column."""
        return self.source.problem(row, column, cause)

    @staticmethod
    def _is_parsed(codes: Array) -> Array:
        return (codes >= STAND_INS.index("0")) & (codes < len(STAND_INS))


def read_lines(
    path: PathLike, sheet: str | None = None, delimiter: str | None = None, encoding: str | None = None
) -> Lines:
    """Returns the lines of a delimited text file, or of one sheet of a workbook, without the empty ones."""
    data = read_bytes(path)
    if data.startswith(WORKBOOKS):
        lines = sheet_lines(data, path, sheet)
    else:
        text, used = decode_naming(data, path, encoding)
        lines = split_lines(path, text, delimiter)
        if used != "utf-8":
            lines.notes.append(f"read as {used}")
    directives = [row for row, line in enumerate(lines.texts) if line.startswith(QIIME_DIRECTIVE)]
    if directives:
        lines.notes.append(f"skipped line {listing(lines.numbers[directives], quote=False)}, meant for QIIME 2")
    lines.drop(directives + [row for row, line in enumerate(lines.texts) if not line])
    if not lines.texts:
        raise InputError(f"{path} is empty")
    return lines


def read_grid(lines: Lines) -> Grid:
    """Returns the cells of these lines."""
    delimiter = lines.separator
    lengths = np.array([line.count(delimiter) for line in lines.texts]) + 1
    shape = len(lengths), int(lengths.max())
    limits.require_within(f"cells in {lines.path}", shape[0] * shape[1], limits.FILE_CELLS)
    codes, parsed = np.zeros(shape, np.int32), np.empty(shape)
    width = int(np.bincount(lengths, lengths).argmax())
    body = np.flatnonzero(lengths == width)[1:]  # the first is likely to be the header
    run = bulk.numeric_run(lines.cells(body[len(body) // 2])) if len(body) else slice(0, 0)
    is_done = np.zeros(len(lengths), bool)
    beside: list[str] = []
    for rows in bulk.blocks(body, width) if run.stop > run.start else ():
        inside, outer = bulk.cut([lines.texts[row] for row in rows.tolist()], delimiter, run, width)
        found = bulk.parse(inside, delimiter)
        if found:
            numbers = found[0].reshape(len(rows), -1)
            number_code, missing_code = map(STAND_INS.index, found[1:])
            parsed[rows, run], is_done[rows], missing = numbers, True, np.isnan(numbers)
            codes[rows, run] = np.where(missing, missing_code, number_code) if missing.any() else number_code
            beside += outer

    # All other cells are held as text. Counts repeat, so each distinct text is judged once.
    n_beside, rest = len(beside), np.flatnonzero(~is_done)
    beside += chain.from_iterable(lines.texts[row].split(delimiter) for row in rest.tolist())
    found_codes, distinct = pd.factorize(np.array(beside, object))
    found_codes += len(STAND_INS)
    outside = np.r_[: run.start, run.stop : width]
    codes[np.ix_(is_done, outside)] = found_codes[:n_beside].reshape(-1, len(outside))
    slow = np.zeros((len(rest), shape[1]), np.int32)
    slow[np.arange(shape[1]) < lengths[rest, None]] = found_codes[n_beside:]
    codes[rest] = slow
    return Grid(lines.path, lines, codes, STAND_INS + lines.restored(distinct.tolist()), parsed, lengths, lines.notes)
