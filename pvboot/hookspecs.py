"""The hooks a plugin may implement. Each returns a mapping from name to implementation.

A hook is called when a name of its kind is looked up or listed, so import heavy libraries inside it.
"""

from collections.abc import Mapping
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("pvboot")
hookimpl = pluggy.HookimplMarker("pvboot")


@hookspec
def pvboot_resamplers() -> Mapping[str, Any] | None:
    """Functions `(values, scale, rng) -> values`, or `pvboot.contracts.Resampler` objects."""


@hookspec
def pvboot_distances() -> Mapping[str, Any] | None:
    """Functions `(values) -> condensed distances`, or `pvboot.contracts.Distance` objects."""


@hookspec
def pvboot_linkages() -> Mapping[str, Any] | None:
    """Functions `(condensed) -> SciPy linkage matrix`, or `pvboot.contracts.Linkage` objects."""


@hookspec
def pvboot_colorings() -> Mapping[str, Any] | None:
    """Functions `(labels, metadata) -> one colour a leaf`."""


@hookspec
def pvboot_commands() -> Mapping[str, Any] | None:
    """`click.Command` objects. Called when the command line asks for help or for an unknown command."""
