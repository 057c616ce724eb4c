"""Picks the layout in which a batch is cheapest to measure, and runs the term kernels on it.

The choice depends on the table alone, never on the batch size, so it cannot change a result.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pvboot.base.arrays import Array, Workspace, pair_count
from pvboot.batches import Batch, CellBatch, Request, WeightBatch
from pvboot.compiled.simd import WIDTH, lane_tag
from pvboot.data.pattern import Pattern
from pvboot_plugins.distances.kernels import gram, products, terms
from pvboot_plugins.distances.metrics import Metric

MOST_OBJECTS_IN_LANES = 1000  # beyond this, a group's distances are far from any cache
GRAM_ROWS = 192
SPARSE_BELOW = 0.12
EXACT_IN_FLOAT32 = 2**24


def blank_distances(batch: Batch) -> Array:
    """Room for `[replicate, pair]`, with the rows that fill up the last group."""
    request = batch.request
    return request.workspace.empty("distances", (request.groups * request.width, pair_count(batch.n_objects)))


def drawn_features(batch: WeightBatch) -> float:
    return float(batch.weights[0, :, 0].sum())


@dataclass
class Cells:
    """A batch as sparse `values[group, cell, lane]` (one group if all are alike) with optional weights."""

    request: Request
    pattern: Pattern
    values: Array
    weights: Array | None
    n_features: float
    whole: bool
    """Whether the values are counts whose products are exact in doubles."""
    totals: Array | None = None

    @cached_property
    def moments(self) -> Array:
        request, pattern = self.request, self.pattern
        out = request.workspace.empty("moments", (2, request.groups, pattern.shape[0], request.width))
        gram.moments(pattern.starts, pattern.features, self.values, self.weights, lane_tag(request.width), out)
        return out

    @property
    def divisors(self) -> Array:
        if not self.request.relative:
            return np.ones((self.request.groups, self.pattern.shape[0], self.request.width))
        return self.moments[0] if self.totals is None else self.totals

    def empty_replicates(self) -> Array:
        """Those in which some object has no relative frequencies."""
        return np.flatnonzero((self.divisors == 0).any(axis=1))

    def products(self) -> Array:
        """Each pair's weighted product, `[group, pair, lane]`."""
        request, pattern, n = self.request, self.pattern, self.pattern.shape[0]
        # No product exceeds the largest sum of squares, so below 2^24 float32 is exact.
        narrow = self.whole and self.moments[1].max() < EXACT_IN_FLOAT32
        out = request.lanes("products", pair_count(n), np.float32 if narrow else np.float64)
        shape = (2, n + products.TILE, products.BLOCK + 1, request.width)
        blocks, lanes = request.workspace.empty("blocks", shape, out.dtype), lane_tag(request.width)
        products.sparse_products(pattern.shared_features, self.values, self.weights, lanes, blocks, out)
        return out

    def transformed(self) -> Array:
        """The values as a distance sees them, in doubles, one group a group."""
        out = self.request.lanes("transformed", len(self.pattern))
        gram.divide_cells(self.pattern.starts, self.values, self.divisors, lane_tag(self.request.width), out)
        return out

    def fold(self, metric: Metric, gaps: bool, out: Array, values: Array | None = None) -> None:
        terms.over_cells(
            metric, self.pattern.starts, self.pattern.features, self.transformed() if values is None else values,
            self.weights, self.n_features, gaps, lane_tag(self.request.width), out,
        )  # fmt: skip
        out[self.empty_replicates()] = np.nan


def as_cells(batch: Batch, *, even_if_dense: bool = False) -> Cells | None:
    """The batch as cells, unless another layout is faster or a value is missing."""
    request, few = batch.request, batch.n_objects <= MOST_OBJECTS_IN_LANES
    if isinstance(batch, CellBatch):
        if batch.pattern.density < SPARSE_BELOW or (few and (even_if_dense or batch.n_objects < 2 * WIDTH)):
            whole = batch.counts.dtype == np.float32
            return Cells(request, batch.pattern, batch.counts, None, float(batch.pattern.shape[1]), whole, batch.totals)
    elif isinstance(batch, WeightBatch) and not batch.table.has_missing:
        table = batch.table
        if table.density < SPARSE_BELOW or (few and request.relative):
            whole = table.holds_counts and table.totals.max() < 2**20

            def spread() -> Array:
                out = request.workspace.empty("spread", (1, table.csr.nnz, request.width), "f4" if whole else "f8")
                out[:] = table.csr.data[:, None]
                return out

            values = request.workspace.keep("spread", spread)
            return Cells(request, table.pattern, values, batch.weights, drawn_features(batch), whole)
    return None


def suits_weights(batch: WeightBatch) -> bool:
    return batch.n_objects <= MOST_OBJECTS_IN_LANES


def padded_rows(values: Array) -> Array:
    """The rows as `over_weights` reads them."""
    rows = Workspace().empty("rows", (len(values), -(-values.shape[1] // WIDTH) * WIDTH))
    rows[:, : values.shape[1]], rows[:, values.shape[1] :] = values, 0
    return rows


def padded_pairs(left: Array, right: Array) -> Array:
    return np.pad(np.column_stack([left, right]), ((0, -len(left) % terms.PAIRS), (0, 0))).astype(np.int64)


def weighted_totals(metric: Metric, batch: WeightBatch, rows: Array, pairs: Array, gaps: bool, name: str) -> Array:
    request = batch.request
    totals = request.workspace.empty(name, (1 + gaps, request.groups, len(pairs), request.width))
    terms.over_weights(metric, rows, pairs, batch.weights, gaps, lane_tag(request.width), totals)
    return totals


def all_pairs(batch: Batch) -> Array:
    pairs: Array = batch.request.workspace.keep("pairs", lambda: padded_pairs(*np.triu_indices(batch.n_objects, 1)))
    return pairs


def fold_dense(metric: Metric, values: Array, gaps: bool, out: Array, workspace: Workspace) -> Array:
    panels = workspace.empty("panels", (-(-len(values) // WIDTH), values.shape[1], WIDTH))
    terms.over_objects(metric, np.ascontiguousarray(values, float), gaps, lane_tag(WIDTH), panels, out)
    return out


def gram_blocks(values: Array, workspace: Workspace) -> Iterator[tuple[int, Array]]:
    """The rows' products on and above the diagonal, a few rows at a time, each block with its first row."""
    for first in range(0, len(values) - 1, GRAM_ROWS):
        rows = values[first : first + GRAM_ROWS]
        block = workspace.empty("gram", (len(rows), len(values) - first), values.dtype)
        yield first, np.matmul(rows, values[first:].T, out=block)
