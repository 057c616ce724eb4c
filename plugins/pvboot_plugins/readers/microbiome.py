"""Tables of taxa: mothur, Bracken, MetaPhlAn and QIIME 2."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

from pvboot.base.options import require_choice
from pvboot.data.table import Table
from pvboot.errors import listing
from pvboot.formats import Objects, Reader, Source, oriented
from pvboot_plugins.readers.common import as_counted, as_undeclared, header_of
from pvboot_plugins.readers.lines import Lines


@dataclass
class Mothur(Reader):
    """mothur's .shared file. `mothur:0.03` chooses among its cut-offs."""

    cutoff: str | None = None

    def with_option(self, option: str) -> Self:
        return replace(self, cutoff=option)

    def recognises(self, source: Source) -> bool:
        return self._is_header(header_of(source))

    def _is_header(self, cells: list[str]) -> bool:
        return bool(re.fullmatch(r"label group num(otu|asv|rsv|phylo\w*)s?", " ".join(cells[:3]), re.I))

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        header = lines.cells(lines.filled[0])
        if not self._is_header(header):
            raise source.problem("a .shared file begins with the headings label, Group and numOtus", lines.filled[0])
        headers: dict[str, list[str]] = {}
        bodies = defaultdict(list)
        for number in lines.filled[1:]:
            cutoff = lines.key(number)
            if cutoff == header[0]:
                header = lines.cells(number)
            else:
                headers.setdefault(cutoff, header)
                bodies[cutoff].append(number)
        cutoff = self._chosen(source, list(bodies))
        header, body = headers[cutoff], bodies[cutoff]
        declared = lines.padded(body[0], 3)[2]
        if (
            len(bodies) > 1
            and declared.isdecimal()
            and int(declared) == len(lines.cells(body[0])) - 3 != len(header) - 3
        ):
            # Each cut-off has its own OTUs, and the header names only those of the first.
            header = header[:3] + [f"Otu{otu + 1:0{len(declared)}}" for otu in range(int(declared))]
        values, samples = lines.block(header, body, range(3, len(header)), name_column=1)
        return as_counted(oriented(values, samples[[]], header[3:], objects, notes=[f"cut-off {cutoff}"]))

    def _chosen(self, source: Source, cutoffs: list[str]) -> str:
        if not cutoffs:
            raise source.problem("the table holds no values")
        if self.cutoff is None and len(cutoffs) == 1:
            return cutoffs[0]
        if self.cutoff is None or self.cutoff not in cutoffs:
            raise source.problem(
                f"it holds the cut-offs {listing(cutoffs, 20)}. Choose one, as in --format mothur:{cutoffs[-1]}"
            )
        return self.cutoff


class Bracken(Reader):
    """Bracken's samples, joined by combine_bracken_outputs.py."""

    objects = "columns"

    def recognises(self, source: Source) -> bool:
        header = header_of(source)
        has_estimates = any(name.endswith("_num") or name == "new_est_reads" for name in header)
        return header[:3] == ["name", "taxonomy_id", "taxonomy_lvl"] and has_estimates

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        header = lines.cells(lines.filled[0])
        data = [column for column, name in enumerate(header) if name.endswith("_num")]
        if not data:
            raise source.problem("no column's name ends in _num. Join the samples with combine_bracken_outputs.py")
        values, taxa = lines.block(header, lines.filled[1:], data)
        samples = [header[column].removesuffix("_num") for column in data]
        taxa = taxa.drop(columns=[f"{sample}_frac" for sample in samples], errors="ignore")
        notes = ["set aside the _frac columns, which repeat the counts as shares"]
        return as_counted(oriented(values, taxa, samples, objects, notes=notes))


RANKS = {"kingdom": "kd", "phylum": "p", "class": "c", "order": "o", "family": "f", "genus": "g", "species": "s"}
RANKS |= {"strain": "t"}
LINEAGE = re.compile(r"[kdpcofgst]__[^|;]*(\|[kpcofgst]__[^|;]*)*")


def _is_nested(lineages: list[str]) -> bool:
    return not set(lineages).isdisjoint(lineage.rpartition("|")[0] for lineage in lineages)


@dataclass
class Metaphlan(Reader):
    """MetaPhlAn's merged table, at the rank of species. `metaphlan:genus` chooses another."""

    rank: str | None = None
    objects = "columns"

    def with_option(self, option: str) -> Self:
        require_choice("the rank", option, RANKS)
        return replace(self, rank=option)

    def recognises(self, source: Source) -> bool:
        names = [row[0] for row in source.rows]
        lineages = [name for name in names if LINEAGE.fullmatch(name)]
        return bool(lineages) and (_is_nested(lineages) or "clade_name" in names)

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        names = {number: lines.key(number) for number in lines.filled}
        taxa = {number: name for number, name in names.items() if LINEAGE.fullmatch(name)}
        above = [number for number in lines.filled if number < min(taxa, default=0) and len(lines.cells(number)) > 1]
        if not above:
            raise source.problem("expected a header, then lines that begin with a lineage such as k__Bacteria")
        header_line = next((number for number in above if names[number].lstrip("#") == "clade_name"), above[0])
        header = lines.cells(header_line)
        if "relative_abundance" in header or len(header) == 2:
            raise source.problem("this is one sample's profile. Join the samples with merge_metaphlan_tables.py")
        body, notes = self._one_rank(source, taxa)
        others = [name for number, name in names.items() if number > header_line and number not in taxa]
        if others:
            notes.append(f"set aside {listing(others)}, not a taxon")
        data = [at for at, name in enumerate(header) if at and name not in ("NCBI_tax_id", "clade_taxid")]
        values, about = lines.block(header, body, data)
        return oriented(values, about, [header[at] for at in data], objects, kind="measurements", notes=notes)

    def _one_rank(self, source: Source, taxa: dict[int, str]) -> tuple[list[int], list[str]]:
        """The lines to read, and a note. Each rank's lines add up to the whole sample."""
        if self.rank is None and not _is_nested(list(taxa.values())):
            return list(taxa), []
        letters = {number: lineage.rpartition("|")[2][0] for number, lineage in taxa.items()}
        present = [rank for rank, marks in RANKS.items() if not set(marks).isdisjoint(letters.values())]
        rank = self.rank or ("species" if "species" in present else present[-1])
        if rank not in present:
            raise source.problem(f"no line is of the rank {rank}; there are {listing(present, 8)}")
        body = [number for number, letter in letters.items() if letter in RANKS[rank]]
        return body, [f"took the {len(body):,} lines of the rank {rank}; --format metaphlan:RANK takes another"]


class Qiime2(Reader):
    """A table in QIIME 2's metadata format, whose #q2:types line says which columns are numbers."""

    TYPES = "#q2:types"

    def recognises(self, source: Source) -> bool:
        return any(row[0].strip().lower() == self.TYPES for row in source.rows)

    def objects_in(self, source: Source) -> Objects:
        corner = "".join(header_of(source)[:1])
        return "columns" if re.fullmatch(r"(#OTU|feature)[ -]?id", corner, re.I) else "rows"

    def read(self, source: Source, objects: Objects) -> Table:
        lines = Lines(source)
        keys = [lines.key(number).lower() for number in lines.filled]
        if self.TYPES not in keys[1:]:
            raise source.problem(f"expected a header, then a line that begins with {self.TYPES}")
        at = keys.index(self.TYPES, 1)
        header = lines.cells(lines.filled[at - 1])
        types = lines.padded(lines.filled[at], len(header))
        data = [column for column in range(1, len(header)) if types[column].lower() != "categorical"]
        body = [number for number in lines.filled[at + 1 :] if not lines.key(number).startswith("#")]
        values, about = lines.block(header, body, data)
        return as_undeclared(oriented(values, about, [header[column] for column in data], objects))
