"""Bottom-up clustering by Lance–Williams updates, in place on condensed distances."""

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import (
    EIGHT,
    ONE,
    WIDTH,
    Lanes,
    Vec,
    any_lane,
    full,
    lane,
    lane_tag,
    load,
    prefetch,
    smallest,
    store,
    where,
)

SINGLE, COMPLETE, AVERAGE, MCQUITTY, WARD, WARD_SQUARED, CENTROID, MEDIAN = range(8)
LONG = lane_tag(2 * WIDTH)
LANE_NUMBERS = np.arange(float(len(LONG)))
STALE = -1
AHEAD = 24  # rows whose cells are fetched while one is updated


@helper
def _updated(method: int, to_a: Vec, to_b: Vec, between: float, a: float, b: float, other: Vec) -> Vec:
    """The distance to the union of clusters of sizes `a` and `b`. The order of operations decides ties."""
    if method == AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    if method == SINGLE:
        return where(to_a < to_b, to_a, to_b)
    if method == COMPLETE:
        return where(to_a > to_b, to_a, to_b)
    if method == MCQUITTY:
        return (to_a + to_b) / 2
    if method == CENTROID:
        return (a * to_a + b * to_b - a * b * between / (a + b)) / (a + b)
    if method == MEDIAN:
        return (to_a + to_b - between / 2) / 2
    return ((a + other) * to_a + (b + other) * to_b - other * between) / (a + b + other)


@helper
def _update(
    distances: Array,
    with_a: int,
    with_b: int,
    size: Array,
    k: int,
    merge: tuple[int, float, float, float],
    lanes: Lanes,
) -> Vec:
    to_a, to_b = load(distances, with_a, lanes), load(distances, with_b, lanes)
    joined = _updated(merge[0], to_a, to_b, merge[1], merge[2], merge[3], load(size, k, lanes))
    store(distances, with_a, joined)
    return joined


@helper
def _least_in_lanes(values: Array, row: int, start: int, size: Array, lanes: Lanes) -> tuple[int, float]:
    stop, width = len(size), len(lanes)
    lows, blocks = full(np.inf, lanes), full(float(start), lanes)
    for block in range(start, stop, width):
        k = min(block, stop - width)
        chunk = where(load(size, k, lanes) > 0.0, load(values, row + k, lanes), np.inf)
        blocks, lows = where(chunk < lows, float(k), blocks), where(chunk < lows, chunk, lows)
    least = smallest(lows)
    return int(smallest(where(lows == least, blocks + load(LANE_NUMBERS, 0, lanes), float(stop)))), least


@helper
def first_least(values: Array, row: int, start: int, size: Array) -> tuple[int, float]:
    """The first k from `start` with the least `values[row + k]`, and that value. A k of size 0 is passed over."""
    if len(size) - start >= 4 * len(LONG):
        return _least_in_lanes(values, row, start, size, LONG)
    if len(size) - start >= 8:
        return _least_in_lanes(values, row, start, size, EIGHT)
    least, found = np.inf, start
    for k in range(start, len(size)):
        value = values[uintp(row + k)] if size[uintp(k)] else np.inf
        found, least = (k, value) if value < least else (found, least)
    return found, least


@helper
def all_finite(values: Array, start: int, stop: int) -> bool:
    """Returns whether `values[start:stop]` holds neither NaN nor infinity."""
    zeros = full(0.0, EIGHT)
    while stop - start >= 8:
        zeros += load(values, start, EIGHT) * 0.0
        start += 8
    for at in range(start, stop):
        zeros += lane(load(values, at, ONE), 0) * 0.0
    return not any_lane(zeros != 0.0)


@helper
def void_tree(trees: Array, tree: int) -> None:
    """Mark one tree of a batch as undefined."""
    for merge in range(trees.shape[1]):
        for column in range(4):
            trees[tree, merge, column] = np.nan


@kernel
def agglomerate(distances: Array, method: int, eager: bool, trees: Array, margins: Array) -> None:
    """Turn flattened `distances[replicate, pair]` into `trees`, destroying them.

    Each cluster remembers its nearest later neighbour, and the first of the closest pairs merges. When that
    neighbour changes, the old distance stays as a lower bound and the row is searched again only if it comes
    up (Müllner, 2011). `eager` searches at once instead, which is slower but settles every tie as R's hclust
    does. Where `margins` is not empty it receives each tree's closest call: the least lead of a winning pair.
    """
    n = trees.shape[1] + 1
    n_pairs = n * (n - 1) // 2
    rows, neighbour = np.empty(n, np.int64), np.empty(n, np.int64)
    node, alive = np.empty(n, np.int64), np.empty(n + AHEAD, np.int64)
    nearest, size = np.empty(n, np.float64), np.empty(n, np.float64)
    for tree in range(len(trees)):
        base = tree * n_pairs
        if method == WARD_SQUARED:
            for pair in range(base, base + n_pairs):
                distances[uintp(pair)] *= distances[uintp(pair)]
        defined, margin = True, np.inf
        for i in range(n + AHEAD):
            alive[i] = min(i, n - 1)
        for i in range(n):
            rows[i] = base + row_offset(i, n)  # the pair (i, j) is at rows[i] + j
            node[i], size[i] = i, 1.0
        for i in range(n):
            defined &= all_finite(distances, rows[i] + i + 1, rows[i] + n)
            neighbour[i], nearest[i] = first_least(distances, rows[i], i + 1, size)

        for merge in range(n - 1 if defined else 0):
            a, height = first_least(nearest, 0, 0, size)
            while neighbour[uintp(a)] == STALE:
                neighbour[uintp(a)], nearest[uintp(a)] = first_least(distances, rows[uintp(a)], a + 1, size)
                a, height = first_least(nearest, 0, 0, size)
            if not abs(height) < np.inf:  # the updates overflowed
                defined = False
                break
            b = neighbour[uintp(a)]
            joining, row_a, row_b = (method, height, size[uintp(a)], size[uintp(b)]), rows[uintp(a)], rows[uintp(b)]
            trees[tree, merge, 0] = min(node[uintp(a)], node[uintp(b)])
            trees[tree, merge, 1] = max(node[uintp(a)], node[uintp(b)])
            trees[tree, merge, 2] = np.sqrt(height) if method == WARD_SQUARED else height
            trees[tree, merge, 3] = size[uintp(a)] + size[uintp(b)]
            if len(margins):
                distances[uintp(row_a + b)], nearest[uintp(a)] = np.inf, np.inf
                rival = min(first_least(nearest, 0, 0, size)[1], first_least(distances, row_a, a + 1, size)[1])
                margin = min(margin, np.sqrt(rival) - np.sqrt(height) if method == WARD_SQUARED else rival - height)
            node[uintp(a)], size[uintp(a)], size[uintp(b)] = n + merge, trees[tree, merge, 3], 0.0

            # The union takes a's place. Clusters before b have their cell with it in a column, far apart.
            position = 0
            while alive[uintp(position)] < a:
                k = alive[uintp(position)]
                row, later = rows[uintp(k)], rows[uintp(alive[uintp(position + AHEAD)])]
                prefetch(distances, later + a)
                prefetch(distances, later + b)
                joined = lane(_update(distances, row + a, row + b, size, k, joining, ONE), 0)
                lost = (neighbour[uintp(k)] == a) | (neighbour[uintp(k)] == b)
                neighbour[uintp(k)] = STALE if lost else neighbour[uintp(k)]
                if joined <= nearest[uintp(k)] and (
                    joined < nearest[uintp(k)] or (lost and not eager and method == SINGLE)
                ):
                    nearest[uintp(k)], neighbour[uintp(k)] = joined, a
                position += 1
            position += 1
            while alive[uintp(position)] < b:
                k = alive[uintp(position)]
                prefetch(distances, rows[uintp(alive[uintp(position + AHEAD)])] + b)
                _update(distances, row_a + k, rows[uintp(k)] + b, size, k, joining, ONE)
                neighbour[uintp(k)] = STALE if neighbour[uintp(k)] == b else neighbour[uintp(k)]
                position += 1
            for later in range(position, n - merge - 1):
                alive[uintp(later)] = alive[uintp(later + 1)]
            for k in range(b + 1, n - 7, 8):
                _update(distances, row_a + k, row_b + k, size, k, joining, EIGHT)
            for k in range(n - (n - b - 1) % 8, n):
                _update(distances, row_a + k, row_b + k, size, k, joining, ONE)

            neighbour[uintp(a)], nearest[uintp(a)] = first_least(distances, row_a, a + 1, size)
            for position in range(n - merge - 1 if eager else 0):
                i = alive[position]
                if neighbour[i] == STALE:
                    neighbour[i], nearest[i] = first_least(distances, rows[i], i + 1, size)

        if not defined:
            void_tree(trees, tree)
        if len(margins):
            margins[tree] = margin if defined else 0.0
