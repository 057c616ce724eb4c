"""Standardising each feature over the objects."""

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import kernel
from pvboot.compiled.simd import Lanes, full, load, sqrt, store, where
from pvboot.folding.terms import scatter
from pvboot_plugins.distances.kernels.gram import CANCELLATION

CONSTANT = 1e-13  # a standard deviation this far below the mean is the rounding of that mean


@kernel
def dense_scores(values: Array, out: Array) -> None:
    """z-scores by column. A missing value stays missing and counts for nothing."""
    n, p = values.shape
    counts, means, spreads = np.zeros(p), np.zeros(p), np.zeros(p)
    for i in range(n):
        for f in range(p):
            present = values[i, f] == values[i, f]
            counts[f] += present
            means[f] += values[i, f] if present else 0.0
    for f in range(p):
        means[f] /= counts[f]
    for i in range(n):
        for f in range(p):
            gap = values[i, f] - means[f]
            spreads[f] += gap * gap if gap == gap else 0.0
    for f in range(p):
        spread = np.sqrt(spreads[f] / (counts[f] - 1))
        spreads[f] = 1 / spread if spread > CONSTANT * abs(means[f]) else 0.0
    for i in range(n):
        for f in range(p):
            out[i, f] = (values[i, f] - means[f]) * spreads[f]


@kernel
def sparse_scales(features: Array, n: int, values: Array, lanes: Lanes, means: Array, inverses: Array) -> None:
    """Each feature's mean and 1 / standard deviation (0 if constant), as `[group, feature, lane]`."""
    groups, p, width = means.shape
    absent = np.full(p, float(n))
    for cell in range(len(features)):
        absent[features[cell]] -= 1
    for group in range(groups):
        base, first = group * p * width, group * len(features) * width
        for at in range(base, base + p * width, width):
            store(means, at, full(0.0, lanes))
        for cell in range(len(features)):
            at = base + features[uintp(cell)] * width
            store(means, at, load(means, at, lanes) + load(values, first + cell * width, lanes))
        for f in range(p):
            mean = load(means, base + f * width, lanes) / n
            store(means, base + f * width, mean)
            store(inverses, base + f * width, mean * mean * absent[f])
        for cell in range(len(features)):
            at = base + features[uintp(cell)] * width
            gap = load(values, first + cell * width, lanes) - load(means, at, lanes)
            store(inverses, at, load(inverses, at, lanes) + gap * gap)
        for at in range(base, base + p * width, width):
            variance, least = load(inverses, at, lanes) / (n - 1), load(means, at, lanes) * CONSTANT
            store(inverses, at, where(variance > least * least, 1.0 / sqrt(variance), 0.0))


@kernel
def cosine_about_means(
    products: Array, squares: Array, pulls: Array, weights: Array, means: Array, lanes: Lanes, out: Array, unsure: Array
) -> None:
    """1 − cosine after centring, by Σw(x − m)(y − m) = Σwxy − Σwmx − Σwmy + Σwm², which keeps zeros sparse.

    `pulls` is each object's Σwmx. `unsure[replicate]` is NaN where too many digits cancelled.
    """
    groups, n, width = squares.shape
    for group in range(groups):
        pair, shared, doubt = 0, full(0.0, lanes), full(0.0, lanes)
        for at in range(group * means.shape[1] * width, (group + 1) * means.shape[1] * width, width):
            shared += load(weights, at, lanes) * load(means, at, lanes) * load(means, at, lanes)
        for i in range(n - 1):
            mine = load(pulls, (group * n + i) * width, lanes)
            xx = load(squares, (group * n + i) * width, lanes) - 2.0 * mine + shared
            for j in range(i + 1, n):
                theirs = load(pulls, (group * n + j) * width, lanes)
                yy = load(squares, (group * n + j) * width, lanes) - 2.0 * theirs + shared
                xy = load(products, (group * products.shape[1] + pair) * width, lanes) - mine - theirs + shared
                r = where((xx > CANCELLATION * shared) & (yy > CANCELLATION * shared), xy / sqrt(xx * yy), np.nan)
                doubt += r * 0.0
                scatter(out, group, pair, where(r > 1.0, 0.0, 1.0 - r), lanes)
                pair += 1
        store(unsure, group * width, doubt)
