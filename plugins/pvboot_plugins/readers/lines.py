"""Delimited text whose layout the format fixes, so that a reader only has to say which lines and columns hold what."""

import csv
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.formats import Source, usual_delimiter
from pvboot_plugins.readers.common import MISSING, described

FROM_DECIMAL_COMMA = str.maketrans(",.", ".,")


class Lines:
    """A file's lines, by their numbers from 1. `filled` lists those that are not blank."""

    def __init__(self, source: Source) -> None:
        self.source = source
        text = source.text()
        self.delimiter = source.delimiter or usual_delimiter(text)
        self._lines = dict(enumerate(text.split("\n"), 1))
        self.filled = [number for number, line in self._lines.items() if line.strip(f" {self.delimiter}")]
        if not self.filled:
            raise source.problem("the file is empty")

    def __getitem__(self, number: int) -> str:
        return self._lines[number]

    def _split(self, number: int) -> list[str]:
        line = self._lines[number]
        if '"' in line:
            # A quote that is never closed, as in the gene name 5" end, is part of the text.
            with suppress(csv.Error):
                return next(csv.reader([line], delimiter=self.delimiter, strict=True))
        return line.split(self.delimiter)

    def key(self, number: int) -> str:
        """Returns a line's first cell, for cells that do not hold the delimiter."""
        return self._lines[number].partition(self.delimiter)[0].strip(' "')

    def cells(self, number: int) -> list[str]:
        """Returns a line's cells, without the empty ones that a spreadsheet adds at its end."""
        cells = [cell.strip() for cell in self._split(number)]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def padded(self, number: int, width: int) -> list[str]:
        """Returns the first `width` cells of a line of annotations, which may end early."""
        return (self.cells(number) + [""] * width)[:width]

    def block(
        self, header: Sequence[str], numbers: Sequence[int], data: Sequence[int], name_column: int = 0
    ) -> tuple[Array, pd.DataFrame]:
        """Returns the values in the `data` columns of those lines, and their other columns, indexed by the names."""
        if not numbers or not data:
            raise self.source.problem("the table holds no values")
        others = sorted(set(range(len(header))).difference(data))
        values = np.empty((len(numbers), len(data)))
        texts = []
        for row, number in enumerate(numbers):
            cells = self._split(number)
            if len(cells) <= data[-1] or "".join(cells[len(header) :]).strip():
                raise self.source.problem(f"expected {len(header):,} cells, but found {len(cells):,}", number)
            values[row] = self._numbers(cells, data, number)
            texts.append([cells[column].strip() if column < len(cells) else "" for column in others])
        columns = dict(zip(others, zip(*texts, strict=True), strict=True))
        names = columns.pop(name_column)
        return values, described(names, [(header[column], cells) for column, cells in columns.items()])

    def _numbers(self, cells: list[str], data: Sequence[int], number: int) -> list[float]:
        has_decimal_comma = self.source.decimal == ","
        values = []
        for column in data:
            cell = cells[column]
            try:
                values.append(float(cell.translate(FROM_DECIMAL_COMMA) if has_decimal_comma else cell))
            except ValueError:
                if cell.strip().lower() not in MISSING:
                    hint = ". For a decimal comma, give --decimal ," if "," in cell and not has_decimal_comma else ""
                    raise self.source.problem(
                        f"{cell!r} in column {column + 1} is not a number{hint}", number
                    ) from None
                values.append(np.nan)
        return values
