"""The products of every pair of objects, for a batch on a sparse pattern.

A feature that many objects have joins a dense block that is multiplied in registers. A rarer one adds to
the pairs that share it. Features come in order of commonness, so the loop lengths are predictable.
"""

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import Lanes, Vec, add_product, convert, full, load, store

BLOCK = 48  # features
COMMON = 0.3  # of the objects
TILE = 4


@helper
def _times(x: Vec, ys: tuple[Vec, ...], totals: tuple[Vec, ...]) -> tuple[Vec, ...]:
    return (
        add_product(x, ys[0], totals[0]),
        add_product(x, ys[1], totals[1]),
        add_product(x, ys[2], totals[2]),
    )


@helper
def _add_block(left: Array, right: Array, length: int, n: int, lanes: Lanes, out: Array, base: int) -> None:
    """Add the products of `left[object, feature, lane]` and `right`, four objects by three at a time."""
    width = len(lanes)
    stride, zero = left.shape[1] * width, convert(full(0.0, lanes), out)
    for i in range(0, n - 1, TILE):
        for j in range(i + 1, n, 3):
            t0 = t1 = t2 = t3 = (zero, zero, zero)
            for f in range(length):
                x, y = i * stride + f * width, j * stride + f * width
                ys = load(right, y, lanes), load(right, y + stride, lanes), load(right, y + 2 * stride, lanes)
                t0, t1 = _times(load(left, x, lanes), ys, t0), _times(load(left, x + stride, lanes), ys, t1)
                t2 = _times(load(left, x + 2 * stride, lanes), ys, t2)
                t3 = _times(load(left, x + 3 * stride, lanes), ys, t3)
            row = i
            for totals in (t0, t1, t2, t3):
                column = j
                for total in totals:
                    if row < column < n:
                        at = (base + row_offset(row, n) + column) * width
                        store(out, at, load(out, at, lanes) + total)
                    column += 1
                row += 1


@kernel
def sparse_products(
    shared: tuple[Array, Array, Array, Array],
    values: Array,
    weights: Array | None,
    lanes: Lanes,
    blocks: Array,
    out: Array,
) -> None:
    """`out[group, pair, lane]`, which may be float32 only if that is exact.

    `shared` is `Pattern.shared_features`.
    `blocks[2, objects + TILE, BLOCK + 1, lane]` is scratch; the extra feature staggers its rows in the cache.
    """
    features, starts, objects, cells = shared
    n, width = blocks.shape[1] - TILE, len(lanes)
    zero = convert(full(0.0, lanes), out)
    right = blocks[0]
    left = right if weights is None else blocks[1]
    stride = right.shape[1] * width
    rows = np.empty(n, np.int64)
    for i in range(n):
        rows[i] = row_offset(i, n)
    for group in range(len(out)):
        first_cell, base, filled = group % len(values) * values.shape[1], group * out.shape[1], 0
        for pair in range(out.shape[1]):
            store(out, (base + pair) * width, zero)
        for rank in range(len(features)):
            start, count = starts[rank], starts[rank + 1] - starts[rank]
            common = count >= COMMON * n
            for i in range(n + TILE if common else 0):
                store(right, i * stride + filled * width, zero)
                if weights is not None:
                    store(left, i * stride + filled * width, zero)
            for k in range(count):
                value = convert(load(values, (first_cell + cells[uintp(start + k)]) * width, lanes), out)
                at = objects[uintp(start + k)] * stride + filled * width if common else k * width
                store(right, at, value)
                if weights is not None:
                    weight = load(weights, (group * weights.shape[1] + features[rank]) * width, lanes)
                    store(left, at, value * convert(weight, out))
            if common:
                filled += 1
                next_count = starts[min(rank + 2, len(features))] - starts[rank + 1]
                if filled == BLOCK or next_count < COMMON * n:
                    _add_block(left, right, filled, n, lanes, out, base)
                    filled = 0
                continue
            # Two objects at a time, which halves the waits for store addresses.
            for k in range(0, count - 1, 2):
                x, other = load(left, k * width, lanes), load(left, (k + 1) * width, lanes)
                row = base + rows[objects[uintp(start + k)]]
                other_row = base + rows[objects[uintp(start + k + 1)]]
                at = (row + objects[uintp(start + k + 1)]) * width
                store(out, at, add_product(x, load(right, (k + 1) * width, lanes), load(out, at, lanes)))
                for later in range(k + 2, count):
                    j, y = objects[uintp(start + later)], load(right, later * width, lanes)
                    at, other_at = (row + j) * width, (other_row + j) * width
                    total, other_total = load(out, at, lanes), load(out, other_at, lanes)
                    store(out, at, add_product(x, y, total))
                    store(out, other_at, add_product(other, y, other_total))
