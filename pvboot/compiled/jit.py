"""The one place that holds the numba defaults."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import ParamSpec, TypeVar

import numba
from numba.core import event

from pvboot.compiled.cache import KernelCache

P = ParamSpec("P")
R = TypeVar("R")

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[..., R]:
    """Returns the function compiled on first use. It releases the GIL, and is kept on disk where possible."""
    compiled = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = KernelCache(function)
    return compiled


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Returns a function that only kernels can call. It must allocate nothing, as it has no reference counts."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **OPTIONS)(function)


@contextmanager
def on_first_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if any kernel has to be compiled inside the block."""

    class Listener(event.Listener):
        announced = False

        def on_start(self, _: event.Event) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
