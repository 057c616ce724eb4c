"""The files that `count` writes: how to know them again, and the sparse one, which stores no cell that is 0."""

import gzip
import os
import zlib
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from pvboot.base.archive import read_archive, write_archive
from pvboot.base.files import PathLike, resolved
from pvboot.data.metadata import METADATA_PREFIX
from pvboot.data.table import Table
from pvboot.data.writing import ESCAPED_CORNER

KIND, VERSION = "table", 1
_ARCHIVE_MARK = f'"format": "pvboot {KIND}"'.encode()
_CORNERS = b"\t", f"{ESCAPED_CORNER}\t".encode()
_HEADER_MARK = "".join(f"\t{METADATA_PREFIX}{name}" for name in ("chunk", "start", "end")).encode()


def write_sparse_counts(path: PathLike, table: Table) -> None:
    """Write a table of counts with its labels, features and metadata. `scipy.sparse.load_npz` opens it too."""
    cells = table.csr
    header = {"labels": table.labels, "features": table.features, "metadata": table.metadata.to_dict("list")}
    arrays = {
        "format": np.array(b"csr"),
        "shape": np.array(cells.shape),
        # Not narrower than this, or a user's own products of the counts would overflow.
        "data": cells.data.astype(np.int64),
        "indices": cells.indices.astype(np.int32),
        "indptr": cells.indptr,
    }
    write_archive(path, KIND, VERSION, header, arrays)


def counted_form(path: Path) -> Literal["text", "sparse"] | None:
    """Returns the form of a table that `count` wrote, or None for any other file."""
    if not os.path.isfile(path):  # a pipe can be read only once
        return None
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else open(path, "rb") as file:
            head = file.read(256)
            if head.startswith(_CORNERS):
                file.seek(0)
                return "text" if _HEADER_MARK in file.readline() else None
            return "sparse" if head.startswith(b"PK") and _ARCHIVE_MARK in head else None
    except (OSError, EOFError, zlib.error):  # reading it in earnest will say what is wrong
        return None


def read_sparse_counts(path: PathLike) -> Table:
    """Returns the table that `write_sparse_counts` wrote."""
    with read_archive(resolved(path), KIND, VERSION) as (header, arrays):
        labels, features = header["labels"], header["features"]
        cells = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), (len(labels), len(features)))
        cells.check_format()
        return Table(cells, labels, features, metadata=pd.DataFrame(header["metadata"], labels), kind="counts")
