"""trueTree and pvclust under R's names, with R's numbers for R's seeds."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pvboot_compat.bridge import from_r, r_pvclust, to_r
    from pvboot_compat.checking import assert_agrees_with_pvclust, check_against_pvclust
    from pvboot_compat.pictures import msplot, plot_trueTree, pvrect, seplot
    from pvboot_compat.pvclust_api import msfit, parPvclust, pvclust, pvpick
    from pvboot_compat.results import from_result, to_result
    from pvboot_compat.truetree_api import trueTree, varianceTest

__all__ = [
    "assert_agrees_with_pvclust",
    "check_against_pvclust",
    "from_r",
    "from_result",
    "msfit",
    "msplot",
    "parPvclust",
    "plot_trueTree",
    "pvclust",
    "pvpick",
    "pvrect",
    "r_pvclust",
    "seplot",
    "to_r",
    "to_result",
    "trueTree",
    "varianceTest",
]

# Loaded on first use, as the command line imports this package to list its commands.
_NAMES_IN = {
    "bridge": ("from_r", "r_pvclust", "to_r"),
    "checking": ("assert_agrees_with_pvclust", "check_against_pvclust"),
    "pictures": ("msplot", "plot_trueTree", "pvrect", "seplot"),
    "pvclust_api": ("msfit", "parPvclust", "pvclust", "pvpick"),
    "results": ("from_result", "to_result"),
    "truetree_api": ("trueTree", "varianceTest"),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(import_module(f"pvboot_compat.{module}"), name)
    raise AttributeError(f"module 'pvboot_compat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
