"""BIOM and AnnData, read through their own libraries."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from pvboot.data.table import Table
from pvboot.errors import PvbootError, listing
from pvboot.formats import Objects, Reader, Source, oriented
from pvboot_plugins.readers.common import HDF5, as_counted, described, header_of, library


@contextmanager
def _blaming_the_file(source: Source, what: str) -> Iterator[None]:
    """These libraries meet a damaged file with errors of every type."""
    try:
        yield
    except (PvbootError, MemoryError):
        raise
    except Exception as error:
        raise source.problem(f"it is damaged, or is not {what} ({type(error).__name__}: {error})") from error


class Biom(Reader):
    """A BIOM table, as JSON or HDF5. Needs pvboot[biom]."""

    objects = "columns"

    def recognises(self, source: Source) -> bool:
        if not (source.head.startswith(HDF5) or re.match(r'\s*\{\s*"', source.opening)):
            return False
        return source.path.name.endswith((".biom", ".biom.gz")) or b"biom-format.org" in source.head + source.tail

    def read(self, source: Source, objects: Objects) -> Table:
        biom, h5py = library("biom", "biom", source), library("h5py", "biom", source)
        data = source.data()
        with _blaming_the_file(source, "a BIOM table in JSON or HDF5"):
            if data.startswith(HDF5):
                with h5py.File(io.BytesIO(data)) as file:
                    table = biom.Table.from_hdf5(file)
            else:
                table = biom.Table.from_json(json.loads(data))
        if table.is_empty():
            raise source.problem("the table holds no values")
        taxa, samples = (
            self._about(list(table.ids(axis)), table.metadata(axis=axis)) for axis in ("observation", "sample")
        )
        return as_counted(oriented(table.matrix_data, taxa, samples, objects))

    def _about(self, names: list[str], records: Sequence[Mapping[str, object]] | None) -> pd.DataFrame:
        def text(value: object) -> str:
            if isinstance(value, list | tuple):  # a lineage
                return "; ".join(map(text, value))
            return "" if value is None else str(value)

        filled = [record or {} for record in records or ()]
        headings = dict.fromkeys(heading for record in filled for heading in record)
        return described(names, [(heading, [text(record.get(heading)) for record in filled]) for heading in headings])


class BiomText(Reader):
    """An OTU table as text, from QIIME, USEARCH or `biom convert --to-tsv`."""

    objects = "columns"
    uses_plain_table = True

    def recognises(self, source: Source) -> bool:
        names = [row[0].strip().lower() for row in source.rows]
        return "".join(header_of(source)[:1]) in ("#OTU ID", "#OTUID", "#OTU_ID") and "#q2:types" not in names

    def read(self, source: Source, objects: Objects) -> Table:
        return as_counted(source.plain_table(objects))


@dataclass
class AnnData(Reader):
    """An .h5ad file's matrix X. `h5ad:NAME` takes a layer, or raw. Needs pvboot[h5ad]."""

    layer: str = "X"

    def with_option(self, option: str) -> Self:
        return replace(self, layer=option)

    def recognises(self, source: Source) -> bool:
        is_named = source.path.name.endswith((".h5ad", ".h5ad.gz"))
        return source.head.startswith(HDF5) and (is_named or b"anndata" in source.head)

    def read(self, source: Source, objects: Objects) -> Table:
        library("anndata", "h5ad", source)
        read_element, h5py = library("anndata.io", "h5ad", source).read_elem, library("h5py", "h5ad", source)
        with _blaming_the_file(source, "an .h5ad file"), h5py.File(io.BytesIO(source.data())) as file:
            places = {"X": "X", "raw": "raw/X"} | {name: f"layers/{name}" for name in file.get("layers", ())}
            places = {name: place for name, place in places.items() if place in file}
            cells = read_element(file["obs"])
            if self.layer not in places:
                have = listing(places, 12) or "none"
                raise source.problem(f"it has no matrix {self.layer!r}; --format h5ad:NAME can take {have}")
            place = places.pop(self.layer)
            values, genes = read_element(file[place]), read_element(file["raw/var" if place == "raw/X" else "var"])
        notes = [f"took the matrix {self.layer}; --format h5ad:NAME can take {listing(places, 12)}"] if places else []
        cells, genes = (self._plain(frame) for frame in (cells, genes))
        return as_counted(oriented(values, cells, genes, objects, notes=notes))

    def _plain(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
