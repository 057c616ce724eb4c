"""R's plotting functions, drawn by pvboot's plots. Each returns its Axes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pvboot.errors import InputError
from pvboot.results.looks import Style
from pvboot_compat.names import dotted, match
from pvboot_compat.pvclust_api import pvpick
from pvboot_compat.results import FLAVOURS, to_result

# R's palette(), with a green that can be read, and its numbers for line types and fonts
PALETTE = ("black", "#df536b", "#3a9e2a", "#2297e6", "#28e2e5", "#cd0bbc", "#f5c710", "#9e9e9e")
LINE_TYPES: dict[str, Any] = {"solid": "-", "dashed": "--", "dotted": ":", "dotdash": "-.", "longdash": (0, (7, 3))}
LINE_TYPES |= {"twodash": (0, (2, 2, 6, 2))}
FONTS: Any = ({}, {"weight": "bold"}, {"style": "italic"}, {"weight": "bold", "style": "italic"})


def _color(color: Any) -> Any:
    return PALETTE[(int(color) - 1) % len(PALETTE)] if isinstance(color, int | float | np.number) else color


def _line_type(lty: Any) -> Any:
    return LINE_TYPES.get(lty, lty) if isinstance(lty, str) else list(LINE_TYPES.values())[(int(lty or 1) - 1) % 6]


def _font(number: Any) -> Any:
    return FONTS[(int(number or 1) - 1) % len(FONTS)]


@dotted
def plot_trueTree(
    x: Any,
    outputFilename: Any = None,
    print_pv: bool = True,
    print_num: bool = True,
    float: float = 0.01,
    col_pv: Any = (2, 3, 8),
    cex_pv: Any = 0.8,
    font_pv: Any = None,
    col: Any = None,
    cex: Any = None,
    font: Any = None,
    lty: Any = None,
    lwd: Any = None,
    main: str | None = None,
    sub: str | None = None,
    xlab: str | None = None,
    height: int = 800,
    width: int = 800,
    specialLabels: Any = None,
    showBP: bool = False,
    *,
    filename: Any = None,
    **options: Any,
) -> Axes:
    """Draw the tree, to `outputFilename` + ".png" if that is given. `float` is not needed and has no effect.

    Other keywords go to `Result.plot`.
    """
    result, name = to_result(x), outputFilename if filename is None else filename
    colors = [_color(color) for color in ([col_pv] if np.isscalar(col_pv) else col_pv)] * 3
    plain = Style()
    style = replace(
        plain,
        label_size=plain.label_size * (cex or 1),
        value_size=plain.label_size * (cex_pv or 1),
        value_colors={**plain.value_colors, "au": colors[0], "bp": colors[1], "edge": colors[2]},
        label_font=_font(font),
        value_font=_font(font_pv),
        line_color=_color(col or plain.line_color),
        line_width=lwd or 1,
        line_style=_line_type(lty),
        caption="   ".join(text for text in (xlab, sub) if text),
    )
    values = ["au"] * bool(print_pv) + ["bp"] * bool(print_pv and showBP) + ["edge"] * bool(print_pv and print_num)
    settings = {"values": values, "mark": None, "title": main, "size": (width, height), "style": style}
    settings |= {"highlight": specialLabels, "coloring": "builtin/kingdom" if result.metadata.shape[1] else None}
    return result.plot(None if name is None else f"{name}.png", **settings | options)


@dotted
def pvrect(
    x: Any,
    alpha: float = 0.95,
    pv: str = "au",
    type: str = "geq",
    max_only: bool = True,
    border: Any = None,
    *,
    ax: Axes | None = None,
    **look: Any,
) -> Axes:
    """Box the clades that `pvpick` gives, on the current dendrogram. If there is none, it is drawn first."""
    from matplotlib import pyplot

    result, picked = to_result(x), pvpick(x, alpha, pv, type, max_only).edges
    if ax is None and pyplot.get_fignums():
        current = (axes for number in pyplot.get_fignums()[::-1] for axes in pyplot.figure(number).axes)
        ax = next((axes for axes in current if _shows(axes, result)), None)
    if ax is None or not _shows(ax, result):
        ax = result.plot(ax=ax, mark=None)
    look = {{"lwd": "linewidth", "lty": "linestyle"}.get(name, name): value for name, value in look.items()}
    look |= {"linestyle": _line_type(look.get("linestyle"))}
    color = _color({"si": 4, "au": 2, "bp": 3}[pv] if border is None else border)
    ax.pvboot_drawing.mark(map(result.node, picked), "box", color, **look)  # type: ignore[attr-defined]
    return ax


def _shows(ax: Axes, result: Any) -> bool:
    drawing = getattr(ax, "pvboot_drawing", None)
    return drawing is not None and np.array_equal(drawing.view.tree.height, result.tree.height)


def msplot(x: Any, edges: Any = None, **options: Any) -> list[Axes]:
    """The fitted curve of each of `edges`, by default all, in one figure."""
    from matplotlib import pyplot

    result = to_result(x)
    edges = list(result.edges.index if edges is None else np.atleast_1d(edges))
    if not 0 < len(edges) <= 400:
        raise InputError("msplot draws from 1 to 400 edges; choose them with edges=")
    columns = math.ceil(math.sqrt(len(edges)))
    rows = math.ceil(len(edges) / columns)
    figure = pyplot.figure(figsize=(5 * columns, 3.4 * rows), layout="constrained")
    rule = FLAVOURS[result.settings.get("fit", "pvclust")].rule
    return [
        result.plot_fit(edge, ax=figure.add_subplot(rows, columns, place), rule=rule, **options)
        for place, edge in enumerate(edges, 1)
    ]


def seplot(
    object: Any,
    type: str = "au",
    identify: bool = False,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    **options: Any,
) -> Axes:
    """Standard error against support. `identify` numbers every point."""
    result = to_result(object)
    options |= {} if main is None else {"title": main}
    by = match("type", type, ("au", "si", "bp"))
    ax = result.plot_errors(by=by, numbered=len(result.edges) if identify else 0, **options)
    ax.set_xlabel(xlab or ax.get_xlabel(), parse_math=False)
    ax.set_ylabel(ylab or ax.get_ylabel(), parse_math=False)
    return ax
