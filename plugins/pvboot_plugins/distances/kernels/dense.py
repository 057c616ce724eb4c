"""The products of every pair of dense rows, summed in an order that does not depend on the processor."""

from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import Lanes, Vec, full, lane, load, multiply_add, store

FEATURE_BLOCK = 256  # a panel of these stays in the first-level cache; changing it changes the rounding
ROW_BLOCK = 96  # and these rows in the second
ROWS = 6  # with two registers each, they fill the multiply-add units


@helper
def _add_to_row(out: Array, n: int, i: int, first: int, vector: Vec, fresh: bool, lanes: Lanes) -> None:
    """Add to the pairs of object i with the objects from `first` on, or replace them if `fresh`."""
    row = row_offset(i, n)
    if i < first and first + len(lanes) <= n:
        store(out, row + first, vector if fresh else load(out, row + first, lanes) + vector)
    else:
        for j in range(max(first, i + 1), min(first + len(lanes), n)):
            out[uintp(row + j)] = lane(vector, j - first) + (0.0 if fresh else out[uintp(row + j)])


@kernel
def row_products(values: Array, lanes: Lanes, panels: Array, out: Array) -> None:
    """Condensed Σxy, with a lane for each of several objects. `panels[panel, FEATURE_BLOCK, lane]` is scratch."""
    n, p = values.shape
    width = len(lanes)
    for start in range(0, p, FEATURE_BLOCK):
        stop = min(start + FEATURE_BLOCK, p)
        for j in range(len(panels) * width):
            for f in range(start, stop):
                panels[uintp(j // width), uintp(f - start), uintp(j % width)] = values[uintp(min(j, n - 1)), uintp(f)]
        for block in range(0, n - 1, ROW_BLOCK):
            for panel in range(block // width, len(panels)):
                for i in range(block, min(block + ROW_BLOCK, n - 1, (panel + 1) * width - 1), ROWS):
                    # Past the last object, repeat it: it has no later pairs to write to.
                    i1, i2, i3 = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
                    i4, i5 = min(i + 4, n - 1), min(i + 5, n - 1)
                    t0 = t1 = t2 = t3 = t4 = t5 = full(0.0, lanes)
                    for f in range(start, stop):
                        y = load(panels, (panel * FEATURE_BLOCK + f - start) * width, lanes)
                        t0 = multiply_add(y, values[uintp(i), uintp(f)], t0)
                        t1 = multiply_add(y, values[uintp(i1), uintp(f)], t1)
                        t2 = multiply_add(y, values[uintp(i2), uintp(f)], t2)
                        t3 = multiply_add(y, values[uintp(i3), uintp(f)], t3)
                        t4 = multiply_add(y, values[uintp(i4), uintp(f)], t4)
                        t5 = multiply_add(y, values[uintp(i5), uintp(f)], t5)
                    for row, total in ((i, t0), (i1, t1), (i2, t2), (i3, t3), (i4, t4), (i5, t5)):
                        _add_to_row(out, n, row, panel * width, total, start == 0, lanes)
