"""Reading tab-separated tables and the files that go with them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pvboot.errors import InputError, file_problem
from pvboot.files import PathLike
from pvboot.options import require_choice
from pvboot.table import Table


def _rows(path: PathLike) -> list[tuple[int, list[str]]]:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise file_problem("read", path, error) from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text") from error
    lines = enumerate(text.split("\n"), 1)
    return [(number, [cell.strip() for cell in line.rstrip().split("\t")]) for number, line in lines if line.strip()]


def read_table(
    path: PathLike, objects: str = "rows", *, metadata_columns: int | None = None, rename_header: Any = list
) -> Table:
    """Read a table with a header line and a column of names. `objects` says where the objects lie."""
    require_choice("objects", objects, ("rows", "columns"))
    rows = _rows(path)
    if len(rows) < 2:
        raise InputError(f"{path} needs a header line and at least one line of numbers")
    header, body = rename_header(rows[0][1][1:]), rows[1:]
    metadata = None
    if metadata_columns:
        metadata = pd.DataFrame([cells[-metadata_columns:] for _, cells in body], columns=header[-metadata_columns:])
        header, body = header[:-metadata_columns], [(number, cells[:-metadata_columns]) for number, cells in body]
    values = np.empty((len(body), len(header)))
    for row, (number, cells) in zip(values, body, strict=True):
        try:
            row[:] = [np.nan if cell in ("NA", "") else float(cell) for cell in cells[1:]]
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    names = [cells[0] for _, cells in body]
    return Table(values, names, header, metadata=metadata) if objects == "rows" else Table(values.T, header, names)


def read_mapping(path: PathLike, labels: list[str]) -> dict[str, str]:
    """Lines of a label and a value."""
    return {cells[0]: cells[-1] for _, cells in _rows(path)}


def read_labels(path: PathLike) -> list[str]:
    return [cell for _, cells in _rows(path) for cell in cells]
