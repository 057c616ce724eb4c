"""The tables that `pvboot count` writes."""

from pvboot.data.counting.output import counted_form, read_sparse_counts
from pvboot.data.table import Table
from pvboot.formats import Objects, Reader, Source, oriented


class CountedText(Reader):
    """A tab-separated table from `pvboot count`."""

    uses_plain_table = True

    def recognises(self, source: Source) -> bool:
        return counted_form(source.path) == "text"

    def read(self, source: Source, objects: Objects) -> Table:
        table = source.plain_table(objects)
        if table.holds_counts:  # someone may have scaled them since
            table.kind = "counts"
        return table


class CountedSparse(Reader):
    """A sparse .npz table from `pvboot count`."""

    def recognises(self, source: Source) -> bool:
        return counted_form(source.path) == "sparse"

    def read(self, source: Source, objects: Objects) -> Table:
        table = read_sparse_counts(source.path)
        return oriented(table.csr, table.metadata, table.features, objects, kind="counts")
