"""The flags that shape a dendrogram, for `run` and `plot` alike."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from pvboot.cli import flags
from pvboot.cli.flags import flag
from pvboot.errors import InputError

COLORS = ("coloring", "color_by", "palette", "highlight")
NAMES = (*COLORS, "values", "mark", "sideways", "title", "labels", "around", "neighbours", "collapse")


@dataclass
class Looks:
    given: dict[str, Any]

    def for_plot(self, source: Any) -> dict[str, Any]:
        """`plot`'s options, checked against the labels and metadata of a table or a result."""
        from pvboot.base.options import by_label
        from pvboot.data.reading import read_labels, read_mapping
        from pvboot.plots.canvas import pixels
        from pvboot.plots.dendrogram import as_values, leaf_of
        from pvboot.plots.paint import paint

        options = dict(self.given)
        options["values"] = as_values([value.lower() for value in options["values"] if value.lower() != "none"])
        pixels(options["size"], (50, 50))
        if options["labels"]:
            options["labels"] = by_label("labels", read_mapping(options["labels"], source.labels), source.labels)
        if options["around"] is not None:
            leaf_of(source, options["around"])
        coloring, color_by, palette, highlight = (options.pop(name) for name in COLORS)
        highlight = read_labels(highlight, source.labels) if highlight else None
        return options | {"coloring": paint(source, coloring, color_by, _palette(palette), highlight)}


def _palette(text: str | None) -> Any:
    if text is None or "=" not in text:
        return text
    pairs = [item.rpartition("=") for item in text.split(",") if item.strip()]
    if not all(value for value, _, _ in pairs):
        raise InputError(f"--palette takes VALUE=COLOUR,VALUE=COLOUR or a colour map's name, not {text!r}")
    return {value.strip(): color.strip() for value, _, color in pairs}


def with_metadata(source: Any, path: Path | None) -> Any:
    from pvboot.data.reading import read_metadata

    return source if path is None else source.with_metadata(read_metadata(path, source.labels, source.metadata))


def looks(command: Callable[..., None]) -> Any:
    """Gives the command a `looks`."""

    @flag("--coloring", metavar="NAME", help="A coloring plugin, such as kingdom.")
    @flag("--color-by", metavar="COLUMN", help="Colour by a metadata column.")
    @flag("--palette", metavar="VALUE=COLOUR,…", help="Your own colours for --color-by, or a colour map's name.")
    @flag("--highlight", type=flags.FILE, metavar="FILE", help="Labels to draw in gold, one a line.")
    @flag("--values", default="au,bp", callback=flags.comma_list, help="Any of au, bp, si, transfer and edge, or none.")
    @flag("--mark", type=click.Choice(["box", "underline", "none"]), default="box", help="For supported clades.")
    @flag("--sideways", is_flag=True, help="Root at the left.")
    @flag("--title", help="Above the picture.")
    @flag("--labels", type=flags.FILE, metavar="FILE", help="A label and its replacement on each line.")
    @flag("--width", type=int, help="Pixels.  [default: follows the tree]")
    @flag("--height", type=int, help="Pixels.")
    @flag("--around", metavar="LABEL", help="Draw only this object's neighbourhood.")
    @flag("--neighbours", type=click.IntRange(2), default=40, help="The size of that neighbourhood.")
    @flag(
        "--collapse/--no-collapse", default=None, help="Single-colour clades as wedges.  [default: over 1,500 leaves]"
    )
    @functools.wraps(command)
    def with_looks(width: int | None, height: int | None, **others: Any) -> None:
        size = None if width is None and height is None else (width, height)
        given = {name: others.pop(name) for name in NAMES} | {"size": size}
        command(looks=Looks(given), **others)

    return with_looks
