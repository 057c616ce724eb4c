"""Kernels that compare trees which have branch lengths and no true root.

Their linkage matrices have two more columns: the lengths of the branches to the two children.
"""

import numpy as np

from pvboot.base.arrays import Array
from pvboot.compiled.jit import kernel
from pvboot.compiled.pairs import row_offset
from pvboot.trees.matching import edge_of, place_nodes


@kernel
def count_splits(trees: Array, rank: Array, spans: Array, slots: Array, hits: Array) -> None:
    """Add one to `hits[edge]` for each tree in which some branch has that edge's clade on one side."""
    n = len(rank)
    inside, outside = np.empty((2 * n, 2), np.int64), np.empty((2 * n, 2), np.int64)  # least and greatest rank
    counted = np.full(n - 1, -1)
    for k in range(len(trees)):
        if trees[k, 0, 0] != trees[k, 0, 0]:
            continue
        for leaf in range(n):
            inside[leaf, 0] = inside[leaf, 1] = rank[leaf]
        for merge in range(n - 1):
            left, right = int(trees[k, merge, 0]), int(trees[k, merge, 1])
            inside[n + merge, 0] = min(inside[left, 0], inside[right, 0])
            inside[n + merge, 1] = max(inside[left, 1], inside[right, 1])
        outside[2 * n - 2, 0], outside[2 * n - 2, 1] = n, -1
        hits[n - 2] += 1
        for merge in range(n - 2, -1, -1):
            for side in range(2):
                node, sister = int(trees[k, merge, side]), int(trees[k, merge, 1 - side])
                outside[node, 0] = min(outside[n + merge, 0], inside[sister, 0])
                outside[node, 1] = max(outside[n + merge, 1], inside[sister, 1])
                size = 1 if node < n else int(trees[k, node - n, 3])
                for ranks, members in ((inside, size), (outside, n - size)):
                    edge, found = edge_of(ranks[node, 0], ranks[node, 1], members, spans, slots)
                    if found and counted[edge] != k:
                        counted[edge] = k
                        hits[edge] += 1


@kernel
def correlate_paths(trees: Array, distances: Array, mean: float, norm: float, out: Array) -> None:
    """As `tally.correlate_trees`, with the path between two leaves as their distance in the tree."""
    n = trees.shape[1] + 1
    begin, size, order = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64), np.empty(n, np.int64)
    depth = np.zeros(2 * n)
    for k in range(len(trees)):
        out[k] = np.nan
        if trees[k, 0, 0] != trees[k, 0, 0] or not norm > 0:
            continue
        place_nodes(trees, k, begin, size, order)
        for merge in range(n - 2, -1, -1):
            for side in range(2):
                depth[int(trees[k, merge, side])] = depth[n + merge] + trees[k, merge, 4 + side]
        total = squares = product = 0.0
        for merge in range(n - 1):
            middle = begin[int(trees[k, merge, 1])]
            for left in range(begin[n + merge], middle):
                for right in range(middle, begin[n + merge] + size[n + merge]):
                    i, j = min(order[left], order[right]), max(order[left], order[right])
                    path = (depth[i] + depth[j] - 2 * depth[n + merge] - mean) / norm
                    total, squares = total + path, squares + path * path
                    product += path * (distances[row_offset(i, n) + j] - mean) / norm
        spread = squares - total * total / len(distances)
        if spread > 0:
            out[k] = min(max(product / np.sqrt(spread), -1.0), 1.0)
