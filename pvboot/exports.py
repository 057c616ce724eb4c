"""A result as text that other tools open: Newick and tab-separated tables."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pvboot.files import PathLike, write_text
from pvboot.tree import Tree

_PLAIN_LABEL = re.compile(r"[A-Za-z0-9.\-]+")  # an unquoted underscore would be read as a space
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def newick_label(label: str) -> str:
    return label if _PLAIN_LABEL.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def newick(tree: Tree, labels: Sequence[str], support: Sequence[str]) -> str:
    """`support` names each edge's node. A branch is as long as the heights at its ends differ."""
    lengths = (tree.height[tree.parent] - tree.height).tolist()
    children, parts = tree.children.tolist(), []
    pending: list[int | str] = [tree.root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item < tree.n:
            parts.append(f"{newick_label(labels[item])}:{lengths[item]!r}")
        else:
            left, right = children[item - tree.n]
            close = ");" if item == tree.root else f"){support[item - tree.n]}:{lengths[item]!r}"
            pending += [close, right, ",", left, "("]
    return "".join(parts)


def as_text_cell(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_frame(path: PathLike, frame: pd.DataFrame) -> None:
    safe = frame.rename(index=as_text_cell, columns=as_text_cell)
    for position, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(position, safe.iloc[:, position].map(as_text_cell))
    write_text(path, safe.to_csv(sep="\t", lineterminator="\n", na_rep="NA"))
