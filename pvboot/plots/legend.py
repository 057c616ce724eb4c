"""The keys beside a dendrogram."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, TextArea
from mpl_toolkits.axes_grid1.inset_locator import inset_axes

from pvboot.painting import Color, Painting
from pvboot.plots.canvas import PLAIN, POINTS, shifted, shorten, widest

FONT = 9.0
ROW = 1.5 * FONT
MOST_ENTRIES = 120
SCALE_ROOM = 70.0


def add_key(ax: Axes, entries: Sequence[tuple[str, Color]], font_size: float) -> None:
    """One line above the tree: each text in the colour that it explains."""
    words = [TextArea(text, textprops={"color": color, "size": font_size, **PLAIN}) for text, color in entries]
    line = HPacker(children=list(words), sep=font_size, pad=0, align="baseline")
    above = shifted(ax, 0, 4, ax.transAxes)
    box = AnchoredOffsetbox(
        "lower left", child=line, pad=0, borderpad=0, frameon=False, bbox_to_anchor=(0, 1), bbox_transform=above
    )
    ax.add_artist(box)


def _entries(painting: Painting) -> dict[str, Color]:
    entries = list(painting.legend.items())
    if len(entries) > MOST_ENTRIES:
        entries[MOST_ENTRIES - 2 : -1] = [(f"{len(entries) - MOST_ENTRIES + 1:,} more", "none")]
    return dict(entries) | ({} if painting.mixed in painting.colors else {"mixed clade": painting.mixed})


def _columns(painting: Painting, height: float) -> int:
    rows = max(1, int(height / ROW) - 2)
    return math.ceil(len(_entries(painting)) / rows)


def legend_width(painting: Painting | None, height: float) -> float:
    """Returns the points that the legend needs beside an Axes of this height."""
    if painting is None:
        return 0
    column = widest(map(shorten, _entries(painting)), FONT) + 4.5 * FONT
    return max(_columns(painting, height) * column, widest([shorten(painting.title)], FONT) + 2 * FONT, SCALE_ROOM)


def add_legend(ax: Axes, painting: Painting, height: float, offset: float) -> None:
    """Say what the colours mean, `offset` points to the right of the Axes."""
    entries, beside = _entries(painting), shifted(ax, offset, 0, ax.transAxes)
    legend = ax.legend(
        [Line2D([], [], color=color, linewidth=4) for color in entries.values()],
        [shorten(name) for name in entries],
        title=shorten(painting.title), loc="upper left", bbox_to_anchor=(1, 1), bbox_transform=beside,
        ncols=_columns(painting, height), frameon=False, fontsize=FONT, title_fontsize=FONT, alignment="left",
        handlelength=1.2, labelspacing=0.4, columnspacing=1,
    )  # fmt: skip
    for text in [legend.get_title(), *legend.get_texts()]:
        text.set(**PLAIN)
    if painting.scale:
        name, low, high = painting.scale
        below = shifted(ax, offset + FONT, -(len(entries) + 2.5) * ROW, ax.transAxes)
        size = FONT / POINTS, min(height / 2, 160) / POINTS
        bar = inset_axes(ax, *size, "upper left", bbox_to_anchor=(1, 1), bbox_transform=below, borderpad=0)
        ax.figure.colorbar(ScalarMappable(Normalize(low, high), name), cax=bar).ax.tick_params(labelsize=FONT - 1)
