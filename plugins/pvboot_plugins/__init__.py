"""The built-in plugins. They reach the core through the entry point, as anyone else's do."""

from collections.abc import Mapping
from typing import Any

from pvboot import hookimpl


@hookimpl
def pvboot_resamplers() -> Mapping[str, Any]:
    from pvboot_plugins.resamplers import RESAMPLERS

    return RESAMPLERS


@hookimpl
def pvboot_distances() -> Mapping[str, Any]:
    from pvboot_plugins.distances import DISTANCES

    return DISTANCES


@hookimpl
def pvboot_linkages() -> Mapping[str, Any]:
    from pvboot_plugins.linkages import LINKAGES

    return LINKAGES


@hookimpl
def pvboot_colorings() -> Mapping[str, Any]:
    from pvboot_plugins.colorings import COLORINGS

    return COLORINGS
