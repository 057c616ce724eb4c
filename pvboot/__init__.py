"""AU and BP support for the clades of a hierarchical clustering, by multiscale bootstrap."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pvboot.errors import InputError, PluginError, PvbootError, PvbootWarning
from pvboot.hookspecs import hookimpl

if TYPE_CHECKING:
    from pvboot.api import bootstrap
    from pvboot.counting.fasta import count_fasta
    from pvboot.counting.text import count_text
    from pvboot.permutation import permutation_test
    from pvboot.reading import read_table
    from pvboot.result import Result
    from pvboot.storage import load
    from pvboot.table import Table
    from pvboot.variance import variance_test

__all__ = [
    "InputError",
    "PluginError",
    "PvbootError",
    "PvbootWarning",
    "Result",
    "Table",
    "bootstrap",
    "count_fasta",
    "count_text",
    "hookimpl",
    "load",
    "permutation_test",
    "read_table",
    "variance_test",
]

# Loaded on first use, so that `pvboot --help` imports no numerical library.
_MODULE_OF = {
    "Result": "result",
    "Table": "table",
    "bootstrap": "api",
    "count_fasta": "counting.fasta",
    "count_text": "counting.text",
    "load": "storage",
    "permutation_test": "permutation",
    "read_table": "reading",
    "variance_test": "variance",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pvboot")
    if name in _MODULE_OF:
        return getattr(import_module(f"pvboot.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module 'pvboot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
