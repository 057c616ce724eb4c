"""What several readers need: metadata from text, the kind of the values, and optional libraries."""

import importlib
import re
from collections.abc import Iterable, Sequence
from types import ModuleType

import numpy as np
import pandas as pd

from pvboot.data.table import Table
from pvboot.formats import Source

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
HDF5 = b"\x89HDF\r\n\x1a\n"
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?")  # 007 is a code, not a number


def header_of(source: Source) -> list[str]:
    """Returns the cells of the first line that has several, as a comment above the table has not."""
    for row in source.rows:
        if any(row[1:]) and not row[0].startswith("# "):
            return [cell.strip() for cell in row]
    return []


def described(names: Sequence[str], columns: Iterable[tuple[str, Sequence[str]]]) -> pd.DataFrame:
    """Returns metadata, indexed by `names`, from pairs of a heading and its cells. Numbers become numbers."""
    typed: dict[str, list[str | None] | pd.Index] = {}
    for position, (heading, cells) in enumerate(columns, 1):
        name = heading if heading and heading not in typed else f"{heading} {position}".strip()
        words = {cell for cell in set(cells) if not _PLAIN_NUMBER.fullmatch(cell)}
        if len(words) < len(set(cells)) and all(word.lower() in MISSING for word in words):
            typed[name] = pd.to_numeric(pd.Index([None if cell in words else cell for cell in cells]))
        else:
            typed[name] = [cell or None for cell in cells]
    return pd.DataFrame(typed, index=range(len(names))).set_axis(list(names))


def as_undeclared(table: Table) -> Table:
    """Returns the table of a format that may hold anything, as measurements if its values cannot be counts."""
    if table.first_cell(lambda cells: (cells < 0) | (cells > np.floor(cells))):
        table.kind = "measurements"
    return table


def as_counted(table: Table) -> Table:
    """Returns the table of a format that holds counts, with its `kind` set. They may since have been normalised."""
    exceeds_one = table.first_cell(lambda cells: cells > 1)  # 0 and 1 alone may be absence and presence
    if as_undeclared(table).kind is None and exceeds_one:
        table.kind = "counts"
    return table


def library(module: str, extra: str, source: Source) -> ModuleType:
    """Returns a format's own library, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise source.problem(f"reading it needs the package {module}: pip install 'pvboot[{extra}]'") from error
