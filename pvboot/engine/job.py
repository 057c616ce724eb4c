"""The work that every worker repeats: resample → distance → linkage → tally."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import blas

from pvboot.base.arrays import Array, Workspace, pair_count
from pvboot.batches import Batch, Request, WeightBatch
from pvboot.compiled.simd import WIDTH
from pvboot.contracts import Distance, Linkage, Resampler
from pvboot.data.table import Table
from pvboot.engine.transform import bind_selected
from pvboot.errors import InputError, PluginError
from pvboot.loading.lifting import Named, blame, checked
from pvboot.trees.matching import correlate_trees, count_clades
from pvboot.trees.tree import Tree
from pvboot.trees.unrooted import correlate_paths, count_splits

BATCH_BYTES = 8 << 20  # about what stays in a core's share of the cache
GROUP_BYTES = 256 << 20  # above this for a group of lanes, replicates go one at a time
MAX_BATCH = 2048
EVEN = 1.1  # lengths within this ratio count as equal


@dataclass(frozen=True)
class Task:
    """Replicates `start` to `stop − 1` of one scale: what a worker pulls."""

    scale_index: int
    start: int
    stop: int
    stream: Any = None
    seed: int | None = None
    """In place of the job's."""

    def __len__(self) -> int:
        return self.stop - self.start


@dataclass
class Tally:
    """What a worker returns for a task."""

    task: Task
    hits: Array
    """For each edge, the replicates that held its clade."""
    cophenetic: Array
    defined: int = 0
    seconds: float = 0.0
    extras: dict[str, Any] = field(default_factory=dict)
    """What collectors gathered. Values of one name are added up with `+=`."""


Collector: TypeAlias = Callable[[Batch, Array], dict[str, Any]]
"""Looks at a batch and its trees, for an analysis that needs more than the counts."""


def add_extras(total: dict[str, Any], more: dict[str, Any]) -> None:
    for name, value in more.items():
        if name in total:
            total[name] += value
        else:
            total[name] = value


class Job:
    """A table, the three steps, and the observed tree that replicates are compared with."""

    def __init__(
        self,
        table: Table,
        resampler: Named[Resampler],
        distance: Named[Distance],
        linkage: Named[Linkage],
        *,
        relative: bool,
        scales: list[float],
        seed: int,
        clades: list[int] | None = None,
        kept: Array | None = None,
        batch_size: int | None = None,
    ) -> None:
        self.table, self.resampler, self.distance, self.linkage = table, resampler, distance, linkage
        self.relative, self.seed, self.clades, self.kept = relative, seed, clades, kept
        self.releases_gil = all(named.step.releases_gil for named in (resampler, distance, linkage))
        self.transform = "relative" if relative else "none"
        self.source = table
        """The table as it was given; `table` is what the distance sees."""
        if relative:
            table.refuse_empty(table.totals == 0, "its values sum to 0, so it has no relative frequencies")
        with blame(resampler.title):
            if kept is None:
                self.sampler = resampler.step.bind(table, clades)
            else:
                self.table, self.sampler = bind_selected(resampler.step, table, clades, kept, relative)
                self.relative = False
        self.scales = self.effective_scales(scales)
        self.batch_size, self.width = self._batch_shape(batch_size)
        self.collectors: list[Collector] = []
        self._workspaces: list[Workspace] = []

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_workspaces": []}

    @property
    def extra_bytes(self) -> int:
        """What a worker needs beyond the steps' own memory."""
        return 0

    def release_workspaces(self) -> None:
        self._workspaces.clear()

    def describe(self) -> str:
        transform = "relative frequencies" if self.transform == "relative" else "values as given"
        if self.table is not self.source:
            transform += f" of the {self.table.shape[1]:,} most frequent"
        steps = f"{self.resampler.name} resampling, {self.distance.name} distance, {self.linkage.name} linkage"
        return f"{self.source.describe()}, {transform}, {steps}"

    def effective_scales(self, scales: list[float]) -> list[float]:
        effective = dict.fromkeys(self.sampler.effective_scale(scale) for scale in scales)
        return [scale for scale in effective if scale > 0] or [1.0]

    def _batch_shape(self, batch_size: int | None) -> tuple[int, int]:
        each = self.sampler.bytes_per_replicate + 16 * pair_count(self.table.shape[0])
        if batch_size is None:
            groups = max(1, min(BATCH_BYTES // each, MAX_BATCH) // WIDTH)
            batch_size = groups * WIDTH if each * WIDTH <= GROUP_BYTES else 1
        return batch_size, WIDTH if batch_size >= WIDTH else 1

    def observed_distances(self) -> Array:
        n, n_features = self.table.shape
        itself = WeightBatch(Request(relative=self.relative), self.table, np.ones((1, n_features, 1)))
        with blame(self.distance.title):
            distances = self.distance.step.observe(itself)
        return checked(distances, (pair_count(n),), self.distance.title, "condensed distances")

    def observe(self) -> None:
        """Build the observed tree. Comes before `run`."""
        n, self.distances = self.table.shape[0], self.observed_distances()
        if not np.isfinite([self.distances.min(), self.distances.max()]).all():
            self._refuse_gaps()
        self._moments = _mean_and_norm(self.distances)
        with blame(self.linkage.title):
            tree = self.linkage.step(self.distances)
        trees = checked(tree, (n - 1, self.linkage.step.columns), self.linkage.title, "a SciPy linkage matrix")
        trees = trees[None].copy()
        # Counting against a placeholder checks the matrix before anything relies on it.
        self._index = np.arange(n), np.zeros((n - 1, 2), np.int64), np.zeros((2, n), np.int64)
        if not self._count(trees, np.zeros(n - 1, np.int64)):
            raise PluginError(f"{self.linkage.title} gave no tree for the table")
        self.tree = trees[0]
        self._index = Tree(self.tree).clade_index()
        self.cophenetic = float(self._correlate(trees, self.distances, self._moments, np.empty(1))[0])

    def _refuse_gaps(self) -> None:
        labels, pair = self.table.labels, int(np.isfinite(self.distances).argmin())
        ends = np.cumsum(np.arange(len(labels) - 1, 0, -1))
        first = int(np.searchsorted(ends, pair, side="right"))
        second = pair - ends[first] + len(labels)
        raise InputError(
            f"{self.distance.title} is undefined ({self.distances[pair]}) between {labels[first]!r} and "
            f"{labels[second]!r}. One of them may be constant, they may share no observed feature, or their "
            "values may overflow. Remove the object, rescale, or choose another distance"
        )

    def _count(self, trees: Array, hits: Array) -> int:
        by_splits = self.linkage.step.unrooted
        defined = count_clades(trees, *self._index, np.zeros_like(hits) if by_splits else hits)
        if defined < 0:
            raise PluginError(f"{self.linkage.title} returned a linkage matrix that is not a tree")
        if by_splits:
            count_splits(trees, *self._index, hits)
        return int(defined)

    def _correlate(self, trees: Array, distances: Array, moments: tuple[float, float], out: Array) -> Array:
        (correlate_paths if self.linkage.step.unrooted else correlate_trees)(trees, distances, *moments, out)
        return out

    def made_by_length(self) -> list[int]:
        """The edges that the tree would lack if all objects were equally long.

        Noise pushes a short chunk away from all others, so long chunks cluster, and do so in every replicate.
        """
        lengths = self.source.totals
        if self.transform != "relative" or not self.source.holds_counts or lengths.max() <= EVEN * lengths.min():
            return []
        counts = self.source.csr if self.kept is None else self.source.csr[:, self.kept]
        noise = (counts.sum(axis=1) / lengths - counts.power(2).sum(axis=1) / lengths**2) / np.maximum(lengths - 1, 1)
        with blame(self.distance.title):
            evened = self.distance.step.at_equal_lengths(self.distances, noise)
        hits = np.zeros(len(self.tree), np.int64)
        if evened is None or not self._count(self.link(evened[None]), hits):
            return []
        return (np.flatnonzero(hits == 0) + 1).tolist()

    def own_correlation(self, tree: Array, distances: Array) -> float:
        """The cophenetic correlation of a tree with the distances that it was built from."""
        return float(self._correlate(tree[None], distances, _mean_and_norm(distances), np.empty(1))[0])

    def draw(self, task: Task, start: int, workspace: Workspace) -> Batch:
        seed, size = self.seed if task.seed is None else task.seed, min(self.batch_size, task.stop - start)
        place = task.scale_index, self.scales[task.scale_index], start, size
        with blame(self.resampler.title):
            batch = self.sampler.draw(Request(seed, *place, self.width, self.relative, workspace, task.stream))
        if not isinstance(batch, Batch):
            raise PluginError(f"{self.resampler.title} returned a {type(batch).__name__}, not a Batch")
        return batch

    def measure(self, batch: Batch) -> Array:
        with blame(self.distance.title):
            distances = self.distance.step.measure(batch)
        return checked(distances, (len(batch), len(self.distances)), self.distance.title, "distances")

    def link(self, distances: Array) -> Array:
        with blame(self.linkage.title):
            trees = self.linkage.step.link(distances)
        shape = len(distances), self.table.shape[0] - 1, self.linkage.step.columns
        return checked(trees, shape, self.linkage.title, "linkage matrices")

    def grow_trees(self, batch: Batch) -> Array:
        return self.link(self.measure(batch))

    def score(self, batch: Batch, tally: Tally, offset: int) -> None:
        """Add a batch, which begins `offset` replicates into its task, to the tally."""
        trees = self.grow_trees(batch)
        tally.defined += self._count(trees, tally.hits)
        self._correlate(trees, self.distances, self._moments, tally.cophenetic[offset:])
        for collect in self.collectors:
            add_extras(tally.extras, collect(batch, trees))

    def run(self, task: Task) -> Tally:
        began = time.perf_counter()
        tally = Tally(task, np.zeros(self.table.shape[0] - 1, np.int64), np.empty(len(task)))
        try:
            workspace = self._workspaces.pop()
        except IndexError:
            workspace = Workspace()
        for start in range(task.start, task.stop, self.batch_size):
            self.score(self.draw(task, start, workspace), tally, start - task.start)
        self._workspaces.append(workspace)
        tally.seconds = time.perf_counter() - began
        return tally


def _mean_and_norm(values: Array, block: int = 1 << 16) -> tuple[float, float]:
    """The mean and ‖values − mean‖, with no second array of that size and no overflow. The norm of equals is 0."""
    mean = float(values.mean())
    if values.min() == values.max():
        return mean, 0.0
    parts = [blas.dnrm2(values[at : at + block] - mean) for at in range(0, len(values), block)]
    return mean, float(blas.dnrm2(parts))
