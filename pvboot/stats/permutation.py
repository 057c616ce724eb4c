"""p-values from shuffles."""

import numpy as np

from pvboot.base.arrays import Array

ROUNDING = 1e-9


def p_value(observed: float, null: Array) -> float:
    """The table itself counts as one of the shuffles, so this is never 0."""
    return float((1 + np.count_nonzero(~(null < observed - ROUNDING * (1 + abs(observed))))) / (1 + len(null)))


def largest_standardised(statistics: Array) -> Array:
    """For each row of `statistics[table, statistic]`, the one that stands out most.

    The table and its shuffles are treated alike, so the test stays exact.
    """
    spread = statistics.std(axis=0)
    return ((statistics - statistics.mean(axis=0)) / np.where(spread > ROUNDING, spread, np.inf)).max(axis=1)
