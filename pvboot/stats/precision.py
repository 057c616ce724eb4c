"""Deciding how many replicates a run to a given precision needs next."""

import math

import numpy as np

from pvboot.base.arrays import Array
from pvboot.stats.fit import fit_curves
from pvboot.stats.reliability import RARE

FIRST_NBOOT = 500
MOST_GROWTH = 4  # a standard error from few replicates is itself rough


def next_nboot(hits: Array, replicates: Array, scales: Array, nboot: int, precision: float) -> int:
    """The present nboot if every edge that can be resolved is; else as many as 1/√nboot says it takes.

    An edge cannot be resolved if it has no fit or its clade is rare: more replicates would be wasted on it.
    """
    fit = fit_curves(hits / np.maximum(replicates, 1), scales, replicates)
    resolvable = fit.fitted & (hits.sum(axis=1) >= RARE * replicates.sum())
    worst = fit.columns["se_au"][resolvable].max(initial=0)
    if worst <= precision:
        return nboot
    return 100 * math.ceil(nboot * min(1.1 * (worst / precision) ** 2, MOST_GROWTH) / 100)
