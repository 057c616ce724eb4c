"""Batches of replicates, in the compact forms that resamplers hand to distances.

Compact arrays are laid out `[group, item, lane]`: replicate `k` is lane `k % width` of group `k // width`.
With the lanes innermost, one machine instruction works on a whole group. The last group is filled up with
replicates that nobody reads.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from pvboot.base.arrays import Array, Workspace, row_totals
from pvboot.data.pattern import Pattern
from pvboot.data.table import Table


@dataclass(frozen=True)
class Request:
    """The replicates that a resampler is asked for: numbers `start` to `start + size - 1` of one scale."""

    seed: int = 0
    scale_index: int = 0
    scale: float = 1.0
    start: int = 0
    size: int = 1
    width: int = 1
    relative: bool = False
    """Whether distances are taken on relative frequencies. The batch does the dividing."""
    workspace: Workspace = field(default_factory=Workspace)
    stream: Any = None
    """The state of a sequential generator, for a resampler that advances one."""

    @property
    def groups(self) -> int:
        return -(-self.size // self.width)

    @property
    def key(self) -> Array:
        """256 random bits that depend on the seed and the scale alone."""
        return _key(self.seed, self.scale_index)

    def rng(self, k: int) -> np.random.Generator:
        """The generator of this batch's replicate `k`, whatever batch that replicate falls in."""
        entropy = np.random.SeedSequence(self.seed, spawn_key=(self.scale_index, self.start + k))
        return np.random.default_rng(entropy)

    def lanes(self, name: str, items: int, dtype: Any = np.float64) -> Array:
        """A scratch array `[group, item, lane]`."""
        return self.workspace.empty(name, (self.groups, items, self.width), dtype)


@lru_cache(maxsize=64)
def _key(seed: int, scale_index: int) -> Array:
    return np.random.SeedSequence(seed, spawn_key=(scale_index,)).generate_state(4, np.uint64)


@dataclass
class Batch(ABC):
    """Some replicates of one scale. Any batch can give each replicate as a plain array."""

    request: Request

    def __len__(self) -> int:
        return self.request.size

    @property
    @abstractmethod
    def n_objects(self) -> int: ...

    @abstractmethod
    def drawn(self, k: int) -> Array:
        """Replicate `k` before the transform, objects × features."""

    def replicate(self, k: int) -> Array:
        """Replicate `k` as a distance sees it."""
        values = self.drawn(k)
        if not self.request.relative:
            return values
        with np.errstate(invalid="ignore", divide="ignore"):
            return values / self.divisors(k, values)[:, None]

    def divisors(self, k: int, values: Array) -> Array:
        return row_totals(values)

    def lane_of(self, array: Array, k: int) -> Array:
        return array[k // self.request.width, :, k % self.request.width]


@dataclass
class LazyBatch(Batch):
    """Replicates that are made one at a time, when asked for."""

    table: Table
    make: Callable[[int], Array]

    @property
    def n_objects(self) -> int:
        return self.table.shape[0]

    def drawn(self, k: int) -> Array:
        return self.make(k)


@dataclass
class CellBatch(Batch):
    """New counts in the cells of one pattern: `counts[group, cell, lane]`, as float32 or float64."""

    pattern: Pattern
    counts: Array
    totals: Array | None = None
    """`[group, object, lane]`, where an object has tokens outside the pattern."""

    def divisors(self, k: int, values: Array) -> Array:
        return values.sum(axis=1) if self.totals is None else self.lane_of(self.totals, k)

    @property
    def n_objects(self) -> int:
        return self.pattern.shape[0]

    def drawn(self, k: int) -> Array:
        return self.pattern.densify(self.lane_of(self.counts, k))


@dataclass
class WeightBatch(Batch):
    """The table itself, with each feature taken `weights[group, feature, lane]` times."""

    table: Table
    weights: Array

    @property
    def n_objects(self) -> int:
        return self.table.shape[0]

    def drawn(self, k: int) -> Array:
        return np.repeat(self.table.dense, self.lane_of(self.weights, k).astype(np.intp), axis=1)
