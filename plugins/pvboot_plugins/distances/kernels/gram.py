"""Distances that follow from the objects' products with each other: Euclidean, cosine and correlation."""

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import EIGHT, ONE, Lanes, Vec, convert, full, load, multiply_add, sqrt, store, where
from pvboot.folding.terms import scatter

# A variance this far below the sum of squares it came from has lost too many digits to trust.
CANCELLATION = 1e-5


@helper
def _euclidean(xx: Vec, yy: Vec, xy: Vec, a: Vec, b: Vec) -> Vec:
    """‖x/a − y/b‖ over a common denominator, so that whole-number products cancel exactly."""
    both = xx * (b * b) + yy * (a * a)
    square = both - convert(xy, 0.0) * (2.0 * a * b)
    return sqrt(where(square > both * 1e-15, square, 0.0)) / (a * b)


@kernel
def euclidean_from_products(products: Array, squares: Array, divisors: Array, lanes: Lanes, out: Array) -> None:
    groups, n, width = squares.shape
    for group in range(groups):
        pair = 0
        for i in range(n - 1):
            xx, a = load(squares, (group * n + i) * width, lanes), load(divisors, (group * n + i) * width, lanes)
            for j in range(i + 1, n):
                yy, b = load(squares, (group * n + j) * width, lanes), load(divisors, (group * n + j) * width, lanes)
                xy = load(products, (group * products.shape[1] + pair) * width, lanes)
                scatter(out, group, pair, _euclidean(xx, yy, xy, a, b), lanes)
                pair += 1


@kernel
def euclidean_from_block(block: Array, first: int, squares: Array, divisors: Array, out: Array) -> None:
    """One replicate's distances from some rows of its Gram matrix; `block[0, 0]` is the pair (first, first)."""
    n = len(squares)
    for i in range(first, first + len(block)):
        row, at = row_offset(i, n), (i - first) * block.shape[1] - first
        for j in range(i + 1, n - 7, 8):
            yy, xy, b = load(squares, j, EIGHT), load(block, at + j, EIGHT), load(divisors, j, EIGHT)
            store(out, row + j, _euclidean(squares[i], yy, xy, divisors[i], b))
        for j in range(n - (n - i - 1) % 8, n):
            last = _euclidean(
                squares[i], load(squares, j, ONE), load(block, at + j, ONE), divisors[i], load(divisors, j, ONE)
            )
            store(out, row + j, last)


@kernel
def one_minus(products: Array, signed: bool) -> None:
    """Turn the products of rows of length 1 into 1 − r, or 1 − |r|, in place."""
    for pair in range(len(products)):
        r = products[pair] if signed else abs(products[pair])
        products[pair] = 0.0 if r > 1 else 1 - r


@helper
def _over_gaps(
    rows: Array, gaps: tuple[Array, Array, Array], i: int, j: int, weights: Array, group: int, lanes: Lanes
) -> tuple[Vec, Vec, Vec]:
    """Object i's weight, sum and sum of squares over the features that object j lacks."""
    gap_starts, gap_features, present = gaps
    count = total = squares = full(0.0, lanes)
    for gap in range(gap_starts[uintp(j)], gap_starts[uintp(j + 1)]):
        feature = int(gap_features[uintp(gap)])
        weight = load(weights, (group * weights.shape[1] + feature) * len(lanes), lanes)
        x = rows[uintp(i), uintp(feature)]
        count = multiply_add(weight, present[uintp(i), uintp(feature)], count)
        total, squares = multiply_add(weight, x, total), multiply_add(weight, x * x, squares)
    return count, total, squares


@kernel
def correlation_from_products(
    products: Array,
    sums: Array,
    squares: Array,
    counts: Array,
    missing: tuple[Array, tuple[Array, Array, Array], Array] | None,
    centred: bool,
    signed: bool,
    lanes: Lanes,
    out: Array,
    unsure: Array,
) -> None:
    """1 − r, or 1 − |r|. `unsure[replicate]` is NaN where rounding may have decided the answer.

    `sums`, `squares` and `counts` are each object's own. `missing` holds the rows with 0 for a missing
    value, their gaps and the weights; what a pair does not share is then taken off again.
    """
    groups, n, width = squares.shape
    for group in range(groups):
        pair, doubt = 0, full(0.0, lanes)
        for i in range(n - 1):
            mine = (group * n + i) * width
            for j in range(i + 1, n):
                theirs = (group * n + j) * width
                count, x, y = load(counts, mine, lanes), load(sums, mine, lanes), load(sums, theirs, lanes)
                xx, yy = load(squares, mine, lanes), load(squares, theirs, lanes)
                xy = convert(load(products, (group * products.shape[1] + pair) * width, lanes), 0.0)
                least_xx, least_yy = xx * CANCELLATION, yy * CANCELLATION
                if missing is not None:
                    rows, gaps, weights = missing
                    lost, lost_sum, lost_squares = _over_gaps(rows, gaps, i, j, weights, group, lanes)
                    count, x, xx = count - lost, x - lost_sum, xx - lost_squares
                    lost, lost_sum, lost_squares = _over_gaps(rows, gaps, j, i, weights, group, lanes)
                    y, yy = y - lost_sum, yy - lost_squares
                if centred:
                    share = 1.0 / count
                    xx, yy, xy = xx - x * x * share, yy - y * y * share, xy - x * y * share
                r = where((xx > least_xx) & (yy > least_yy), xy / sqrt(xx * yy), np.nan)
                doubt += r * (xx * yy * 0.0)
                r = r if signed else abs(r)
                scatter(out, group, pair, where(r > 1.0, 0.0, 1.0 - r), lanes)
                pair += 1
        store(unsure, group * width, doubt)
