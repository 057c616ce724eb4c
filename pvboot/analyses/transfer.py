"""Transfer support (Lemoine et al., 2018) for rooted clades: how nearly each clade recurs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy import uintp

from pvboot.analyses.companion import Companion
from pvboot.base.arrays import Array
from pvboot.compiled.jit import kernel
from pvboot.engine import Observed, Replicates
from pvboot.results.result import Result
from pvboot.trees.matching import place_nodes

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


def _most_moves(sizes: Array) -> Array:
    """Every tree has the single objects and the whole set as clades, so no more moves are ever needed."""
    return np.minimum(sizes - 1, sizes[-1] - sizes).astype(np.int64)


class Transfer(Companion):
    """Row 0 sums the moves that each edge needs, and row 1 how often each object is among those that move."""

    name = "transfer"

    def blank(self, observed: Observed) -> Array:
        return np.zeros((2, observed.n_edges + 1), np.int64)

    def score(self, replicates: Replicates) -> Array:
        observed = replicates.observed
        (rank, spans, _), sums = observed.index, self.blank(observed)
        _add_transfers(replicates.trees[replicates.defined], rank, spans, _most_moves(observed.linkage[:, 3]), *sums)
        return sums

    def add_to(self, result: Result, score: Array) -> Result:
        moves, moved = score / result.replicates[1.0]
        support = 1 - moves[:-1] / np.maximum(_most_moves(result.linkage[:, 3]), 1)
        wandering = pd.Series(moved, result.labels, name="wandering")
        return replace(result, edges=result.edges.assign(transfer=support), wandering=wandering)
