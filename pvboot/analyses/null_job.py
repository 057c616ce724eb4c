"""The work of a permutation test: one clade's members, shuffled and measured."""

from dataclasses import replace
from typing import Any

import numpy as np

from pvboot.base.arrays import Array, Workspace, pair_count
from pvboot.batches import Batch
from pvboot.data.table import Table
from pvboot.engine.job import Job, Tally, Task, add_extras
from pvboot.trees.tree import Tree

PILOT = 96


class CladeJob(Job):
    """Scores how far a clade's distances lie from what the null gives for each pair.

    Each pair's null mean and spread come from a pilot, so chunks of any length weigh alike. As the pilot's
    replicates are not used again, the statistic is a fixed function of the table and the test is exact.
    """

    with_trees = False

    def calibrate(self) -> None:
        self.distances, workspace = self.observed_distances(), Workspace()
        count, sums, squares = np.zeros((3, len(self.distances)))
        for start in range(0, PILOT, self.batch_size):
            batch = self.draw(Task(0, 0, PILOT, seed=self.seed + 1), start, workspace)
            for gaps in self.measure(batch) - self.distances:  # row by row, so that the batch size cannot matter
                known = np.isfinite(gaps)
                gaps[~known] = 0
                count, sums, squares = count + known, sums + gaps, squares + gaps * gaps
        shift = sums / np.maximum(count, 1)
        spread = np.sqrt(np.maximum(squares / np.maximum(count, 1) - shift * shift, 0))
        self._centre = self.distances + shift
        self._weight = 1 / np.where(spread > 1e-7 * (abs(self._centre) + abs(shift)), spread, np.inf)
        self.observed = self.statistics(self.distances[None])[0]

    def statistics(self, distances: Array) -> Array:
        """The mean of z and of z². Structure shows as larger distances, or, where the null or the distance fixes
        their mean, as distances that stray further from it."""
        scores = (distances - self._centre) * self._weight
        return np.column_stack([scores.mean(axis=1), (scores * scores).mean(axis=1)])

    def score(self, batch: Batch, tally: Tally, offset: int) -> None:
        distances = self.measure(batch)
        numbers = batch.request.start + np.arange(len(batch))
        rows = np.column_stack([numbers, np.full(len(batch), np.nan), self.statistics(distances)])
        if self.with_trees:
            for row, tree, own in zip(rows, self.link(distances.copy()), distances, strict=True):
                row[1] = self.own_correlation(tree, own) if np.isfinite(row[2]) else np.nan
        add_extras(tally.extras, {"null": [rows]})


class NullJob(Job):
    """The whole table's job, whose tasks name an edge where others name a scale."""

    _clade: tuple[int, CladeJob] | None = None

    @property
    def extra_bytes(self) -> int:
        return 64 * pair_count(self.table.shape[0])

    def clade(self, edge: int) -> CladeJob:
        if self._clade is None or self._clade[0] != edge:
            tree, source = Tree(self.tree), self.source
            rows = np.sort(tree.leaves(tree.node(edge)))
            table = Table(source.values[rows], [source.labels[row] for row in rows], source.features)
            seed = int(np.random.SeedSequence(self.seed, spawn_key=(edge,)).generate_state(1, np.uint64)[0])
            options: dict[str, Any] = {"relative": self.transform == "relative", "scales": [1.0], "kept": self.kept}
            job = CladeJob(table, self.resampler, self.distance, self.linkage, seed=seed, **options)
            job.with_trees = edge == len(self.tree)
            job.calibrate()
            self._clade = edge, job
        return self._clade[1]

    def run(self, task: Task) -> Tally:
        return self.clade(task.scale_index).run(replace(task, scale_index=0))
