"""The dendrogram."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.transforms import offset_copy

from pvboot.files import PathLike
from pvboot.plots.canvas import DPI, GREEN, GREY, INK, PLAIN, POINTS, RED, finish, new_figure, pixels, widest
from pvboot.result import Result


def plot_dendrogram(
    result: Result,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    alpha: float = 0.95,
    size: Any = None,
) -> Axes:
    tree, n = result.tree, len(result.labels)
    x = tree.begin.astype(float)
    for merge, (left, right) in enumerate(tree.children):
        x[n + merge] = (x[left] + x[right]) / 2
    low, high = tree.height[n:].min(), tree.height[n:].max()
    span = (high - low) or 1
    y = np.r_[np.full(n, low - 0.06 * span), tree.height[n:]]
    if ax is None:
        room = widest(result.labels, 9) + 14
        width, height = pixels(size, (max(700, 30 * n + 100), 450 + 6 * min(n, 100) + room * DPI / POINTS))
        bottom = room * DPI / POINTS / height
        ax = new_figure(path, (width, height)).add_axes((80 / width, bottom, 1 - 100 / width, 1 - bottom - 40 / height))
    links = [
        [(x[a], y[a]), (x[a], top), (x[b], top), (x[b], y[b])] for (a, b), top in zip(tree.children, y[n:], strict=True)
    ]
    ax.add_collection(LineCollection(links, colors=INK, linewidths=1))
    ax.set(xlim=(-0.8, n - 0.2), ylim=(y[0], high + 0.04 * span), xticks=[], ylabel="Height")
    ax.spines[["top", "right", "bottom"]].set_visible(False)

    def shifted(dx: float, dy: float) -> Any:
        return offset_copy(ax.transData, ax.get_figure(root=True), dx, dy, "points")

    for leaf, label in enumerate(result.labels):
        ax.text(
            x[leaf],
            y[leaf],
            label,
            rotation=90,
            ha="center",
            va="top",
            size=9,
            transform=shifted(0, -3),
            **PLAIN,
        )
    for node, edge in enumerate(result.edges.iloc[:-1].itertuples(), n):
        au, colour = (f"{edge.au * 100:.0f}", RED) if edge.reliable else (f"{edge.au * 100:.0f}?", GREY)
        ax.text(x[node], y[node], au, color=colour, ha="right", size=7, transform=shifted(-1.5, 2))
        ax.text(x[node], y[node], f"{edge.bp * 100:.0f}", color=GREEN, size=7, transform=shifted(1.5, 2))
    for node in map(tree.node, result.pick(alpha)):
        top = (y[node] + y[tree.parent[node]]) / 2
        corner = (tree.begin[node] - 0.4, y[0])
        ax.add_patch(Rectangle(corner, tree.size[node] - 0.2, top - y[0], fill=False, edgecolor=RED))
    ax.set_title(f"AU % (red) and BP % (green). Boxes: AU ≥ {alpha:g}. Grey with ?: unreliable.", size=9)
    return finish(ax, path)
