"""Many short texts at once."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.transforms import Transform

from pvboot.arrays import Array
from pvboot.plots.canvas import PLAIN


def add_texts(ax: Axes, points: Array, texts: Any, colors: Any, transform: Transform, **look: Any) -> None:
    for (x, y), text, color in zip(points, texts, colors, strict=True):
        ax.text(x, y, text, color=color, transform=transform, **PLAIN, **look)
