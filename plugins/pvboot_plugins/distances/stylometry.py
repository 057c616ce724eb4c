"""Burrows's Delta and Cosine Delta: distances on z-scores that each replicate takes afresh."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.batches import Batch, WeightBatch
from pvboot.compiled.simd import lane_tag
from pvboot.data.table import Table
from pvboot.folding import layouts
from pvboot.folding.distance import LaidOutDistance
from pvboot_plugins.distances import products
from pvboot_plugins.distances.correlation import Uncentered
from pvboot_plugins.distances.kernels import scores
from pvboot_plugins.distances.metrics import MeanAbsolute


def z_scores(values: Array) -> Array:
    """By each feature's sample standard deviation over the objects; 0 for a constant feature."""
    out = np.empty(values.shape)
    scores.dense_scores(np.ascontiguousarray(values, float), out)
    return out


class _OnScores(LaidOutDistance[tuple[Table, MeanAbsolute | Uncentered]]):
    inner: MeanAbsolute | Uncentered

    def prepare(self, table: Table) -> tuple[Table, MeanAbsolute | Uncentered]:
        """The table's scores, and the inner distance bound to them."""
        scored = Table(z_scores(table.dense))
        return scored, self.inner.bind(scored)

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        return self.inner.fill(z_scores(values), out, workspace)

    @abstractmethod
    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        """From transformed cells, and each feature's mean and inverse standard deviation."""

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        request = batch.request
        cells = layouts.as_cells(batch, even_if_dense=isinstance(self.inner, Uncentered))
        if cells:
            values, pattern = cells.transformed(), cells.pattern
            means, inverses = (request.lanes(name, pattern.shape[1]) for name in ("means", "inverses"))
            scores.sparse_scales(pattern.features, pattern.shape[0], values, lane_tag(request.width), means, inverses)
            empty = cells.empty_replicates()
            plain = replace(cells, request=replace(request, relative=False), values=values)
            self.fill_cells(batch, plain, means, inverses, out)
            out[empty] = np.nan
            return True
        if isinstance(batch, WeightBatch) and not request.relative:  # drawing features leaves their scores alone
            table, inner = self.prepared(batch)
            return inner.fill_batch(replace(batch, table=table), out)
        return False


class Delta(_OnScores):
    """Burrows's Delta: the mean |Δz|."""

    inner: MeanAbsolute = MeanAbsolute()

    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        weights = inverses if cells.weights is None else inverses * cells.weights
        replace(cells, weights=weights).fold(self.inner.formula(batch.request.workspace), cells.values, False, out)


class CosineDelta(_OnScores):
    """1 − the cosine of the z-scores."""

    inner = Uncentered()

    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        weights = inverses * inverses * (1 if cells.weights is None else cells.weights)
        pulls = replace(cells, weights=weights * means).moments.sums
        weighted, unsure = replace(cells, weights=weights), np.empty(len(out))
        crossed, squares, lanes = products.of_cells(weighted), weighted.moments.squares, lane_tag(batch.request.width)
        scores.cosine_about_means(crossed, squares, pulls, weights, means, lanes, out, unsure)
        self.measure_again(batch, np.isnan(unsure), out)
