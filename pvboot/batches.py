"""Batches of replicates, in the compact forms that resamplers hand to distances.

Compact arrays are laid out `[group, item, lane]`: replicate `k` is lane `k % width` of group `k // width`.
With the lanes innermost, one machine instruction works on a whole group. The last group is filled up with
replicates that nobody reads.
"""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import DTypeLike

from pvboot.base.arrays import Array, Workspace, pair_count, row_totals
from pvboot.data.pattern import Pattern
from pvboot.data.table import Table
from pvboot.errors import PluginError

__all__ = ["Batch", "CellBatch", "LazyBatch", "Pattern", "Request", "WeightBatch"]

WIDTHS = (1, 2, 4, 8, 16)
EXACT_IN_FLOAT32 = 2**24
"""Whole numbers below this lose nothing as float32."""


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
    stream: object = None
    """The state of a sequential generator, for a resampler that advances one."""

    def __post_init__(self) -> None:
        if self.width not in WIDTHS:
            raise PluginError(f"a request's width must be one of {WIDTHS}, not {self.width}")

    @property
    def groups(self) -> int:
        """How many groups of `width` lanes hold the replicates."""
        return -(-self.size // self.width)

    @property
    def key(self) -> Array:
        """256 random bits that depend on the seed and the scale alone."""
        return _key(self.seed, self.scale_index)

    def rng(self, k: int) -> np.random.Generator:
        """The generator of this batch's replicate `k`, whatever batch that replicate falls in."""
        entropy = np.random.SeedSequence(self.seed, spawn_key=(self.scale_index, self.start + k))
        return np.random.default_rng(entropy)

    def lanes(self, name: str, items: int, dtype: DTypeLike = np.float64) -> Array:
        """A scratch array `[group, item, lane]`, valid until `name` is asked for again."""
        return self.workspace.empty(name, (self.groups, items, self.width), dtype)


@lru_cache(maxsize=64)
def _key(seed: int, scale_index: int) -> Array:
    return np.random.SeedSequence(seed, spawn_key=(scale_index,)).generate_state(4, np.uint64)


class _Lender:
    """Memory that is lent again only once nobody holds the last loan, or any view of it."""

    def __init__(self) -> None:
        self._memory = Workspace()
        self._loan: weakref.ref[Array] | None = None

    def empty(self, shape: tuple[int, int]) -> Array:
        if self._loan is not None and self._loan() is not None:
            self._memory = Workspace()
        # Views refer to the first array that is not itself a view of one. The memoryview makes that the loan.
        loan = np.asarray(self._memory.empty("loan", shape).data)
        self._loan = weakref.ref(loan)
        return loan


@dataclass
class Batch(ABC):
    """Some replicates of one scale. Any batch can give each replicate as a plain array."""

    request: Request

    def __len__(self) -> int:
        return self.request.size

    @property
    @abstractmethod
    def n_objects(self) -> int:
        """The number of objects in each replicate."""

    @abstractmethod
    def drawn(self, k: int) -> Array:
        """Replicate `k` before the transform, objects × features."""

    def replicate(self, k: int) -> Array:
        """Replicate `k` as a distance sees it."""
        values = np.asarray(self.drawn(k), float)
        if values.ndim != 2 or len(values) != self.n_objects:
            raise PluginError(f"the resampler gave a replicate of shape {values.shape} for {self.n_objects} objects")
        if not self.request.relative:
            return values
        with np.errstate(invalid="ignore", divide="ignore"):
            return values / self.divisors(k, values)[:, None]

    def divisors(self, k: int, values: Array) -> Array:
        """What makes the drawn `values` of replicate `k` relative: a total for each object."""
        return row_totals(values)

    def lane_of(self, array: Array, k: int) -> Array:
        """Replicate `k`'s items in an array `[group, item, lane]`."""
        return array[k // self.request.width, :, k % self.request.width]

    def blank_distances(self, *, whole_groups: bool = False) -> Array:
        """Room for `[replicate, pair]`, which is the caller's for as long as it is held, and is then used again.

        With `whole_groups` it has rows for the replicates that fill up the last group.
        """
        request = self.request
        rows = request.groups * request.width if whole_groups else request.size
        lender: _Lender = request.workspace.keep(_Lender, _Lender)
        return lender.empty((rows, pair_count(self.n_objects)))

    def _in_lanes(self, name: str, array: Array, items: int, dtype: DTypeLike = np.float64) -> Array:
        """The array as kernels need it, for they check nothing."""
        shape = self.request.groups, items, self.request.width
        if np.shape(array) != shape:
            raise PluginError(
                f"the resampler gave a {type(self).__name__} {name} of shape {np.shape(array)}; "
                f"expected [group, item, lane] of shape {shape}"
            )
        return np.ascontiguousarray(array, dtype)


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
    """New counts in the cells of one pattern: `counts[group, cell, lane]`, as float32 or float64.

    They may be fractional, but not missing. Whole counts are measured fastest as float32.
    """

    pattern: Pattern
    counts: Array
    totals: Array | None = None
    """`[group, object, lane]`, where an object has tokens outside the pattern."""

    def __post_init__(self) -> None:
        dtype = np.float32 if np.asarray(self.counts).dtype == np.float32 else np.float64
        self.counts = self._in_lanes("counts", self.counts, len(self.pattern), dtype)
        if self.totals is not None:
            self.totals = self._in_lanes("totals", self.totals, self.n_objects)

    def divisors(self, k: int, values: Array) -> Array:
        return values.sum(axis=1) if self.totals is None else self.lane_of(self.totals, k)

    @property
    def n_objects(self) -> int:
        return self.pattern.shape[0]

    def drawn(self, k: int) -> Array:
        return self.pattern.densify(self.lane_of(self.counts, k))


@dataclass
class WeightBatch(Batch):
    """The table itself, with each feature taken `weights[group, feature, lane]` times, a whole number."""

    table: Table
    weights: Array

    def __post_init__(self) -> None:
        self.weights = self._in_lanes("weights", self.weights, self.table.shape[1])

    def times_drawn(self, k: int) -> Array:
        """How often replicate `k` takes each feature, as integers."""
        weights = self.lane_of(self.weights, k)
        is_count = np.isfinite(weights) & (np.floor(abs(weights)) == weights)
        if not is_count.all():
            raise PluginError(
                f"the resampler gave a feature the weight {weights[is_count.argmin()]:g}; "
                "the weights of a WeightBatch must be whole numbers from 0 up"
            )
        return weights.astype(np.intp)

    @property
    def n_objects(self) -> int:
        return self.table.shape[0]

    def drawn(self, k: int) -> Array:
        return np.repeat(self.table.dense, self.times_drawn(k), axis=1)
