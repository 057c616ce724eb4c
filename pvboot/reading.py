"""Reading tab-separated tables and the files that go with them."""

from pathlib import Path

import numpy as np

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


def read_table(path: PathLike, objects: str = "rows") -> Table:
    """Read a table with a header line and a column of names. `objects` says where the objects lie."""
    require_choice("objects", objects, ("rows", "columns"))
    rows = _rows(path)
    if len(rows) < 2:
        raise InputError(f"{path} needs a header line and at least one line of numbers")
    header, body = rows[0][1][1:], rows[1:]
    values = np.empty((len(body), len(header)))
    for row, (number, cells) in zip(values, body, strict=True):
        try:
            row[:] = [np.nan if cell in ("NA", "") else float(cell) for cell in cells[1:]]
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    names = [cells[0] for _, cells in body]
    return Table(values, names, header) if objects == "rows" else Table(values.T, header, names)


def read_mapping(path: PathLike, labels: list[str]) -> dict[str, str]:
    """Lines of a label and a value."""
    return {cells[0]: cells[-1] for _, cells in _rows(path)}
