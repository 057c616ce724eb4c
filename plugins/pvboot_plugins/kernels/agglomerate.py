"""Bottom-up clustering by Lance–Williams updates, in place on condensed distances."""

import numpy as np
from numpy import uintp

from pvboot.arrays import Array
from pvboot.jit import helper, kernel
from pvboot.simd import any_lane, full, lane, load, where

SINGLE, COMPLETE, AVERAGE, MCQUITTY, WARD, WARD_SQUARED, CENTROID, MEDIAN = range(8)
EIGHT = (0,) * 8
LANE_NUMBERS = np.arange(8.0)


@helper
def _updated(method: int, to_a: float, to_b: float, between: float, a: float, b: float, other: float) -> float:
    """The distance to the union of clusters of sizes `a` and `b`. The order of operations decides ties."""
    if method == AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    if method == SINGLE:
        return min(to_a, to_b)
    if method == COMPLETE:
        return max(to_a, to_b)
    if method == MCQUITTY:
        return (to_a + to_b) / 2
    if method == CENTROID:
        return (a * to_a + b * to_b - a * b * between / (a + b)) / (a + b)
    if method == MEDIAN:
        return (to_a + to_b - between / 2) / 2
    return ((a + other) * to_a + (b + other) * to_b - other * between) / (a + b + other)


@helper
def _first_least(values: Array, start: int, stop: int) -> tuple[int, float]:
    """The first position of the least value in a range, and that value."""
    least, found = np.inf, start
    if stop - start < 8:
        for at in range(start, stop):
            value = values[uintp(at)]
            found, least = (at, value) if value < least else (found, least)
        return found, least
    lows, blocks = load(values, stop - 8, EIGHT), full(float(stop - 8), EIGHT)
    for block in range((stop - start - 1) // 8 - 1, -1, -1):
        chunk = load(values, start + 8 * block, EIGHT)
        blocks = where(chunk <= lows, float(start + 8 * block), blocks)
        lows = where(chunk < lows, chunk, lows)
    for k in range(8):
        least = min(least, lane(lows, k))
    positions, first = (
        where(lows == least, blocks + load(LANE_NUMBERS, 0, EIGHT), float(stop)),
        float(stop - 1),
    )
    for k in range(8):
        first = min(first, lane(positions, k))
    return int(first), least


@helper
def _all_finite(values: Array, start: int, stop: int) -> bool:
    zeros = full(0.0, EIGHT)
    while stop - start >= 8:
        zeros += load(values, start, EIGHT) * 0.0
        start += 8
    for at in range(start, stop):
        zeros += values[uintp(at)] * 0.0
    return not any_lane(zeros != 0.0)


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
    node, alive = np.empty(n, np.int64), np.empty(n, np.int64)
    nearest, size = np.empty(n, np.float64), np.empty(n, np.float64)
    for tree in range(len(trees)):
        base = tree * n_pairs
        if method == WARD_SQUARED:
            for pair in range(base, base + n_pairs):
                distances[uintp(pair)] *= distances[uintp(pair)]
        defined, margin, stale = True, np.inf, -1
        for i in range(n):
            rows[i] = base + i * (2 * n - i - 3) // 2 - 1  # the pair (i, j) is at rows[i] + j
            node[i], alive[i], size[i] = i, i, 1.0
            defined &= _all_finite(distances, rows[i] + i + 1, rows[i] + n)
            at, nearest[i] = _first_least(distances, rows[i] + i + 1, rows[i] + n)
            neighbour[i] = at - rows[i]

        for merge in range(n - 1 if defined else 0):
            a, height = _first_least(nearest, 0, n)
            while neighbour[uintp(a)] == stale:
                row = rows[uintp(a)]
                at, nearest[uintp(a)] = _first_least(distances, row + a + 1, row + n)
                neighbour[uintp(a)] = at - row
                a, height = _first_least(nearest, 0, n)
            if not abs(height) < np.inf:  # the updates overflowed
                defined = False
                break
            b = neighbour[uintp(a)]
            size_a, size_b, row_a, row_b = size[uintp(a)], size[uintp(b)], rows[uintp(a)], rows[uintp(b)]
            trees[tree, merge, 0] = min(node[uintp(a)], node[uintp(b)])
            trees[tree, merge, 1] = max(node[uintp(a)], node[uintp(b)])
            trees[tree, merge, 2] = np.sqrt(height) if method == WARD_SQUARED else height
            trees[tree, merge, 3] = size_a + size_b
            distances[uintp(row_a + b)], nearest[uintp(a)] = np.inf, np.inf
            if len(margins):
                rival = min(_first_least(nearest, 0, n)[1], _first_least(distances, row_a + a + 1, row_a + n)[1])
                lead = np.sqrt(rival) - np.sqrt(height) if method == WARD_SQUARED else rival - height
                margin = min(margin, lead)
            nearest[uintp(b)] = np.inf

            # The union takes a's place. Clusters come before a, between a and b, or after b.
            position, n_alive = 0, n - merge
            while alive[uintp(position)] < a:
                k = uintp(alive[uintp(position)])
                with_a, with_b = uintp(rows[k] + a), uintp(rows[k] + b)
                joined = _updated(method, distances[with_a], distances[with_b], height, size_a, size_b, size[k])
                distances[with_a], distances[with_b] = joined, np.inf
                lost = (neighbour[k] == a) | (neighbour[k] == b)
                neighbour[k] = stale if lost else neighbour[k]
                if joined <= nearest[k] and (joined < nearest[k] or (lost and not eager and method == SINGLE)):
                    nearest[k], neighbour[k] = joined, a
                position += 1
            position += 1
            while alive[uintp(position)] < b:
                k = uintp(alive[uintp(position)])
                with_a, with_b = uintp(row_a + alive[uintp(position)]), uintp(rows[k] + b)
                joined = _updated(method, distances[with_a], distances[with_b], height, size_a, size_b, size[k])
                distances[with_a], distances[with_b] = joined, np.inf
                neighbour[k] = stale if neighbour[k] == b else neighbour[k]
                position += 1
            for later in range(position + 1, n_alive):
                other = alive[uintp(later)]
                with_a, with_b = uintp(row_a + other), uintp(row_b + other)
                distances[with_a] = _updated(
                    method, distances[with_a], distances[with_b], height, size_a, size_b, size[uintp(other)]
                )
                alive[uintp(later - 1)] = other
            node[uintp(a)], size[uintp(a)] = n + merge, size_a + size_b
            at, nearest[uintp(a)] = _first_least(distances, row_a + a + 1, row_a + n)
            neighbour[uintp(a)], neighbour[uintp(b)] = at - row_a, n
            for position in range(n_alive - 1 if eager else 0):
                i = alive[position]
                if neighbour[i] == stale:
                    at, nearest[i] = _first_least(distances, rows[i] + i + 1, rows[i] + n)
                    neighbour[i] = at - rows[i]

        for merge in range(0 if defined else n - 1):
            for column in range(4):
                trees[tree, merge, column] = np.nan
        if len(margins):
            margins[tree] = margin if defined else 0.0
