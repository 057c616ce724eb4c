"""Array types, and scratch memory that is reused from batch to batch."""

import math
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")

CACHE_LINE = 64


def pair_count(n_objects: int) -> int:
    """Returns the number of pairs of objects: the length of their condensed distances."""
    return n_objects * (n_objects - 1) // 2


def object_count(n_pairs: int) -> int:
    """Returns the number of objects that have so many pairs."""
    return (1 + math.isqrt(1 + 8 * n_pairs)) // 2


def condensed_rows(condensed: Array) -> list[Array]:
    """Returns, for each object but the last, a view of its pairs with the later objects."""
    lengths = np.arange(object_count(len(condensed)) - 1, 1, -1)
    return np.split(condensed, np.cumsum(lengths))


def row_totals(values: Array) -> Array:
    """Returns each row's sum without the missing values. nansum is much slower, so it runs only if there are some."""
    totals = values.sum(axis=1)
    return np.nansum(values, axis=1) if np.isnan(totals).any() else totals


class Workspace:
    """One worker's scratch arrays. A fresh large array costs more in page faults than it does to fill."""

    def __init__(self) -> None:
        self._buffers: dict[str, Array] = {}
        self._kept: dict[Hashable, object] = {}

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """Returns what `make` gave when `key` was first asked for. A workspace serves one table only."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(T, self._kept[key])  # each key has its own type

    def empty(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Array:
        """Returns an uninitialised array on a cache-line boundary, valid until `name` is asked for again."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        buffer = self._buffers.get(name)
        if buffer is None or buffer.size < size:
            block = np.empty(size + CACHE_LINE, np.uint8)
            buffer = self._buffers[name] = block[-block.ctypes.data % CACHE_LINE :]
        return np.ndarray(shape, dtype, buffer)
