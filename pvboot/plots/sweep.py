"""The picture of a sweep: a row for each clade and a column for each setting."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap

from pvboot.base import defaults
from pvboot.base.files import PathLike
from pvboot.errors import listing
from pvboot.plots.canvas import DPI, PLAIN, POINTS, finish, shorten, simple_axes, widest
from pvboot.results.looks import Size
from pvboot.results.sweep import Sweep
from pvboot.stats.support import SUGGESTIVE

MOST_ROWS = 40
CELL, FONT = 20, 9
GRADES = ("in the tree", "suggestive", "supported")


def plot_sweep(
    sweep: Sweep,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
    size: Size | None = None,
) -> Axes:
    """Draw the support of the firmest clades. A white cell is a clade that the setting's tree lacks."""
    shown = sweep.clades[:MOST_ROWS]
    rows = [shorten(listing(sweep.members[name], 3, quote=False), 70) for name in shown.index]
    columns = list(map(shorten, shown.columns))
    margins = np.array([widest(rows, FONT), widest(columns, FONT)]) * DPI / POINTS
    width, height = margins + CELL * np.array([max(len(columns), 8), max(len(rows), 6)]) + [170, 70]
    ax = simple_axes(ax, path, size, (round(width), round(height)))
    colors, steps = ListedColormap(colormaps["Blues"]([0.18, 0.5, 0.95])), [0, SUGGESTIVE, defaults.ALPHA, 1.001]
    cells = ax.pcolormesh(shown.to_numpy(), cmap=colors, norm=BoundaryNorm(steps, 3), edgecolors="white")
    ax.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90, size=FONT, **PLAIN)
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, size=FONT, **PLAIN)
    ax.invert_yaxis()
    key = ax.figure.colorbar(cells, ax=ax, shrink=0.4, aspect=6)
    key.set_ticks((np.diff(steps) / 2 + steps[:-1]).tolist(), labels=GRADES, size=FONT)
    ax.set_title("Support in each setting" if title is None else title, **PLAIN)
    return finish(ax, path)
