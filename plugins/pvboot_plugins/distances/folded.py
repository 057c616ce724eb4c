"""The distances of R's dist: a metric's terms, folded in whichever layout suits the batch."""

import math
from abc import abstractmethod
from typing import Self

import numpy as np

from pvboot.base.arrays import Array, Workspace, pair_count
from pvboot.batches import Batch, CellBatch, WeightBatch
from pvboot.compiled.simd import lane_tag
from pvboot.contracts import Distance
from pvboot.errors import InputError
from pvboot_plugins.distances import layouts, metrics
from pvboot_plugins.distances.kernels import gram, terms

MOST_DENSE_CELLS = 1 << 24
SMALLEST_POWER = 1e-305


class LaidOutDistance(Distance):
    """A distance with a fast route for compact batches and a general one for single replicates."""

    releases_gil = True

    @abstractmethod
    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        """The distances of one dense replicate, written to `out`."""

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        """Write the whole batch's distances to `out`, or return False to have them taken one by one."""
        return False

    def measure_again(self, batch: Batch, unsure: Array, out: Array) -> None:
        """Take the general route for the replicates that a kernel marked with NaN."""
        for k in np.flatnonzero(np.isnan(unsure[: len(batch)])).tolist():
            self.fill(batch.replicate(k), out[k], batch.request.workspace)

    def __call__(self, values: Array) -> Array:
        return self.fill(np.asarray(values, float), np.empty(pair_count(len(values))), Workspace())

    def observe(self, batch: Batch) -> Array:
        if isinstance(batch, WeightBatch) and math.prod(batch.table.shape) > MOST_DENSE_CELLS:
            return self.measure(batch)[0]
        return super().observe(batch)

    def measure(self, batch: Batch) -> Array:
        out = layouts.blank_distances(batch)
        if not self.fill_batch(batch, out):
            for k in range(len(batch)):
                self.fill(batch.replicate(k), out[k], batch.request.workspace)
        return out[: len(batch)]


class Folded(LaidOutDistance):
    """Missing terms are left out and the sum is scaled up for them, as in R.

    `always_counts` is for a metric that needs `used` even where no value is missing.
    """

    def __init__(self, metric: metrics.Metric, summary: str, *, always_counts: bool = False) -> None:
        self.metric, self.__doc__, self.always_counts = metric, summary, always_counts

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        gaps = self.always_counts or bool(np.isnan(values.sum()))
        return layouts.fold_dense(self.metric, values, gaps, out, workspace)

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        request = batch.request
        if cells := layouts.as_cells(batch):
            cells.fold(self.metric, self.always_counts, out)
            return True
        if isinstance(batch, WeightBatch) and layouts.suits_weights(batch) and not request.relative:
            rows = request.workspace.keep("rows", lambda: layouts.padded_rows(batch.table.dense))
            gaps = self.always_counts or batch.table.has_missing
            totals = layouts.weighted_totals(self.metric, batch, rows, layouts.all_pairs(batch), gaps, "totals")
            terms.finish_weighted(self.metric, totals, layouts.drawn_features(batch), lane_tag(request.width), out)
            return True
        return False


class Euclidean(Folded):
    def __init__(self) -> None:
        super().__init__(metrics.Euclidean(), "√Σ(x − y)².")

    def at_equal_lengths(self, distances: Array, noise: Array) -> Array:
        """Each object's noise adds to its squared distances; give all the mean noise instead."""
        squares, excess, start = distances * distances, noise - noise.mean(), 0
        for i in range(len(noise) - 1):
            squares[start : (start := start + len(noise) - 1 - i)] -= excess[i] + excess[i + 1 :]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        cells = layouts.as_cells(batch, even_if_dense=True)
        if cells is None and isinstance(batch, CellBatch) and batch.counts.dtype == np.float32:
            for k in range(len(batch)):
                _euclidean_by_blas(batch, k, out[k])
            return True
        if not (cells and cells.whole):
            return super().fill_batch(batch, out)
        lanes = lane_tag(batch.request.width)
        gram.euclidean_from_products(cells.products(), cells.moments[1], cells.divisors, lanes, out)
        return True


def _euclidean_by_blas(batch: CellBatch, k: int, out: Array) -> None:
    """For many objects. Products of counts are exact, so the order in which BLAS sums them cannot matter."""
    counts = batch.drawn(k)
    squares, n = np.einsum("ij,ij->i", counts, counts), len(counts)
    divisors = np.array(batch.divisors(k, counts)) if batch.request.relative else np.ones(n)
    counts = counts.astype(np.float32) if squares.max() < layouts.EXACT_IN_FLOAT32 else counts
    for first, block in layouts.gram_blocks(counts, batch.request.workspace):
        gram.euclidean_from_block(block, first, squares, divisors, out)


class Minkowski(Folded):
    """(Σ|x − y|^p)^(1/p)."""

    def __init__(self, power: float = 2.0) -> None:
        if not power > 0:
            raise InputError(f"the power must be above 0, not {power}")
        metric = metrics.Maximum() if power == math.inf else metrics.Minkowski(float(power))
        super().__init__(metric, "(Σ|x − y|^p)^(1/p). p is 2; write minkowski:3 for another.")

    def measure(self, batch: Batch) -> Array:
        return Euclidean().measure(batch) if self.metric.exponent == 2 else super().measure(batch)

    def observe(self, batch: Batch) -> Array:
        distances, power = super().observe(batch).copy(), self.metric.exponent
        if distances.min() < SMALLEST_POWER ** (1 / power):
            gaps = Folded(metrics.Maximum(), "").observe(batch)
            if ((gaps > 0) & (gaps < SMALLEST_POWER ** (1 / power))).any():
                raise InputError(f"some differences vanish at the power {power:g}. Rescale them, or use maximum")
        return distances

    def with_option(self, option: str) -> Self:
        try:
            power = float(option)
        except ValueError:
            raise InputError(f"the power must be a number, not {option!r}") from None
        return type(self)(power)


class Binary(Folded):
    """Two objects with no non-zero feature are 0 apart, but with no shared observed feature, undefined."""

    def __init__(self) -> None:
        summary = "Of the features that either object has, the share that only one has."
        super().__init__(metrics.Binary(), summary, always_counts=True)
        self._witness = Folded(metrics.Manhattan(), "")

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        super().fill(values, out, workspace)
        if np.isnan(values.sum()):
            out += 0 * self._witness(values)
        return out

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        if not super().fill_batch(batch, out):
            return False
        if isinstance(batch, WeightBatch) and batch.table.has_missing:
            witness = batch.request.workspace.empty("witness", out.shape)
            self._witness.fill_batch(batch, witness)
            out += 0 * witness
        return True
