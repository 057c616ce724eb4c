"""Burrows's Delta and Cosine Delta: distances on z-scores that each replicate takes afresh."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.batches import Batch, WeightBatch
from pvboot.compiled.simd import lane_tag
from pvboot.data.table import Table
from pvboot_plugins.distances import layouts, metrics
from pvboot_plugins.distances.correlation import Uncentered
from pvboot_plugins.distances.folded import Folded, LaidOutDistance
from pvboot_plugins.distances.kernels import scores


def z_scores(values: Array) -> Array:
    """By each feature's sample standard deviation over the objects; 0 for a constant feature."""
    out = np.empty(values.shape)
    scores.dense_scores(np.ascontiguousarray(values, float), out)
    return out


class _OnScores(LaidOutDistance):
    inner: LaidOutDistance

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        return self.inner.fill(z_scores(values), out, workspace)

    @abstractmethod
    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        """From transformed cells, and each feature's mean and inverse standard deviation."""

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        request = batch.request
        if cells := layouts.as_cells(batch, even_if_dense=isinstance(self.inner, Uncentered)):
            values, pattern = cells.transformed(), cells.pattern
            means, inverses = (request.lanes(name, pattern.shape[1]) for name in ("means", "inverses"))
            scores.sparse_scales(pattern.features, pattern.shape[0], values, lane_tag(request.width), means, inverses)
            empty = cells.empty_replicates()
            plain = replace(cells, request=replace(request, relative=False), values=values, whole=False)
            self.fill_cells(batch, plain, means, inverses, out)
            out[empty] = np.nan
            return True
        if isinstance(batch, WeightBatch) and not request.relative:  # drawing features leaves their scores alone
            table = request.workspace.keep("scores", lambda: Table(z_scores(batch.table.dense)))
            return self.inner.fill_batch(replace(batch, table=table), out)
        return False


class Delta(_OnScores):
    """Burrows's Delta: the mean |Δz|."""

    inner = Folded(metrics.MeanAbsolute(), "")

    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        weights = inverses if cells.weights is None else inverses * cells.weights
        replace(cells, weights=weights).fold(metrics.MeanAbsolute(), False, out, cells.values)


class CosineDelta(_OnScores):
    """1 − the cosine of the z-scores."""

    inner = Uncentered()

    def fill_cells(self, batch: Batch, cells: layouts.Cells, means: Array, inverses: Array, out: Array) -> None:
        weights = inverses * inverses * (1 if cells.weights is None else cells.weights)
        pulls = replace(cells, weights=weights * means).moments[0].copy()
        weighted, unsure = replace(cells, weights=weights), np.empty(len(out))
        products, squares, lanes = weighted.products(), weighted.moments[1], lane_tag(batch.request.width)
        scores.cosine_about_means(products, squares, pulls, weights, means, lanes, out, unsure)
        self.measure_again(batch, unsure, out)
