"""Distances between compositions."""

from dataclasses import replace
from typing import Self

import numpy as np

from pvboot.base.arrays import Array, Workspace, row_totals
from pvboot.batches import Batch, CellBatch, WeightBatch
from pvboot.compiled.simd import any_lane, log
from pvboot.data.table import Table
from pvboot.errors import InputError
from pvboot.folding import layouts
from pvboot.metrics import Vec, where
from pvboot_plugins.distances.metrics import RootOfSquares


class _OnShares(RootOfSquares):
    """Takes each object as shares that sum to 1, whatever the transform; with `rooted`, their square roots."""

    rooted = False

    def bind(self, table: Table) -> Self:
        """Shares change with every replicate, so there is nothing to prepare."""
        return self

    def observe(self, batch: Batch) -> Array:
        if isinstance(batch, WeightBatch) and batch.table.first_negative:
            raise InputError(f"this distance compares shares, but {batch.table.first_negative}")
        return super().observe(batch)

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = np.divide(values, row_totals(values)[:, None], out=workspace.empty("shares", values.shape))
            return super().fill(np.sqrt(shares, out=shares) if self.rooted else shares, out, workspace)

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        batch = replace(batch, request=replace(batch.request, relative=True))
        cells = layouts.as_cells(replace(batch, totals=None) if isinstance(batch, CellBatch) else batch)
        if cells is None:
            return False
        shares = cells.transformed()
        if self.rooted:
            np.sqrt(shares, out=shares)
        cells.fold(self.formula(batch.request.workspace), shares, False, out)
        return True


class Hellinger(_OnShares):
    """Euclidean, on the square roots of the shares."""

    rooted = True


class JensenShannon(_OnShares):
    """The root of the Jensen–Shannon divergence, in nats."""

    def term(self, x: Vec, y: Vec) -> Vec:
        one_sided = (x + y) * (np.log(2.0) / 2)
        if not any_lane(x * y != 0.0):  # the usual case in sparse tables
            return one_sided
        inverse = 2.0 / (x + y)
        both = x * log(x * inverse) + y * log(y * inverse)
        # For nearly equal values the logarithms cancel, so their series takes over.
        gap = (x - y) * inverse * 0.5
        square = gap * gap
        series = (x - y) * gap * 0.5 * (1.0 + square * (1 / 6 + square * (1 / 15 + square * (1 / 28))))
        return where(x * y != 0.0, 0.5 * where(square < 1e-3, series, both), one_sided)
