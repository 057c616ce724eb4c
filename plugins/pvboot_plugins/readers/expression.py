"""Annotated expression matrices: GCT and CDT."""

import re

from pvboot.data.table import Table
from pvboot.errors import warn
from pvboot.formats import Objects, Reader, Source, oriented
from pvboot_plugins.readers.common import as_undeclared, described, header_of
from pvboot_plugins.readers.lines import Lines


class Gct(Reader):
    """GCT 1.2 and 1.3, from GenePattern, GSEA, Morpheus and the Connectivity Map."""

    objects = "columns"
    NO_ANNOTATION = "-666"  # the Connectivity Map's mark

    def recognises(self, source: Source) -> bool:
        return bool(re.match(r'"?#1\.[23]"?[\s,;]*[\r\n]\d+[\t ,;]+\d', source.opening))

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        n_rows, n_columns, n_row_notes, n_column_notes = self._sizes(lines)
        header_line, *below = lines.filled[2:]
        header, first = lines.cells(header_line), 1 + n_row_notes
        found = len(below) - n_column_notes, len(header) - first
        if found != (n_rows, n_columns):
            raise source.problem(
                f"the file declares {n_rows:,} rows and {n_columns:,} columns of values, but has {found[0]:,} and "
                f"{found[1]:,}. If it was edited, correct this line; if not, it is incomplete",
                lines.filled[1],
            )
        values, genes = lines.block(header, below[n_column_notes:], range(first, len(header)))
        notes = [lines.padded(number, len(header)) for number in below[:n_column_notes]]
        annotations = [(row[0], ["" if cell == self.NO_ANNOTATION else cell for cell in row[first:]]) for row in notes]
        genes = genes.mask(genes.isin([self.NO_ANNOTATION, int(self.NO_ANNOTATION)]))
        return as_undeclared(oriented(values, genes, described(header[first:], annotations), objects))

    def _sizes(self, lines: Lines) -> list[int]:
        """The numbers of rows and columns of values, then of annotations for the rows and for the columns."""
        version = lines.key(lines.filled[0])
        if version not in ("#1.2", "#1.3") or len(lines.filled) < 3:
            raise lines.source.problem("a GCT file begins with #1.2 or #1.3, its sizes and a header", lines.filled[0])
        sizes = " ".join(lines.cells(lines.filled[1])).split()
        expected = 2 if version == "#1.2" else 4
        if len(sizes) not in (2, expected) or not all(size.isdecimal() for size in sizes):
            raise lines.source.problem(f"expected the table's sizes: {expected} whole numbers", lines.filled[1])
        unstated = [1, 0] if version == "#1.2" else [0, 0]  # 1.2 always has a Description column
        return [*map(int, sizes), *unstated][:4]


class Cdt(Reader):
    """CDT and PCL, from Cluster 3.0 and TreeView."""

    objects = "columns"
    GENE_COLUMNS = ("GID", "NAME", "GWEIGHT", "GORDER")
    SAMPLE_ROWS = ("AID", "EWEIGHT", "EORDER")

    def recognises(self, source: Source) -> bool:
        header = header_of(source)
        has_tree_ids = header[:1] == ["GID"] and header[2:3] == ["NAME"]
        return has_tree_ids or "GWEIGHT" in header or any(row[0] == "EWEIGHT" for row in source.rows[1:3])

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        header, below = lines.cells(lines.filled[0]), lines.filled[1:]
        name_column = int(header[:1] == ["GID"])
        # Whatever comes before the weights is annotation.
        first = 1 + max([name_column, *(at for at, name in enumerate(header) if name in self.GENE_COLUMNS)])
        keys = [lines.key(number) for number in below]
        start = keys.index("EWEIGHT") + 1 if "EWEIGHT" in keys else 0
        while start < len(keys) and keys[start] in self.SAMPLE_ROWS:
            start += 1
        values, genes = lines.block(header, below[start:], range(first, len(header)), name_column)
        notes = [lines.padded(number, len(header)) for number in below[:start]]
        samples = described(header[first:], [(row[0], row[first:]) for row in notes])
        features, weight = (genes, "GWEIGHT") if objects == "columns" else (samples, "EWEIGHT")
        if weight in features and features[weight].nunique() > 1:
            warn(f"{source.path}: the weights in {weight} are not used, so every feature counts alike")
        return oriented(values, genes, samples, objects, kind="measurements")
