"""A table in a .npz file that stores only the cells that are not 0. `scipy.sparse.load_npz` opens it too."""

import numpy as np
import pandas as pd
from scipy import sparse

from pvboot.base.archive import read_archive, write_archive
from pvboot.base.files import PathLike, resolved
from pvboot.data.table import Table

KIND, VERSION = "table", 1
HEAD_BYTES = 256
_MARK = f'"format": "pvboot {KIND}"'.encode()


def write_sparse_counts(path: PathLike, table: Table) -> None:
    """Write a table of counts with its labels, features and metadata."""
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


def is_sparse_head(head: bytes) -> bool:
    """Returns whether a file that begins with these bytes came from `write_sparse_counts`."""
    return head.startswith(b"PK") and _MARK in head[:HEAD_BYTES]


def is_sparse_file(path: PathLike) -> bool:
    """Returns whether the file came from `write_sparse_counts`."""
    with open(resolved(path), "rb") as file:
        return is_sparse_head(file.read(HEAD_BYTES))


def read_sparse_counts(path: PathLike) -> Table:
    """Returns the table that `write_sparse_counts` wrote."""
    with read_archive(resolved(path), KIND, VERSION) as (header, arrays):
        labels, features = header["labels"], header["features"]
        cells = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), (len(labels), len(features)))
        cells.check_format()
        return Table(cells, labels, features, metadata=pd.DataFrame(header["metadata"], labels), kind="counts")
