"""Tables of words: stylo, Lexos and diviText."""

import math
import re

import numpy as np
import pandas as pd

from pvboot.data.table import Table
from pvboot.formats import Objects, Reader, Source
from pvboot_plugins.readers.common import as_counted, header_of


class Stylo(Reader):
    """stylo's table of frequencies, whose words keep their ranking."""

    objects = "columns"
    uses_plain_table = True
    FILE_NAMES = ("table_with_frequencies", "freq_table_primary_set", "freq_table_secondary_set")
    ENOUGH_WORDS = 20

    def recognises(self, source: Source) -> bool:
        """stylo uses R's write.table, as anyone may, so the name or the numbers must show that it is stylo's."""
        header, *lines = re.split(r"\r\n?|\n", source.opening, maxsplit=100)
        if not re.fullmatch(r'"[^"]*"( "[^"]*")+', header):
            return False
        if source.path.name.startswith(self.FILE_NAMES):
            return True
        rows = [re.fullmatch(r'"(.*)"((?: [\d.e-]+)+)', line) for line in lines[:-1]]  # the last may be cut short
        try:
            shares = np.array([row[2].split() for row in rows if row], float)
        except ValueError:
            return False
        if shares.shape != (len(rows), header.count('" "') + 1) or len(rows) < 2:
            return False
        means = pd.Series(shares.mean(axis=1))
        are_percentages = shares.sum(axis=0).max() <= 100.001 and (shares % 1).any() and means.max() > 1
        # stylo ranks the words by their counts in the whole corpus, which is nearly the order of these means.
        is_ranked = means.nunique() > 1 and means.rank().corr(pd.Series(means.index)) < -0.75
        are_words = len(rows) >= self.ENOUGH_WORDS and all(row and not re.search(r"[\dA-Z]{2}", row[1]) for row in rows)
        return bool(are_percentages and is_ranked and (are_words or "frequencies" in source.path.name))

    def read(self, source: Source, objects: Objects) -> Table:
        table = source.plain_table(objects)
        table.kind, table.ranked = "measurements", objects == "columns"
        return table


class Lexos(Reader):
    """Lexos's document-term matrix, with its documents in rows or in columns."""

    uses_plain_table = True
    MARGINS = ("Total", "Average")

    def recognises(self, source: Source) -> bool:
        names = tuple(row[0] for row in source.rows[:3])
        return names == ("", *self.MARGINS) or self.objects_in(source) == "columns"

    def objects_in(self, source: Source) -> Objects:
        """Lexos puts the totals and averages beside the documents: first, or in older versions last."""
        if len(source.rows) < 2:
            return "rows"
        (corner, *headings), (_, *cells) = source.rows[:2]
        if corner in ("Terms", "Characters") and tuple(headings[-2:]) == self.MARGINS:
            cells = cells[-2:] + cells[:-2]
        elif corner not in ("", "Terms", "Characters") or tuple(headings[:2]) != self.MARGINS:
            return "rows"
        try:
            total, _, *counts = (float(cell.replace(",", ".")) for cell in cells)
        except ValueError:
            return "rows"
        return "columns" if math.isclose(total, sum(counts), rel_tol=0.01) else "rows"

    def read(self, source: Source, objects: Objects) -> Table:
        return as_counted(source.plain_table(objects))


class DiviText(Reader):
    """diviText's merged word counts, with its chunks in rows or in columns."""

    uses_plain_table = True
    CHUNK = re.compile(r".+_\d{6}_to_\d+\.txt")

    def recognises(self, source: Source) -> bool:
        if "".join(header_of(source)[:1]).lower() not in ("key", "transposed"):
            return False
        return self.objects_in(source) == "columns" or "DiviText Options:" in source.ending

    def objects_in(self, source: Source) -> Objects:
        headings = [heading for heading in header_of(source)[1:] if heading]
        return "columns" if headings and all(map(self.CHUNK.fullmatch, headings)) else "rows"

    def read(self, source: Source, objects: Objects) -> Table:
        return as_counted(source.plain_table(objects))
