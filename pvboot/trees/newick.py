"""Trees as Newick text."""

import re
from collections.abc import Sequence

from pvboot.trees.tree import Tree

# Some readers keep the quotes as part of the name, so only a label that the format cannot otherwise hold gets them.
_PLAIN_LABEL = re.compile(r"[^\s()\[\]':;,]+")


def newick_label(label: str) -> str:
    return label if _PLAIN_LABEL.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def newick(tree: Tree, labels: Sequence[str], support: Sequence[str | None], *, with_lengths: bool = True) -> str:
    """`support` names each edge's node; None dissolves it into its parent. A branch spans the heights at its ends."""
    lengths = [f":{length!r}" if with_lengths else "" for length in (tree.height[tree.parent] - tree.height).tolist()]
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
            close = f"){name};" if item == tree.root else f"){name}{lengths[item]}"
            pending += [right, ",", left] if name is None else [close, right, ",", left, "("]
    return "".join(parts)
