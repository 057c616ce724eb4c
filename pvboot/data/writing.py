"""A result as text that other tools open: Newick and tab-separated tables."""

import gzip
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pvboot.base.files import PathLike, replacing, write_text
from pvboot.data.table import METADATA_PREFIX, Table
from pvboot.trees.tree import Tree

_PLAIN_LABEL = re.compile(r"[A-Za-z0-9.\-]+")  # an unquoted underscore would be read as a space
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# Spreadsheets may split on commas and semicolons too, which would let a formula begin inside a label.
_NEEDS_QUOTES = re.compile(r'["\t\n\r]|^\s|\s$|[,;]\s*[=+\-@]')


def newick_label(label: str) -> str:
    return label if _PLAIN_LABEL.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def newick(tree: Tree, labels: Sequence[str], support: Sequence[str | None], *, with_lengths: bool = True) -> str:
    """`support` names each edge's node; None dissolves it into its parent. A branch spans the heights at its ends."""
    lengths = [f":{length!r}" * with_lengths for length in (tree.height[tree.parent] - tree.height).tolist()]
    children, parts = tree.children.tolist(), []
    pending: list[int | str] = [tree.root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item < tree.n:
            parts.append(newick_label(labels[item]) + lengths[item])
        else:
            (left, right), name = children[item - tree.n], support[item - tree.n]
            close = ");" if item == tree.root else f"){name}{lengths[item]}"
            pending += [right, ",", left] if name is None else [close, right, ",", left, "("]
    return "".join(parts)


def _cell(value: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    if not isinstance(value, str):
        return "NA" if pd.isna(value) else str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def write_frame(path: PathLike, frame: pd.DataFrame) -> None:
    rows = [(frame.index.name or "", *frame.columns), *frame.itertuples(name=None)]
    write_text(path, "".join("\t".join(map(_cell, row)) + "\n" for row in rows))


def write_table(path: PathLike, table: Table) -> None:
    """Row by row, as a sparse table of a million features would not fit in memory as text."""
    header = ["", *table.features, *(f"{METADATA_PREFIX}{name}" for name in table.metadata)]
    described = table.metadata.astype(object).fillna("").to_numpy().tolist()
    with replacing(path) as file, ExitStack() as packing:
        out: Any = file
        if os.fspath(path).lower().endswith(".gz"):
            out = packing.enter_context(gzip.GzipFile("", "wb", 5, file, mtime=0))
        out.write(("\t".join(map(_cell, header)) + "\n").encode())
        for label, (start, end), extra in zip(table.labels, pairwise(table.csr.indptr), described, strict=True):
            cells = ["0"] * table.shape[1]
            values = table.csr.data[start:end]
            numbers = values.astype(np.int64) if table.holds_counts and values.max(initial=0) < 2**62 else values
            for column, number in zip(table.csr.indices[start:end].tolist(), numbers.tolist(), strict=True):
                cells[column] = str(number)
            out.write(("\t".join([_cell(label), *cells, *map(_cell, extra)]) + "\n").encode())
