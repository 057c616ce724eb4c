"""The work of a permutation test: one clade's members, shuffled and measured."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.data.table import Table
from pvboot.engine import Job, Observed, Pipeline, Replicates, Scorer
from pvboot.engine.observed import Distances
from pvboot.engine.tasks import Tally, Task
from pvboot.trees.tree import Tree

PILOT = 96
BYTES_A_PAIR = 64
ROW = np.dtype([("mean_z", float), ("mean_square", float), ("cophenetic", float)])


@dataclass(frozen=True, eq=False)
class Departure(Scorer):
    """How far a clade's distances lie from what the null gives for each pair.

    Each pair's null mean and spread come from a pilot, so chunks of any length weigh alike. As the pilot's
    replicates are not used again, the statistic is a fixed function of the table and the test is exact.
    """

    distances: Array
    """The clade's own."""
    centre: Array
    weight: Array
    with_trees: bool

    name = "departure"
    per_replicate = True

    @classmethod
    def calibrated(cls, pipeline: Pipeline, *, with_trees: bool) -> Self:
        distances, workspace = pipeline.own_distances(), Workspace()
        count, sums, squares = np.zeros((3, len(distances)))
        for start in range(0, PILOT, pipeline.batch_size):
            batch = pipeline.draw(Task(0, 0, PILOT, seed=pipeline.seed + 1), start, workspace)
            for gaps in pipeline.measure(batch) - distances:  # row by row, so that the batch size cannot matter
                known = np.isfinite(gaps)
                gaps[~known] = 0
                count, sums, squares = count + known, sums + gaps, squares + gaps * gaps
        shift = sums / np.maximum(count, 1)
        spread = np.sqrt(np.maximum(squares / np.maximum(count, 1) - shift * shift, 0))
        centre = distances + shift
        weight = 1 / np.where(spread > 1e-7 * (abs(centre) + abs(shift)), spread, np.inf)
        return cls(distances, centre, weight, with_trees)

    def statistics(self, distances: Array) -> Array:
        """The mean of z and of z². Structure shows as larger distances, or, where the null or the distance fixes
        their mean, as distances that stray further from it."""
        scores = (distances - self.centre) * self.weight
        rows = np.full(len(distances), np.nan, ROW)
        rows["mean_z"], rows["mean_square"] = scores.mean(axis=1), (scores * scores).mean(axis=1)
        return rows

    def blank(self, observed: Observed) -> Array:
        return np.full((), np.nan, ROW)

    def score(self, replicates: Replicates) -> Array:
        distances = replicates.pipeline.measure(replicates.batch)
        rows = self.statistics(distances)
        if self.with_trees:
            trees = replicates.pipeline.grow(replicates.batch, distances.copy())
            replicates.observed.count(trees)  # checks them
            for k in np.flatnonzero(np.isfinite(rows["mean_z"])):
                rows["cophenetic"][k] = Distances.of(distances[k]).correlate(trees[k][None])[0]
        return rows


@dataclass(frozen=True, kw_only=True)
class CladeTask(Task):
    edge: int


@dataclass(frozen=True, eq=False)
class NullJob(Job):
    """The whole table's job. It passes each task on to a job for that task's clade."""

    batch_size: int | None = None
    """The user's; otherwise each clade gets one that suits its size."""
    _latest: dict[int, tuple[Job, Departure]] = field(default_factory=dict)

    def clade(self, edge: int) -> tuple[Job, Departure]:
        """The job for an edge's members, and its scorer. Only the latest is kept, as each is large."""
        if edge not in self._latest:
            self._latest.clear()
            pipeline = self._members(edge)
            departure = Departure.calibrated(pipeline, with_trees=edge == self.observed.n_edges)
            self._latest[edge] = Job(pipeline, self.observed, [departure]), departure
        return self._latest[edge]

    def _members(self, edge: int) -> Pipeline:
        whole, tree = self.pipeline, Tree(self.observed.linkage)
        rows = np.sort(tree.leaves(tree.node(edge)))
        labels = [whole.table.labels[row] for row in rows]
        metadata = whole.table.metadata.iloc[rows]
        table = Table(whole.table.values[rows], labels, whole.table.features, metadata=metadata, kind=whole.table.kind)
        seed = int(np.random.SeedSequence(whole.seed, spawn_key=(edge,)).generate_state(1, np.uint64)[0])
        return Pipeline.bind(table, whole.steps, whole.transform, scales=[1.0], seed=seed, batch_size=self.batch_size)

    def run(self, task: Task) -> Tally:
        job, _ = self.clade(task.edge if isinstance(task, CladeTask) else self.observed.n_edges)
        return job.run(task)
