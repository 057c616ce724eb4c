"""Picks the layout in which a batch is cheapest to measure, and runs the term kernels on it.

Layouts round differently. So the choice depends on the table alone, never on the batch size or the processor.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.batches import WIDTHS, Batch, CellBatch, Request, WeightBatch
from pvboot.compiled.simd import WIDTH, lane_tag
from pvboot.data.pattern import Pattern
from pvboot.folding import sums, terms
from pvboot.folding.formula import Formula

MOST_OBJECTS_IN_LANES = 1000  # beyond this, a group's distances are far from any cache
FEW_OBJECTS = 32  # below this, making each replicate dense costs more than it saves
SPARSE_BELOW = 0.12
NARROW_TOTAL = 2**20  # counts that add up to less fit float32, and leave room for their weighted squares

T = TypeVar("T")


def derived(workspace: Workspace, name: object, sources: tuple[object, ...], make: Callable[[], T]) -> T:
    """What `make` gives, kept in the workspace for as long as it is asked for from the very same sources."""
    latest: list[tuple[tuple[object, ...], T]] = workspace.keep(("derived", name), list)
    if not latest or any(old is not new for old, new in zip(latest[0][0], sources, strict=True)):
        latest[:] = [(sources, make())]
    _, value = latest[0]
    return value


class Moments(NamedTuple):
    """Sums over each object's cells, as `[group, object, lane]`."""

    sums: Array
    squares: Array
    fractions: Array
    """0 if all the cells are whole numbers from 0 up."""


def _moments(request: Request, starts: Array, features: Array, values: Array, weights: Array | None) -> Moments:
    out = np.empty((len(Moments._fields), request.groups, len(starts) - 1, request.width))
    sums.moments(starts, features, values, weights, lane_tag(request.width), out)
    return Moments(*out)


def drawn_features(batch: WeightBatch) -> Array:
    """How many features each replicate drew, as `[group, 1, lane]`. Refuses weights that are not counts."""
    as_one_object = np.array([0, batch.table.shape[1]]), np.arange(batch.table.shape[1], dtype=np.uint32)
    moments = _moments(batch.request, *as_one_object, batch.weights, None)
    for k in np.flatnonzero(moments.fractions.reshape(-1)[: len(batch)]).tolist():
        batch.times_drawn(k)  # raises
    return moments.sums


@dataclass
class Cells:
    """A batch as sparse `values[group, cell, lane]` (one group if all are alike) with optional weights."""

    request: Request
    pattern: Pattern
    values: Array
    weights: Array | None
    n_features: Array
    """`[group, 1, lane]`."""
    totals: Array | None = None
    _known_moments: Moments | None = field(default=None, init=False)

    @property
    def moments(self) -> Moments:
        # Not a cached_property: in Python 3.11 that holds one lock for all instances, so threads would take turns.
        if self._known_moments is None:
            pattern = self.pattern
            self._known_moments = _moments(self.request, pattern.starts, pattern.features, self.values, self.weights)
        return self._known_moments

    @property
    def divisors(self) -> Array:
        if not self.request.relative:
            return np.ones((self.request.groups, self.pattern.shape[0], self.request.width))
        return self.moments.sums if self.totals is None else self.totals

    def empty_replicates(self) -> Array:
        """Those in which some object has no relative frequencies."""
        return np.flatnonzero((self.divisors == 0).any(axis=1))

    def transformed(self) -> Array:
        """The values as a distance sees them, in doubles, one group a group."""
        out = self.request.lanes("transformed", len(self.pattern))
        sums.divide_cells(self.pattern.starts, self.values, self.divisors, lane_tag(self.request.width), out)
        return out

    def fold(self, formula: Formula, values: Array, gaps: bool, out: Array) -> None:
        """Write the distances between transformed `values` to `out[replicate, pair]`."""
        pattern, lanes = self.pattern, lane_tag(self.request.width)
        terms.over_cells(
            formula, pattern.starts, pattern.features, values, self.weights, self.n_features, gaps, lanes, out
        )
        out[self.empty_replicates()] = np.nan


def suits_lanes(n_objects: int) -> bool:
    return n_objects <= MOST_OBJECTS_IN_LANES


def own_cells(batch: CellBatch) -> Cells:
    request = batch.request
    n_features = np.full((request.groups, 1, request.width), float(batch.pattern.shape[1]))
    return Cells(request, batch.pattern, batch.counts, None, n_features, batch.totals)


def as_cells(batch: Batch, *, even_if_dense: bool = False) -> Cells | None:
    """The batch as cells, unless another layout is faster or a value is missing."""
    request, in_lanes = batch.request, suits_lanes(batch.n_objects)
    if isinstance(batch, CellBatch):
        if batch.pattern.density < SPARSE_BELOW or (in_lanes and (even_if_dense or batch.n_objects < FEW_OBJECTS)):
            return own_cells(batch)
    elif isinstance(batch, WeightBatch) and not batch.table.has_missing:
        table = batch.table
        if table.density < SPARSE_BELOW or (in_lanes and request.relative):
            values = derived(request.workspace, ("spread", request.width), (table,), lambda: _in_every_lane(batch))
            return Cells(request, table.pattern, values, batch.weights, drawn_features(batch))
    return None


def _in_every_lane(batch: WeightBatch) -> Array:
    table = batch.table
    narrow = table.holds_counts and table.totals.max() < NARROW_TOTAL
    out = Workspace().empty("cells", (1, table.csr.nnz, batch.request.width), np.float32 if narrow else np.float64)
    out[:] = table.csr.data[:, None]
    return out


def padded_rows(values: Array) -> Array:
    """The rows as `over_weights` reads them."""
    n, p = values.shape
    rows = Workspace().empty("rows", (n, p + -p % max(WIDTHS)))
    rows[:, :p], rows[:, p:] = values, 0
    return rows


def padded_pairs(left: Array, right: Array) -> Array:
    return np.pad(np.column_stack([left, right]), ((0, -len(left) % terms.PAIRS), (0, 0))).astype(np.int64)


def all_pairs(n_objects: int) -> Array:
    return padded_pairs(*np.triu_indices(n_objects, 1))


def weighted_totals(formula: Formula, batch: WeightBatch, rows: Array, pairs: Array, gaps: bool, name: str) -> Array:
    """`[layer, group, pair, lane]`: the folded terms and, with `gaps`, the weight of those used."""
    request = batch.request
    totals = request.workspace.empty(name, (2 if gaps else 1, request.groups, len(pairs), request.width))
    terms.over_weights(formula, rows, pairs, batch.weights, gaps, lane_tag(request.width), totals)
    return totals


def fold_dense(formula: Formula, values: Array, gaps: bool, out: Array, workspace: Workspace) -> Array:
    panels = workspace.empty("panels", (-(-len(values) // WIDTH), values.shape[1], WIDTH))
    terms.over_objects(formula, np.ascontiguousarray(values, float), gaps, lane_tag(WIDTH), panels, out)
    return out
