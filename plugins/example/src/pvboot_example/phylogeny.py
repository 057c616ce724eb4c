"""The branches of a Newick tree that lie above a table's features."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pvboot import InputError


@dataclass(frozen=True)
class Branches:
    """Branch 0 is the root, and each other branch comes after its parent."""

    parents: np.ndarray
    lengths: np.ndarray
    of_feature: np.ndarray
    """The lowest branch above each feature."""


def read_branches(path: str, features: list[str]) -> Branches:
    """The tree in the file, without the tips that are not features, and with unforked stretches joined."""
    from Bio import Phylo
    from Bio.Phylo.NewickIO import NewickError

    try:
        nodes, parents = [Phylo.read(path, "newick").root], [-1]
    except (OSError, ValueError, NewickError) as error:
        raise InputError(f"cannot read one Newick tree from {path}: {error}") from None
    for number, node in enumerate(nodes):  # the list grows as it is read, so a deep tree needs no recursion
        nodes += node.clades
        parents += [number] * len(node.clades)
    tips = _find_tips([(node.name, number) for number, node in enumerate(nodes) if not node.clades], features, path)

    below = np.bincount(tips, minlength=len(nodes))
    for number in range(len(nodes) - 1, 0, -1):
        below[parents[number]] += below[number]

    branch_of, branch_parents, lengths = np.zeros(len(nodes), np.int64), [-1], [0.0]
    for number in np.flatnonzero(below)[1:]:
        length, parent = nodes[number].branch_length, parents[number]
        if length is None or not length >= 0:
            raise InputError(f"every branch in {path} needs a length from 0 up")
        if below[number] == below[parent]:
            branch_of[number] = branch_of[parent]
            lengths[branch_of[number]] += length
        else:
            branch_of[number] = len(lengths)
            branch_parents.append(branch_of[parent])
            lengths.append(length)
    return Branches(np.array(branch_parents, np.int64), np.array(lengths), branch_of[tips])


def _find_tips(tips: list[tuple[str, int]], features: list[str], path: str) -> list[int]:
    times = Counter(name for name, _ in tips)
    for fault, names in {
        "are not tips of": [name for name in features if times[name] == 0],
        "name more than one tip of": [name for name in features if times[name] > 1],
    }.items():
        if names:
            shown = ", ".join(map(repr, names[:5])) + (", …" if len(names) > 5 else "")
            raise InputError(f"{len(names)} of the {len(features)} features {fault} the tree in {path}: {shown}")
    numbers = dict(tips)
    return [numbers[name] for name in features]
