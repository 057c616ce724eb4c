"""The errors and warnings that pvboot raises on purpose."""

import os
import warnings
from collections.abc import Iterable


class PvbootError(Exception):
    """A failure whose message tells the user all they need; the command prints it without a traceback."""


class InputError(PvbootError, ValueError):
    """The data, a file or an option cannot be used."""


class PluginError(PvbootError):
    """A plugin could not be chosen, raised an exception, or broke its contract."""


class PvbootWarning(UserWarning):
    """The run went on, but the user should know."""


def warn(message: str) -> None:
    """Issue a PvbootWarning."""
    warnings.warn(message, PvbootWarning, stacklevel=3)


def listing(items: Iterable[object], limit: int = 5, *, quote: bool = True) -> str:
    """Returns the first few items as text, for a message."""
    names = [repr(str(item)) if quote else str(item) for item in items]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def file_problem(action: str, path: str | os.PathLike[str], error: OSError) -> InputError:
    """Returns the error to raise when a file operation fails; `action` is a verb such as "read"."""
    return InputError(f"cannot {action} {os.fspath(path)}: {error.strerror or error}")
