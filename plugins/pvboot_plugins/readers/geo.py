"""Downloads from the Gene Expression Omnibus."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from pvboot.data.table import Table
from pvboot.formats import Objects, Reader, Source, oriented
from pvboot_plugins.readers.common import described
from pvboot_plugins.readers.lines import Lines


def _parts(lines: Lines, marker: str) -> tuple[list[int], list[str], list[int]]:
    """The lines above the table, its header's cells, and its other lines."""
    keys = [lines.key(number).lower() for number in lines.filled]
    for edge in f"{marker}_begin", f"{marker}_end":
        if edge not in keys:
            raise lines.source.problem(f"the line {edge} is missing; is the download complete?")
    begin, end = keys.index(f"{marker}_begin"), keys.index(f"{marker}_end")
    if end <= begin + 2:
        raise lines.source.problem(
            "the file describes the samples but holds no values. For sequencing studies, GEO keeps them among the "
            "supplementary files"
        )
    return lines.filled[:begin], lines.cells(lines.filled[begin + 1]), lines.filled[begin + 2 : end]


def _samples(names: list[str], facts: Iterable[tuple[str, str, str]]) -> pd.DataFrame:
    """Metadata from triples of a sample, a heading and a value. A heading may recur for one sample."""
    values: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sample, heading, value in facts:
        if value:
            values[heading][sample].append(value)
    return described(names, [(heading, ["; ".join(of[name]) for name in names]) for heading, of in values.items()])


class SeriesMatrix(Reader):
    """A GEO series matrix (GSE…_series_matrix.txt)."""

    objects = "columns"

    def recognises(self, source: Source) -> bool:
        return bool(re.match(r'\s*"?!(series_title|series_matrix_table_begin|sample_title)\b', source.opening, re.I))

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        above, header, body = _parts(lines, "!series_matrix_table")
        values, probes = lines.block(header, body, range(1, len(header)))
        facts = []
        for number in above:
            key, *cells = lines.padded(number, len(header))
            if key.startswith("!Sample_"):
                facts += [(name, *self._fact(key, cell)) for name, cell in zip(header[1:], cells, strict=True)]
        return oriented(values, probes, _samples(header[1:], facts), objects, kind="measurements")

    def _fact(self, key: str, cell: str) -> tuple[str, str]:
        """A characteristic is written "tissue: leaf", and one line may hold different ones for different samples."""
        tag, colon, value = cell.partition(": ")
        if colon and key.startswith("!Sample_characteristics_ch"):
            return (tag if key.endswith("_ch1") else f"{tag}_{key.rpartition('_')[2]}"), value.strip()
        return key.removeprefix("!Sample_"), cell


class DataSet(Reader):
    """A GEO DataSet in SOFT format (GDS….soft), plain or full."""

    objects = "columns"

    def recognises(self, source: Source) -> bool:
        return source.opening.startswith(("^DATABASE", "^DATASET")) and "^DATASET = " in source.opening

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        above, header, body = _parts(lines, "!dataset_table")
        # A full file goes on with the genes' annotations, some of which are numbers.
        data = [column for column, name in enumerate(header) if re.fullmatch(r"GSM\d+", name)]
        values, probes = lines.block(header, body, data)
        facts = []
        subsets: list[dict[str, str]] = [{}]
        for number in above:
            key, _, value = (part.strip() for part in lines[number].partition("="))
            if key == "^SUBSET":
                subsets.append({})
            elif key.startswith("!subset_"):
                subsets[-1][key.removeprefix("!subset_")] = value
            elif key.startswith("#GSM"):
                facts.append((key[1:], "title", value.removeprefix(f"Value for {key[1:]}:").strip()))
        for subset in subsets:
            members = re.findall(r"GSM\d+", subset.get("sample_id", ""))
            facts += [(name, subset.get("type", "subset"), subset.get("description", "")) for name in members]
        # GEO's value type "count" means the intensity on a one-channel array, not a count of reads.
        return oriented(values, probes, _samples([header[at] for at in data], facts), objects, kind="measurements")
