"""Transfer support (Lemoine et al., 2018) for rooted clades: how nearly each clade recurs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import kernel
from pvboot.trees.matching import place_nodes
from pvboot.trees.tree import Tree

NEAR_MISS = 0.3  # of the largest possible number of moves


@kernel
def _add_transfers(trees: Array, rank: Array, spans: Array, most: Array, moves: Array, moved: Array) -> None:
    """For each edge, the fewest objects to add or remove to make its clade one of the tree's."""
    n = len(rank)
    begin, size, order = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64), np.empty(n, np.int64)
    before = np.zeros(n + 1, np.int64)  # the clade's members among the tree's first so many leaves
    for k in range(len(trees)):
        place_nodes(trees, k, begin, size, order)
        for edge in range(n - 2):
            low, high, inside = spans[edge, 0], spans[edge, 1], 0
            for place in range(n):
                inside += low <= rank[uintp(order[place])] <= high
                before[place + 1] = inside
            fewest, nearest = most[edge], -1
            for node in range(n, 2 * n - 2):
                shared = before[uintp(begin[node] + size[node])] - before[uintp(begin[node])]
                if inside + size[node] - 2 * shared < fewest:
                    fewest, nearest = inside + size[node] - 2 * shared, node
            moves[edge] += fewest
            for i in range(n if nearest >= 0 and 0 < fewest <= NEAR_MISS * most[edge] else 0):
                moved[i] += (low <= rank[i] <= high) != (0 <= begin[i] - begin[nearest] < size[nearest])


def most_moves(tree: Tree) -> Array:
    """Every tree has the single objects and the whole set as clades, so no more moves are ever needed."""
    sizes = tree.size[tree.n :]
    return np.minimum(sizes - 1, tree.n - sizes)


@dataclass
class Transfer:
    tree: Tree

    def __post_init__(self) -> None:
        self._index, self._most = self.tree.clade_index()[:2], most_moves(self.tree)

    def __call__(self, trees: Array) -> dict[str, Any]:
        moves, moved = np.zeros(self.tree.n - 1, np.int64), np.zeros(self.tree.n, np.int64)
        _add_transfers(trees, *self._index, self._most, moves, moved)
        return {"moves": moves, "moved": moved}
