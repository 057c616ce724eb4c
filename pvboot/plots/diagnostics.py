"""Plots that say how far the figures can be trusted."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtri

from pvboot.base.files import PathLike
from pvboot.base.options import require_choice
from pvboot.painting import BLUE, GREY, RED
from pvboot.plots.canvas import PLAIN, finish, shifted, simple_axes
from pvboot.results.cophenetic import Cophenetic
from pvboot.results.looks import Size
from pvboot.results.record import MEASURES
from pvboot.results.result import Result
from pvboot.stats.fit import PVCLUST_RULE, FitRule

SIZE = (700, 450)


def plot_cophenetic(
    cophenetic: Cophenetic,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    confidence: float = 0.95,
    title: str | None = None,
    size: Size | None = None,
) -> Axes:
    """Draw the histogram of the correlations, with the observed tree's marked. Returns the Axes."""
    figures, values = cophenetic.summary(confidence), cophenetic.values
    ax = simple_axes(ax, path, size, SIZE)
    if len(values):
        low, high = values.min(), values.max()
        ax.hist(values, 50, range=(low - 1e-3, high + 1e-3), histtype="stepfilled", color="#9db8d2")
        interval = f"{confidence * 100:g}% of {cophenetic.drawn}: {figures['lower']:.3f} to {figures['upper']:.3f}"
        ax.axvline(figures["lower"], color=GREY, linestyle="--", linewidth=1, label=interval)
        ax.axvline(figures["upper"], color=GREY, linestyle="--", linewidth=1)
        ax.axvline(cophenetic.original, color=RED, label=f"Observed tree: {cophenetic.original:.3f}")
        ax.margins(y=0.2)
        ax.legend(loc="upper left", edgecolor="none", framealpha=0.9)
    else:
        ax.text(0.5, 0.5, cophenetic.describe(), ha="center", transform=ax.transAxes)
    against = "its own" if cophenetic.shuffled else "the observed"
    ax.set(xlabel=f"A tree's correlation with {against} distances", ylabel=cophenetic.drawn.capitalize())
    ax.set_title(title or f"Cophenetic correlation of the {cophenetic.drawn}' trees", **PLAIN)
    return finish(ax, path)


def plot_fit(
    result: Result,
    edge: int,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
    size: Size | None = None,
    rule: FitRule = PVCLUST_RULE,
) -> Axes:
    """Draw an edge's z values against √scale, with the fitted curve. Returns the Axes."""
    result.node(edge)  # refuses an edge that does not exist
    figures, frequency = result.edges.loc[edge], result.counts.loc[edge].to_numpy() / result.replicates.clip(1)
    used = frequency[rule.uses(frequency.to_numpy())]
    ax = simple_axes(ax, path, size, SIZE)
    ax.plot(np.sqrt(used.index), -ndtri(used), "o", color=BLUE)
    if figures["se_bp"] > 0 and np.isfinite(figures["v"]):
        roots = np.sqrt(np.linspace(frequency.index.min(), frequency.index.max(), 100))
        ax.plot(roots, figures["v"] * roots + figures["c"] / roots, color=RED)
        note = "AU {au:.3f} ± {se_au:.3f}, BP {bp:.3f}, v {v:.2f}, c {c:.2f}, pchi {pchi:.2f}".format(**figures)
    else:
        note = f"No curve: {len(used)} of {len(frequency)} scales are usable"
    doubt = f"\nUnreliable: {result.doubts[edge]}" if edge in result.doubts else ""
    heading = f"Edge {edge}" if title is None else title
    ax.set_title(f"{heading}\n{note}{doubt}", size=10, **PLAIN)
    ax.set(xlabel="√scale", ylabel="z = −Φ⁻¹(frequency)")
    return finish(ax, path)


def plot_errors(
    result: Result,
    path: PathLike | None = None,
    *,
    by: str = "au",
    numbered: int = 5,
    ax: Axes | None = None,
    title: str | None = None,
    size: Size | None = None,
) -> Axes:
    """Draw each edge's standard error against its support, with the `numbered` largest named. Returns the Axes."""
    require_choice("by", by, MEASURES)
    edges = pd.DataFrame({"x": result.edges[by], "y": result.edges[f"se_{by}"], "ok": result.edges["reliable"]})
    ax = simple_axes(ax, path, size, SIZE)
    for reliable, marker, color, name in (True, "o", BLUE, "reliable"), (False, "x", GREY, "unreliable"):
        group = edges[edges["ok"] == reliable]
        if len(group):
            size_of_mark = 5 if len(edges) < 500 else 2
            ax.plot(
                group["x"], group["y"], marker, color=color, label=name, ms=size_of_mark, rasterized=len(edges) > 500
            )
    for edge in edges[edges["y"] > 0].nlargest(numbered, "y").itertuples():
        ax.text(edge.x, edge.y, str(edge.Index), size=8, transform=shifted(ax, 4, 2))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.set(xlim=(-0.03, 1.03), xlabel=by.upper(), ylabel="Standard error")
    ax.set_title("Support and its standard error" if title is None else title, **PLAIN)
    return finish(ax, path)
