"""Weighted UniFrac (Lozupone and others, 2007), as scikit-bio's weighted_unifrac without `normalized`.

It is the Manhattan distance between the objects' shares of each branch, times the branch's length. So a batch
of features is turned into a batch of branches, and a `Metric` does the rest.
"""

from dataclasses import dataclass, replace
from typing import Self

import numba
import numpy as np
from scipy import sparse

from pvboot import InputError, Table
from pvboot.batches import Batch, CellBatch, Pattern, WeightBatch
from pvboot.contracts import Distance
from pvboot.metrics import Metric, Vec
from pvboot_example.phylogeny import Branches, read_branches


class Manhattan(Metric):
    def term(self, x: Vec, y: Vec) -> Vec:
        return abs(x - y)


MANHATTAN = Manhattan()


@numba.njit(nogil=True, cache=True)
def _climb(counts: np.ndarray, targets: np.ndarray, parents: np.ndarray, lengths: np.ndarray, out: np.ndarray) -> None:
    """Add `counts[item, lane]` to their `targets` in `out[branch, lane]` and all above, times the lengths.

    A root, whose parent is -1, is left with the plain total. That is every object's whole share, so it adds nothing.
    """
    out[:] = 0
    for item in range(len(counts)):
        target = targets[item]
        for lane in range(out.shape[1]):
            out[target, lane] += counts[item, lane]
    for branch in range(len(out) - 1, -1, -1):
        parent, length = parents[branch], lengths[branch]
        if parent >= 0:
            for lane in range(out.shape[1]):
                out[parent, lane] += out[branch, lane]
                out[branch, lane] *= length


def _on_branches(values: np.ndarray, tree: Branches, lengths: np.ndarray) -> np.ndarray:
    """Objects × branches, from objects × features."""
    out = np.empty((len(lengths), len(values)))
    _climb(np.ascontiguousarray(values.T, float), tree.of_feature, tree.parents, lengths, out)
    return out.T


class _Forest:
    """The branches that each object can reach from the cells of a pattern. They are the cells of a new pattern."""

    def __init__(self, cells: Pattern, tree: Branches) -> None:
        n_branches = len(tree.lengths)
        reached = _on_branches(cells.densify(np.ones(len(cells))), tree, np.ones(n_branches)) > 0
        reached[:, 0] = True
        self.pattern = Pattern(sparse.csr_array(reached))
        numbers = np.cumsum(reached).reshape(reached.shape) - 1
        objects, branches = self.pattern.objects, self.pattern.features
        self.targets = numbers[cells.objects, tree.of_feature[cells.features]]
        self.parents = np.where(branches > 0, numbers[objects, tree.parents[branches]], -1)
        self.lengths = tree.lengths[branches]


@dataclass(frozen=True)
class UniFrac(Distance):
    """Weighted UniFrac. Write unifrac:TREE.nwk, for a rooted tree whose tips include the features."""

    path: str | None = None
    tree: Branches | None = None
    releases_gil = True

    def with_option(self, option: str) -> Self:
        return replace(self, path=option)

    def bind(self, table: Table) -> Self:
        if self.path is None:
            raise InputError("unifrac needs a tree of the features; write unifrac:TREE.nwk")
        if not (table.csr.data >= 0).all():
            raise InputError("unifrac needs counts or shares, with none negative or missing")
        return replace(self, tree=read_branches(self.path, table.features))

    def _tree_for(self, n_features: int) -> Branches:
        if self.tree is None or len(self.tree.of_feature) != n_features:
            raise InputError("unifrac must be bound to a table with the same features as the values it is given")
        return self.tree

    def __call__(self, values: np.ndarray) -> np.ndarray:
        tree = self._tree_for(values.shape[1])
        branches = _on_branches(values, tree, tree.lengths)
        with np.errstate(invalid="ignore"):  # an empty object has no shares
            return MANHATTAN(branches / branches[:, :1])

    def measure(self, batch: Batch) -> np.ndarray:
        request = batch.request
        if isinstance(batch, CellBatch):
            cells, counts = batch.pattern, batch.counts
        elif isinstance(batch, WeightBatch):  # a feature drawn twice has twice its counts
            cells = batch.table.pattern
            counts = request.lanes("unifrac counts", len(cells))
            np.take(batch.weights, cells.features, axis=1, out=counts, mode="clip")
            counts *= batch.table.csr.data[:, None]
        else:
            return super().measure(batch)
        tree = self._tree_for(cells.shape[1])
        forest = request.workspace.keep((cells, self.path), lambda: _Forest(cells, tree))
        branches = request.lanes("unifrac branches", len(forest.pattern))
        for group in range(request.groups):
            _climb(counts[group], forest.targets, forest.parents, forest.lengths, branches[group])
        totals = branches[:, forest.pattern.starts[:-1]]
        return MANHATTAN.measure(CellBatch(replace(request, relative=True), forest.pattern, branches, totals))
