"""The products of every pair of dense rows, summed in an order that does not depend on the processor."""

from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import ONE, Lanes, Vec, full, lane, load, multiply_add, prefetch, store

FEATURE_BLOCK = 256  # changing it changes the rounding
OBJECT_BLOCK = 128  # their panels stay in the second-level cache
ROWS = 6  # with two registers each, they fill the multiply-add units


@helper
def _add_to_row(out: Array, n: int, i: int, first: int, vector: Vec, lanes: Lanes) -> None:
    """Add to the pairs of object i with the objects from `first` on, where they lie above the diagonal."""
    for j in range(max(first, i + 1), min(first + len(lanes), n)):
        out[uintp(row_offset(i, n) + j)] += lane(vector, j - first)


@helper
def _tile(values: Array, i: int, start: int, length: int, panels: Array, panel: int, lanes: Lanes) -> tuple[Vec, ...]:
    """The products of ROWS objects from i on with one panel. The last object stands in for any beyond it."""
    last, p = len(values) - 1, values.shape[1]
    r0, r1, r2 = i * p + start, min(i + 1, last) * p + start, min(i + 2, last) * p + start
    r3, r4, r5 = min(i + 3, last) * p + start, min(i + 4, last) * p + start, min(i + 5, last) * p + start
    t0 = t1 = t2 = t3 = t4 = t5 = full(0.0, lanes)
    for f in range(length):
        y = load(panels, (panel * FEATURE_BLOCK + f) * len(lanes), lanes)
        t0 = multiply_add(y, lane(load(values, r0 + f, ONE), 0), t0)
        t1 = multiply_add(y, lane(load(values, r1 + f, ONE), 0), t1)
        t2 = multiply_add(y, lane(load(values, r2 + f, ONE), 0), t2)
        t3 = multiply_add(y, lane(load(values, r3 + f, ONE), 0), t3)
        t4 = multiply_add(y, lane(load(values, r4 + f, ONE), 0), t4)
        t5 = multiply_add(y, lane(load(values, r5 + f, ONE), 0), t5)
    return t0, t1, t2, t3, t4, t5


@kernel
def add_row_products(values: Array, lanes: Lanes, panels: Array, out: Array) -> None:
    """Add each pair's Σxy to condensed `out`, with a lane for each of several objects.

    `panels[OBJECT_BLOCK / lanes, FEATURE_BLOCK, lane]` is scratch.
    """
    n, p = values.shape
    width = len(lanes)
    for block in range(0, n, OBJECT_BLOCK):
        end = min(block + OBJECT_BLOCK, n)
        for start in range(0, p, FEATURE_BLOCK):
            length = min(FEATURE_BLOCK, p - start)
            for panel in range(-((block - end) // width)):
                for f in range(length):
                    for k in range(width):
                        j = min(block + panel * width + k, n - 1)
                        panels[uintp(panel), uintp(f), k] = values[uintp(j), uintp(start + f)]
            for i in range(0, end - 1, ROWS):
                for first in range(max(block, i - i % width), end, width):
                    is_inside = i + ROWS <= first and first + width <= n
                    for k in range(ROWS):
                        prefetch(out, row_offset(i + k, n) + first + width - 1)
                    totals = _tile(values, i, start, length, panels, (first - block) // width, lanes)
                    if is_inside:
                        for k in range(ROWS):
                            at = row_offset(i + k, n) + first
                            store(out, at, load(out, at, lanes) + totals[k])
                    else:
                        for k in range(ROWS):
                            _add_to_row(out, n, i + k, first, totals[k], lanes)
