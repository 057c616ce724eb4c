"""Deciding how many replicates a run to a given precision needs next."""

import math

import numpy as np

from pvboot.base.arrays import Array
from pvboot.engine.totals import Totals
from pvboot.stats.fit import fit_curves
from pvboot.stats.reliability import RARE

FIRST_NBOOT = 500
DEFAULT_CAP = 100_000
MOST_GROWTH = 4  # a standard error from few replicates is itself rough


def next_nboot(totals: Totals, scales: Array, precision: float) -> int:
    """The present nboot if every edge that can be resolved is; else as many as 1/√nboot says it takes.

    An edge cannot be resolved if it has no fit or its clade is rare: more replicates would be wasted on it.
    """
    fit = fit_curves(totals.hits / np.maximum(totals.defined, 1), scales, totals.defined)
    resolvable = fit.fitted & (totals.hits.sum(axis=1) >= RARE * totals.defined.sum())
    worst = fit.columns["se_au"][resolvable].max(initial=0)
    if worst <= precision:
        return totals.nboot
    return 100 * math.ceil(totals.nboot * min(1.1 * (worst / precision) ** 2, MOST_GROWTH) / 100)
