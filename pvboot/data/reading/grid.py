"""A file as a rectangle of cells, before anything is known about headers."""

import numpy as np

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.data.reading import bulk
from pvboot.data.reading.dialect import Lines, split_lines
from pvboot.data.reading.numbers import read_cells
from pvboot.data.reading.source import decode_naming, read_bytes
from pvboot.data.reading.workbook import WORKBOOKS, sheet_lines

QIIME_DIRECTIVE, MOST_TITLES = "#q2:", 50


def read_lines(
    path: PathLike, sheet: str | None, delimiter: str | None, encoding: str | None, *, has_flag: bool = True
) -> Lines:
    """Returns the lines of a delimited text file, or of one sheet of a workbook, without the empty ones."""
    data = read_bytes(path)
    if data.startswith(WORKBOOKS):
        lines = sheet_lines(data, path, sheet)
    else:
        text, used = decode_naming(data, path, encoding, has_flag=has_flag)
        lines = split_lines(path, text, delimiter)
        if used != "utf-8":
            lines.notes.append(f"read as {used}")
    kept = np.array(lines.texts, object) != ""
    for row, line in enumerate(lines.texts[: 2 * MOST_TITLES]):
        if line.startswith(QIIME_DIRECTIVE):
            lines.notes.append(f"skipped line {lines.numbers[row]}, meant for QIIME 2")
            kept[row] = False
    lines.keep(kept)
    return lines


class Grid(Lines):
    """Lines with each cell's kind and value. `lengths` says how many cells a line really has; the rest are blank."""

    def __init__(self, lines: Lines) -> None:
        super().__init__(**vars(lines))
        texts, separator = self.texts, self.separator
        self.lengths = np.array([line.count(separator) for line in texts]) + 1
        self._firsts = np.array(self.restored([line.partition(separator)[0] for line in texts]), object)
        shape = len(texts), int(self.lengths.max())
        limits.require_within(f"cells in {self.path}", shape[0] * shape[1], limits.FILE_CELLS)
        self.kinds, self.values = np.zeros(shape, np.uint8), np.empty(shape)
        rest = np.flatnonzero(~self._read_in_bulk())
        self._put(rest, np.arange(shape[1]), [cell for row in rest.tolist() for cell in self.row(row)])

    def _put(self, rows: Array, columns: Array, cells: list[str]) -> None:
        places, shape = np.ix_(rows, columns), (len(rows), len(columns))
        self.kinds[places], self.values[places] = (part.reshape(shape) for part in read_cells(cells))

    def _read_in_bulk(self) -> Array:
        """Which lines were read. They go a block at a time, so that one odd cell holds up only its neighbours."""
        width, is_done = int(np.bincount(self.lengths, self.lengths).argmax()), np.zeros(len(self.texts), bool)
        body = np.flatnonzero(self.lengths == width)[1:]  # the first is likely to be the header
        start, stop = bulk.numeric_run(self.cells(body[len(body) // 2])) if len(body) else (0, 0)
        if start == stop:
            return is_done
        if start == 1 and all(map(str.isdigit, self._firsts[body])):
            start = 0  # the rows are numbered, so the lines need no cutting
        self.values[:, width:], step, beside = np.nan, max(1, bulk.BLOCK_CELLS // width), []
        for rows in np.split(body, range(step, len(body), step)):
            inner, outer = bulk.cut([self.texts[row] for row in rows.tolist()], self.separator, start, width - stop)
            if found := bulk.parse(inner, self.separator):
                self.kinds[as_slice(rows), start:stop], self.values[as_slice(rows), start:stop] = found
                is_done[rows] = True
                beside += outer
        self._put(np.flatnonzero(is_done), np.r_[:start, stop:width], self.restored(beside) if self.hidden else beside)
        return is_done

    def row(self, row: int) -> list[str]:
        """Returns the text of each cell of a row."""
        return self.cells(row) + [""] * (self.kinds.shape[1] - self.lengths[row])

    def column(self, rows: Array, column: int) -> list[str]:
        """Returns the text of these cells of a column. A line is split from its nearer end, and no further."""
        if column == 0:
            return self._firsts[rows].tolist()
        cells, separator = [], self.separator
        for row, left in zip(rows.tolist(), (self.lengths[rows] - column).tolist(), strict=True):
            if 0 < left < column:
                cells.append(self.texts[row].rsplit(separator, left)[1])
            else:
                cells.append(self.texts[row].split(separator, column + 1)[column] if left > 0 else "")
        return self.restored(cells)

    def text(self, row: int, column: int) -> str:
        """Returns one cell's text."""
        return self.column(np.array([row]), column)[0]


def as_slice(places: Array) -> slice | Array:
    """Returns a slice, which spares a copy, where the places are an unbroken run, as they nearly always are."""
    return slice(places[0], places[-1] + 1) if len(places) and places[-1] - places[0] == len(places) - 1 else places
