"""What a variance test returns."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class VarianceTest:
    """How much AU and BP vary between runs."""

    summary: pd.DataFrame
    """A row an nboot: the worst edge's AU and BP range in points, and the median of spread ÷ standard error."""
    edges: pd.DataFrame
    """A row an nboot and edge: the mean, range and standard deviation over the runs, and the typical error."""
    seed: int

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.2f}".format)
