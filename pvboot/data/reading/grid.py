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
    kept = list(map(bool, lines.texts))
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
        self.warnings: list[str] = []
        self.lengths = np.array([line.count(self.separator) for line in self.texts]) + 1
        shape = len(self.lengths), int(self.lengths.max())
        limits.require_within(f"cells in {self.path}", shape[0] * shape[1], limits.FILE_CELLS)
        self.kinds, self.values = np.zeros(shape, np.uint8), np.empty(shape)
        rest = np.flatnonzero(~self._read_in_bulk())
        cells = [cell for row in rest.tolist() for cell in self.row(row)]
        self.kinds[rest], self.values[rest] = (part.reshape(-1, shape[1]) for part in read_cells(cells))

    def _read_in_bulk(self) -> Array:
        """Which lines were read. They go a block at a time, so that one odd cell holds up only its neighbours."""
        width, is_done = int(np.bincount(self.lengths, self.lengths).argmax()), np.zeros(len(self.texts), bool)
        body = np.flatnonzero(self.lengths == width)[1:]  # the first is likely to be the header
        run = bulk.numeric_run(self.cells(body[len(body) // 2])) if len(body) else slice(0, 0)
        outside, step = np.r_[: run.start, run.stop : width], max(1, bulk.BLOCK_CELLS // width)
        self.values[:, width:] = np.nan
        for start in range(0, len(body) if run.stop > run.start else 0, step):
            rows = body[start : start + step]
            texts = [self.texts[row] for row in rows.tolist()]
            inner, outer = bulk.cut(texts, self.separator, run.start, width - run.stop)
            if found := bulk.parse(inner, self.separator):
                others = read_cells(self.restored(outer))
                for whole, inside, beside in zip((self.kinds, self.values), found, others, strict=True):
                    whole[as_slice(rows), run] = inside if isinstance(inside, int) else inside.reshape(len(rows), -1)
                    whole[np.ix_(rows, outside)] = beside.reshape(len(rows), -1)
                is_done[rows] = True
        return is_done

    def row(self, row: int) -> list[str]:
        """Returns the text of each cell of a row."""
        return self.cells(row) + [""] * (self.kinds.shape[1] - self.lengths[row])

    def column(self, rows: Array, column: int) -> list[str]:
        """Returns the text of these cells of a column. A line is split from its nearer end, and no further."""
        texts, separator = [self.texts[row] for row in rows.tolist()], self.separator
        n_after = set((self.lengths[rows] - column - 1).tolist())
        if len(n_after) == 1 and 0 <= (after := n_after.pop()) < column:
            return self.restored([line.rsplit(separator, after + 1)[1] for line in texts])
        if column:
            texts = ["".join(line.split(separator, column)[column:]) for line in texts]
        return self.restored([line.partition(separator)[0] for line in texts])

    def text(self, row: int, column: int) -> str:
        """Returns one cell's text."""
        return self.column(np.array([row]), column)[0]


def as_slice(places: Array) -> slice | Array:
    """Returns a slice, which spares a copy, where the places are an unbroken run, as they nearly always are."""
    return slice(places[0], places[-1] + 1) if len(places) and places[-1] - places[0] == len(places) - 1 else places
