"""A metric's terms folded over the features, for the three layouts that data come in.

Terms are folded in feature order, which is what R's dist does, so unweighted sums equal R's bit for bit.
With `gaps`, NaN terms are left out and the others counted.
"""

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.pairs import row_offset
from pvboot.compiled.simd import ONE, Lanes, Vec, full, lane, load, multiply_add, store, where
from pvboot.folding.formula import Formula, finish, fold, mass, term

ROWS = 4  # objects that meet one panel in registers
ROW_BLOCK = 64
PAST_THE_END = 1 << 40  # later than any feature
PAIRS = 6  # pairs that meet one group of weights in registers
FEATURE_BLOCK = 192  # its weights stay in the first-level cache


@helper
def scatter(distances: Array, group: int, pair: int, vector: Vec, lanes: Lanes) -> None:
    """Write one pair's lanes to `distances[replicate, pair]`."""
    for k in range(len(lanes)):
        distances[uintp(group * len(lanes) + k), uintp(pair)] = lane(vector, k)


@helper
def _fold_present(metric: Formula, total: Vec, used: Vec, x: Vec, y: Vec, weight: Vec) -> tuple[Vec, Vec]:
    value = term(metric, x, y)
    present = value == value
    total = fold(metric, total, where(present, value, 0.0), weight)
    return total, where(present, used + weight * mass(metric, x, y), used)


@helper
def _fold_layer(metric: Formula, layer: int, total: Vec, value: Vec, weight: Vec) -> Vec:
    """Terms, in layer 0, are folded as the metric says. Their masses are always added."""
    return fold(metric, total, value, weight) if layer == 0 else multiply_add(value, weight, total)


@kernel
def at_zeros(metric: Formula) -> tuple[float, float, bool]:
    """For a feature that neither object has: its term, its mass, and whether folding it leaves a total alone."""
    zero, one = full(0.0, ONE), full(1.0, ONE)
    value = term(metric, zero, zero)
    from_zero, _ = _fold_present(metric, zero, zero, zero, zero, one)
    from_one, _ = _fold_present(metric, one, zero, zero, zero, one)
    leaves_total = lane(from_zero, 0) == 0 and lane(from_one, 0) == 1
    return lane(value, 0), lane(zero + mass(metric, zero, zero), 0), leaves_total


@helper
def _put_row(out: Array, n: int, i: int, first: int, vector: Vec, lanes: Lanes) -> None:
    """Write the distances from object i to the objects from `first` on, where they lie above the diagonal."""
    row = row_offset(i, n)
    if i < first and first + len(lanes) <= n:
        store(out, row + first, vector)
    else:
        for j in range(max(first, i + 1), min(first + len(lanes), n)):
            out[uintp(row + j)] = lane(vector, j - first)


@kernel
def over_objects(metric: Formula, values: Array, gaps: bool, lanes: Lanes, panels: Array, out: Array) -> None:
    """One dense replicate, with a lane for each of several objects. `panels` is scratch."""
    n, p = values.shape
    width = len(lanes)
    for j in range(len(panels) * width):
        for f in range(p):
            panels[uintp(j // width), uintp(f), uintp(j % width)] = values[uintp(min(j, n - 1)), uintp(f)]
    zero, one, everything = full(0.0, lanes), full(1.0, lanes), full(float(p), lanes)
    for block in range(0, n - 1, ROW_BLOCK):
        for panel in range(block // width, len(panels)):
            first, stop = panel * width, min(block + ROW_BLOCK, n - 1, (panel + 1) * width - 1)
            for i in range(block, stop, 1 if gaps else ROWS):
                t0 = t1 = t2 = t3 = used = zero
                if gaps:
                    for f in range(p):
                        x = full(values[uintp(i), uintp(f)], lanes)
                        y = load(panels, first * p + f * width, lanes)
                        t0, used = _fold_present(metric, t0, used, x, y, one)
                    _put_row(out, n, i, first, finish(metric, t0, used, everything), lanes)
                    continue
                i1, i2, i3 = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
                for f in range(p):
                    y = load(panels, first * p + f * width, lanes)
                    t0 = fold(metric, t0, term(metric, full(values[uintp(i), uintp(f)], lanes), y), one)
                    t1 = fold(metric, t1, term(metric, full(values[uintp(i1), uintp(f)], lanes), y), one)
                    t2 = fold(metric, t2, term(metric, full(values[uintp(i2), uintp(f)], lanes), y), one)
                    t3 = fold(metric, t3, term(metric, full(values[uintp(i3), uintp(f)], lanes), y), one)
                for row, total in ((i, t0), (i1, t1), (i2, t2), (i3, t3)):
                    _put_row(out, n, row, first, finish(metric, total, everything, everything), lanes)


@kernel
def over_cells(
    metric: Formula,
    starts: Array,
    features: Array,
    values: Array,
    weights: Array | None,
    n_features: Array,
    gaps: bool,
    lanes: Lanes,
    out: Array,
) -> None:
    """Sparse `values[group, cell, lane]`: each pair walks the features that either object has."""
    n, width = len(starts) - 1, len(lanes)
    zero, one = full(0.0, lanes), full(1.0, lanes)
    for group in range(len(values)):
        everything = load(n_features, group * width, lanes)
        base, pair = group * len(features), 0
        for i in range(n - 1):
            for j in range(i + 1, n):
                left, left_end, right, right_end = starts[i], starts[i + 1], starts[j], starts[j + 1]
                total = used = zero
                while left < left_end or right < right_end:
                    of_left = int(features[uintp(left)]) if left < left_end else PAST_THE_END
                    of_right = int(features[uintp(right)]) if right < right_end else PAST_THE_END
                    take_left, take_right = np.int64(of_left <= of_right), np.int64(of_right <= of_left)
                    # Multiplying by 0 or 1 keeps this loop free of branches that cannot be predicted.
                    x = load(values, (base + left * take_left) * width, lanes) * take_left
                    y = load(values, (base + right * take_right) * width, lanes) * take_right
                    weight = one
                    if weights is not None:
                        weight = load(weights, (group * weights.shape[1] + min(of_left, of_right)) * width, lanes)
                    if gaps:
                        total, used = _fold_present(metric, total, used, x, y, weight)
                    else:
                        total = fold(metric, total, term(metric, x, y), weight)
                    left, right = left + take_left, right + take_right
                scatter(out, group, pair, finish(metric, total, used if gaps else everything, everything), lanes)
                pair += 1


@kernel
def over_weights(
    metric: Formula, rows: Array, pairs: Array, weights: Array, gaps: bool, lanes: Lanes, totals: Array
) -> None:
    """`totals[0, group, pair, lane]` from fixed terms and `weights[group, feature, lane]`: a matrix product.

    With `gaps`, `totals[1]` is the weight of the terms used. `rows` is padded to whole vectors, and `pairs`
    to a multiple of PAIRS. It is not left to BLAS, whose rounding depends on the size of the batch.
    """
    groups, p, width = weights.shape
    terms = np.empty((2, PAIRS, FEATURE_BLOCK), np.float64)
    zero = full(0.0, lanes)
    for block in range(0, p, FEATURE_BLOCK):
        length = min(FEATURE_BLOCK, p - block)
        for tile in range(0, len(pairs), PAIRS):
            for k in range(PAIRS):
                left, right = pairs[tile + k, 0] * rows.shape[1], pairs[tile + k, 1] * rows.shape[1]
                for f in range(0, length, len(lanes)):
                    x, y = load(rows, left + block + f, lanes), load(rows, right + block + f, lanes)
                    value = term(metric, x, y)
                    if gaps:
                        store(terms, (PAIRS + k) * FEATURE_BLOCK + f, where(value == value, mass(metric, x, y), 0.0))
                        value = where(value == value, value, 0.0)
                    store(terms, k * FEATURE_BLOCK + f, value)
            for layer in range(2 if gaps else 1):
                for group in range(groups):
                    at = ((layer * groups + group) * len(pairs) + tile) * width
                    t0 = t1 = t2 = t3 = t4 = t5 = zero
                    if block:
                        t0, t1 = load(totals, at, lanes), load(totals, at + width, lanes)
                        t2, t3 = load(totals, at + 2 * width, lanes), load(totals, at + 3 * width, lanes)
                        t4, t5 = load(totals, at + 4 * width, lanes), load(totals, at + 5 * width, lanes)
                    for f in range(length):
                        weight = load(weights, (group * p + block + f) * len(lanes), lanes)
                        t0 = _fold_layer(metric, layer, t0, full(terms[layer, 0, uintp(f)], lanes), weight)
                        t1 = _fold_layer(metric, layer, t1, full(terms[layer, 1, uintp(f)], lanes), weight)
                        t2 = _fold_layer(metric, layer, t2, full(terms[layer, 2, uintp(f)], lanes), weight)
                        t3 = _fold_layer(metric, layer, t3, full(terms[layer, 3, uintp(f)], lanes), weight)
                        t4 = _fold_layer(metric, layer, t4, full(terms[layer, 4, uintp(f)], lanes), weight)
                        t5 = _fold_layer(metric, layer, t5, full(terms[layer, 5, uintp(f)], lanes), weight)
                    for total in (t0, t1, t2, t3, t4, t5):
                        store(totals, at, total)
                        at += width


@kernel
def finish_weighted(metric: Formula, totals: Array, n_features: Array, lanes: Lanes, out: Array) -> None:
    """From the totals of `over_weights` to `out[replicate, pair]`."""
    layers, groups, padded, width = totals.shape
    for group in range(groups):
        everything = load(n_features, group * width, lanes)
        for pair in range(out.shape[1]):
            at = (group * padded + pair) * width
            used = load(totals, at + groups * padded * width, lanes) if layers == 2 else everything
            scatter(out, group, pair, finish(metric, load(totals, at, lanes), used, everything), lanes)
