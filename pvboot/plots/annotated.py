"""A tree with one text at each clade: the consensus tree, and the p-values of a permutation test."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pvboot.base.files import PathLike
from pvboot.painting import BLUE, INK
from pvboot.plots import view as views
from pvboot.plots.canvas import finish
from pvboot.plots.dendrogram import COLLAPSE_ABOVE, TIPS_ON_A_PAGE, add_heading, fitted_axes, tip_names
from pvboot.plots.drawing import Drawing
from pvboot.results.looks import Size, Style
from pvboot.trees.tree import Tree

SHADE = "#e8e8e8"


def plot_annotated(
    tree: Tree,
    labels: list[str],
    texts: Sequence[str | None],
    key: str,
    path: PathLike | None = None,
    *,
    shaded: Sequence[int] = (),
    with_heights: bool = True,
    ax: Axes | None = None,
    title: str | None = None,
    sideways: bool = False,
    size: Size | None = None,
) -> Axes:
    """Draw the tree and return its Axes. `texts` has one entry an edge; `shaded` are nodes."""
    fits = tree.n <= COLLAPSE_ABOVE or size is not None
    view = views.whole(tree) if fits else views.collapsed(tree, TIPS_ON_A_PAGE, None, keep_pure=False)
    names, style = tip_names(tree, labels, view, None), Style()
    if ax is None:
        ax, label_size = fitted_axes(path, size, names, style, True, sideways, title, None)
    else:
        label_size = style.label_size
    drawing = Drawing(ax, view, style, sideways)
    drawing.branches(None)
    drawing.labels(names, [INK] * len(names), label_size)
    nodes = drawing.uncrowded(np.array([node for node in view.clades[::-1] if texts[node - tree.n]], np.intp), 1)
    drawing.values(nodes, [(np.array([texts[node - tree.n] for node in nodes]), np.full(len(nodes), BLUE))])
    drawing.mark(shaded, "box", "none", fill=True, facecolor=SHADE, zorder=0)
    if not with_heights:
        (ax.xaxis if sideways else ax.yaxis).set_visible(False)
        ax.spines[:].set_visible(False)
    add_heading(ax, [(key, BLUE)], title)
    return finish(ax, path)
