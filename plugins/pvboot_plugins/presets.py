"""The built-in presets. docs/stylometry.md has the measurements behind them."""

import numpy as np

from pvboot.base import defaults
from pvboot.data.table import Table

LEAST_WORDS, MOST_WORDS = 100, 1000
WORDS_A_FEATURE = 4
CELLS_DRAWN = 1.25e7  # at each scale: a few seconds for a shelf of novels
LEAST_NBOOT = 500


def stylometry(table: Table) -> dict[str, object]:
    """For authorship: cosine Delta on up to 1,000 frequent words, and Ward's linkage."""
    mfw = MOST_WORDS
    if table.is_of_tokens:  # a short text holds too few of the rarer words
        mfw = int(np.clip(round(np.median(table.totals) / WORDS_A_FEATURE, -2), LEAST_WORDS, MOST_WORDS))
    cells = table.shape[0] * min(mfw, table.shape[1])
    nboot = int(np.clip(round(CELLS_DRAWN / cells, -2), LEAST_NBOOT, defaults.NBOOT))
    chosen = {"distance": "cosine-delta", "linkage": "ward.D2", "mfw": mfw, "nboot": nboot}
    return chosen if table.is_of_tokens else chosen | {"resample": "row"}


PRESETS = {"stylometry": stylometry}
