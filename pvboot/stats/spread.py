"""How figures vary between runs."""

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array


def spread(runs: list[pd.DataFrame]) -> pd.DataFrame:
    """For each edge, how AU and BP vary over the runs' edge tables."""
    figures: dict[str, Array] = {}
    for name in "au", "bp":
        values = np.array([run[name] for run in runs])
        figures |= {f"{name}_mean": values.mean(axis=0), f"{name}_range": np.ptp(values, axis=0)}
        figures[f"{name}_sd"] = values.std(axis=0, ddof=1)
    return pd.DataFrame(figures, runs[0].index)
