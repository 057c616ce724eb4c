"""Distances between compositions."""

from dataclasses import replace

import numpy as np

from pvboot.base.arrays import Array, Workspace, row_totals
from pvboot.batches import Batch, CellBatch, WeightBatch
from pvboot.errors import InputError
from pvboot_plugins.distances import layouts
from pvboot_plugins.distances.folded import Folded
from pvboot_plugins.distances.metrics import Metric


class OnShares(Folded):
    """Takes each object as shares that sum to 1, whatever the transform; with `rooted`, their square roots."""

    def __init__(self, metric: Metric, summary: str, *, rooted: bool = False) -> None:
        super().__init__(metric, summary)
        self.rooted = rooted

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
        if cells:
            shares = cells.transformed()
            cells.fold(self.metric, False, out, np.sqrt(shares, out=shares) if self.rooted else shares)
        return bool(cells)
