"""Plots that say how far the figures can be trusted."""

from typing import Any

from matplotlib.axes import Axes

from pvboot.cophenetic import Cophenetic
from pvboot.files import PathLike
from pvboot.plots.canvas import GREY, PLAIN, RED, finish, simple_axes

SIZE = (700, 450)


def plot_cophenetic(
    cophenetic: Cophenetic,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    confidence: float = 0.95,
    title: str = "Cophenetic correlation of the replicates' trees",
    size: Any = None,
) -> Axes:
    figures, values = cophenetic.summary(confidence), cophenetic.values
    ax = simple_axes(ax, path, size, SIZE)
    if len(values):
        low, high = values.min(), values.max()
        ax.hist(values, 50, range=(low - 1e-3, high + 1e-3), histtype="stepfilled", color="#9db8d2")
        interval = f"{confidence * 100:g}% of replicates: {figures['lower']:.3f} to {figures['upper']:.3f}"
        ax.axvline(figures["lower"], color=GREY, linestyle="--", linewidth=1, label=interval)
        ax.axvline(figures["upper"], color=GREY, linestyle="--", linewidth=1)
        ax.axvline(cophenetic.original, color=RED, label=f"Observed tree: {cophenetic.original:.3f}")
        ax.margins(y=0.2)
        ax.legend(loc="upper left", edgecolor="none", framealpha=0.9)
    else:
        ax.text(0.5, 0.5, cophenetic.describe(), ha="center", transform=ax.transAxes)
    ax.set(xlabel="Correlation with the observed distances", ylabel="Replicates")
    ax.set_title(title, **PLAIN)
    return finish(ax, path)
