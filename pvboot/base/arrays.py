"""Array types, and scratch memory that is reused from batch to batch."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

CACHE_LINE = 64


def pair_count(n_objects: int) -> int:
    return n_objects * (n_objects - 1) // 2


def object_count(n_pairs: int) -> int:
    return (1 + math.isqrt(1 + 8 * n_pairs)) // 2


def row_totals(values: Array) -> Array:
    """Without the missing values; nansum is much slower, so it runs only where there are some."""
    totals = values.sum(axis=1)
    return np.nansum(values, axis=1) if np.isnan(totals).any() else totals


class Workspace:
    """One worker's scratch arrays. A fresh large array costs more in page faults than it does to fill."""

    def __init__(self) -> None:
        self._buffers: dict[str, Array] = {}
        self._kept: dict[object, Any] = {}

    def keep(self, key: object, make: Callable[[], Any]) -> Any:
        """Something derived from the table, made once. A workspace serves one table only."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def empty(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Array:
        """An uninitialised array on a cache-line boundary, valid until `name` is asked for again."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        buffer = self._buffers.get(name)
        if buffer is None or buffer.size < size:
            block = np.empty(size + CACHE_LINE, np.uint8)
            buffer = self._buffers[name] = block[-block.ctypes.data % CACHE_LINE :]
        return np.ndarray(shape, dtype, buffer)
