"""The hooks a plugin may implement. Each returns a mapping from name to implementation.

A hook is called when a name of its kind is looked up or listed, so import heavy libraries inside it.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

import pluggy

if TYPE_CHECKING:
    import click

Offered: TypeAlias = Mapping[str, object]
"""Implementations by name. Each is checked against its contract when it is chosen."""

hookspec = pluggy.HookspecMarker("pvboot")
hookimpl = pluggy.HookimplMarker("pvboot")


@hookspec
def pvboot_resamplers() -> Offered | None:
    """Returns functions `(values, scale, rng) -> values`, or `pvboot.contracts.Resampler` objects."""


@hookspec
def pvboot_distances() -> Offered | None:
    """Returns functions `(values) -> condensed distances`, or `pvboot.contracts.Distance` objects."""


@hookspec
def pvboot_linkages() -> Offered | None:
    """Returns functions `(condensed) -> SciPy linkage matrix`, or `pvboot.contracts.Linkage` or `Builder` objects."""


@hookspec
def pvboot_colorings() -> Offered | None:
    """Returns functions `(labels, metadata) -> one colour a leaf`."""


@hookspec
def pvboot_readers() -> Offered | None:
    """Returns `pvboot.formats.Reader` objects. Called whenever a table is read, to find the one that knows the file."""


@hookspec
def pvboot_commands() -> "Mapping[str, click.Command] | None":
    """Returns `click.Command` objects. Called when the command line asks for help or for an unknown command."""


@hookspec
def pvboot_presets() -> Offered | None:
    """Returns mappings of `bootstrap`'s options, or functions `(table) -> mapping` that choose them for a table."""
