"""Reads counted for each gene: HTSeq and featureCounts."""

import re
from dataclasses import replace

import numpy as np

from pvboot.data.table import Table
from pvboot.errors import listing
from pvboot.formats import Objects, Reader, Source
from pvboot_plugins.readers.common import as_counted, header_of


class Htseq(Reader):
    """htseq-count's table of several samples, or its single tables joined."""

    objects = "columns"
    uses_plain_table = True
    # Before version 0.5.4 these had no underscores in front.
    UNASSIGNED = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")

    def recognises(self, source: Source) -> bool:
        def has_counters(text: str) -> bool:
            return "__no_feature" in text or ("no_feature" in text and "too_low_aQual" in text)

        if not re.search(r"\d[ \t,;]*[\r\n]", source.opening):  # no line ends in a number
            return False
        # htseq-count writes them last, but joining tables by name may sort them to the top.
        return has_counters(source.opening) or has_counters(source.ending)

    def objects_in(self, source: Source) -> Objects:
        return "rows" if "__no_feature" in header_of(source) else "columns"

    def read(self, source: Source, objects: Objects) -> Table:
        if source.header is None and self._begins_with_gene(source):
            source = replace(source, header=False)
        table = source.plain_table(objects)
        rows, columns = (
            np.array([name.removeprefix("__") not in self.UNASSIGNED for name in names])
            for names in (table.labels, table.features)
        )
        labels, features = np.array(table.labels, object), np.array(table.features, object)
        unassigned = [*labels[~rows], *features[~columns]]
        notes = [f"set aside {listing(unassigned)}, reads that belong to no gene"] if unassigned else []
        metadata = table.metadata[rows].reset_index(drop=True)
        values = table.values[rows][:, columns]
        return as_counted(Table(values, labels[rows], features[columns], metadata=metadata, notes=table.notes + notes))

    def _begins_with_gene(self, source: Source) -> bool:
        """htseq-count writes no header unless it is asked to. Samples may be numbered, but then count upwards."""
        name, *cells = header_of(source) or [""]
        numbers = [int(cell) for cell in cells if cell.isdecimal()]
        is_heading = re.fullmatch(r"|.*(gene|feature|id|name|symbol)s?", name, re.I)
        return len(numbers) >= max(2, len(cells) - 1) and not is_heading and set(np.diff(numbers)) != {1}


class FeatureCounts(Reader):
    """featureCounts' table."""

    objects = "columns"
    uses_plain_table = True
    POSITION = ("Chr", "Start", "End", "Strand", "Length")

    def recognises(self, source: Source) -> bool:
        return tuple(header_of(source)[:6]) == ("Geneid", *self.POSITION)

    def read(self, source: Source, objects: Objects) -> Table:
        given = source.metadata_columns
        if isinstance(given, str | int):
            last = re.fullmatch(r"(?:the )?(?:last ?)?([1-9]\d*)", str(given))
            given = header_of(source)[-int(last[1]) :] if last else [name.strip() for name in str(given).split(",")]
        return as_counted(replace(source, metadata_columns=[*self.POSITION, *(given or ())]).plain_table(objects))
