"""The one place that holds the numba defaults."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, release the GIL, and keep the machine code on disk where possible."""
    try:
        return numba.njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """A function that only kernels call and that allocates nothing: it needs no reference counts."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **OPTIONS)(function)


@contextmanager
def on_first_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if any kernel has to be compiled inside the block."""

    class Listener(event.Listener):
        announced = False

        def on_start(self, _: Any) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
