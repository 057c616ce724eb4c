"""Runs the engine under R's rules: its scales, its seeds, its division of work and its rounding."""

import math
import numbers
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from pvboot.base.arrays import Array
from pvboot.base.options import as_scales
from pvboot.batches import Batch, WeightBatch
from pvboot.data.table import Table
from pvboot.engine.backends import worker_count
from pvboot.engine.job import Job, Task
from pvboot.engine.progress import Progress
from pvboot.engine.scheduler import Engine
from pvboot.engine.totals import Totals
from pvboot.errors import InputError, warn
from pvboot.loading.lifting import Named, blame, resolve_resampler
from pvboot_compat.samplers import R_INTEGER_MAX, OrderedBatch, RResampler
from pvboot_compat.streams import Stream
from pvboot_plugins.distances.correlation import Correlation
from pvboot_plugins.linkages import LanceWilliams

DEFAULT_R = tuple(min(0.5 + step * 0.1, 1.4) for step in range(10))  # R's seq(.5, 1.4, by=.1), to the bit
CLOSE_CALL = 1e-8  # of the tree's height; the batch kernels are far more accurate than this
LEAST_WEIGHTED_VARIANCE = 1e-8


def r_scales(r: Any, n_features: int, *, distinct: bool) -> list[float]:
    asked = as_scales(r)
    sizes = [math.floor(n_features * scale) for scale in asked]
    if len(asked) == 1:
        if asked != [1]:
            warn("a single scale is set to 1.0, and gives no AU")
        return [1.0]
    if 0 in sizes:
        raise InputError(f"r = {min(asked):g} draws none of the {n_features} features; raise it")
    return [size / n_features for size in (dict.fromkeys(sizes) if distinct else sizes)]


def as_seeds(seed: Any) -> list[int]:
    """The seeds given, cut to whole numbers as R cuts them; or a new one, which R would not accept."""
    if seed is None:
        return [10**10 + secrets.randbelow(9 * 10**10)]  # short enough for R to print in full
    seeds = list(seed) if isinstance(seed, Sequence | np.ndarray) and np.ndim(seed) else [seed]
    if not seeds or not all(isinstance(one, numbers.Real) and math.isfinite(one) for one in seeds):
        raise InputError(f"a seed must be a number, not {seed!r}")
    return [int(one) for one in seeds]


def suits_r(seeds: list[int]) -> bool:
    return all(abs(seed) <= R_INTEGER_MAX for seed in seeds)


class CompatJob(Job):
    def effective_scales(self, scales: list[float]) -> list[float]:
        return scales


class ExactJob(CompatJob):
    """Builds a tree again, in R's own order of operations, wherever rounding could have decided a merge."""

    def grow_trees(self, batch: Batch) -> Array:
        distance, linkage = self.distance.step, self.linkage.step
        if not isinstance(linkage, LanceWilliams):
            return super().grow_trees(batch)
        trees, margins = linkage.link_with_margins(self.measure(batch))
        doubt = CLOSE_CALL * np.abs(trees[:, :, 2]).max(axis=1) + (1e-10 if isinstance(distance, Correlation) else 0)
        by_weight = isinstance(batch, WeightBatch) and not isinstance(batch, OrderedBatch)
        if by_weight and np.nanvar(self.table.dense, axis=1).min() < 100 * LEAST_WEIGHTED_VARIANCE:
            doubt[:] = np.inf
        for k in np.flatnonzero(~(margins > doubt)).tolist():
            with blame(self.distance.title):
                exact = _weighted_correlation(batch, k, distance) if by_weight else distance(batch.replicate(k))
            trees[k] = linkage(exact)
        return trees


def _weighted_correlation(batch: Any, k: int, distance: Any) -> Array:
    """pvclust's arithmetic under weight=TRUE, in which a pair with next to no variance has r = 0."""
    values, weights = batch.table.dense, batch.lane_of(batch.weights, k)
    left, right = (values[side] for side in np.triu_indices(len(values), 1))
    lacking = np.isnan(left + right) if distance.use == "pairwise" else np.isnan(values).any(axis=0)
    weights = np.where(lacking, 0, weights) * np.ones_like(left)

    def mean(terms: Array) -> Array:
        total = np.cumsum(np.where(weights > 0, terms, 0), axis=1, dtype=np.longdouble)[:, -1:].astype(float)
        return total / weights.sum(axis=1, keepdims=True)

    with np.errstate(invalid="ignore", divide="ignore"):
        left, right = left - mean(weights * left), right - mean(weights * right)
        xx, yy, xy = mean(weights * left * left), mean(weights * right * right), mean(weights * left * right)
        r = np.where(np.minimum(xx, yy) > LEAST_WEIGHTED_VARIANCE, xy / np.sqrt(xx * yy), 0)[:, 0]
    return 1 - (r if distance.signed else abs(r))


@dataclass
class Keep:
    """A collector that keeps each replicate's tree or table, under its (scale, replicate) number."""

    name: str

    def __call__(self, batch: Batch, trees: Array) -> dict[str, Any]:
        request = batch.request
        kept = (trees[k].copy() if self.name == "trees" else batch.drawn(k) for k in range(len(batch)))
        return {self.name: [((request.scale_index, request.start + k), item) for k, item in enumerate(kept)]}


def kept_by_scale(totals: Totals, name: str) -> list[list[Array]]:
    items = dict(totals.extras[name])
    n_scales, nboot = totals.cophenetic.shape
    return [[items[scale, k] for k in range(nboot)] for scale in range(n_scales)]


def make_job(
    table: Table,
    resample: str,
    distance: Named[Any],
    linkage: Named[Any],
    seeds: list[int],
    *,
    by_weight: bool = False,
    **options: Any,
) -> Job:
    """R's streams for seeds that R would accept, else the fast ones."""
    table.require_clusterable()
    if suits_r(seeds):
        resampler: Named[Any] = Named(RResampler(resample, by_weight), resample, f"R's {resample} resampling")
        return ExactJob(table, resampler, distance, linkage, seed=0, **options)
    return CompatJob(table, resolve_resampler(resample), distance, linkage, seed=abs(seeds[0]), **options)


def run(job: Job, nboot: int, streams: list[Stream], backend: str, progress: Progress) -> Totals:
    """Each of R's workers has one stream. Their number decides the counts; how many run at once does not."""
    room = worker_count(backend, -1)
    with Engine(job, backend, -1 if len(streams) >= room else len(streams), nboot, progress) as engine:
        totals = engine.blank(nboot)
        progress.expect(totals.done.size)
        if isinstance(job, ExactJob):
            _follow_streams(engine, totals, list(streams))
        else:
            engine.fill(totals)
    if missed := totals.cophenetic.size - totals.defined.sum():
        warn(f"{missed:,} replicates had an undefined distance; as in R, they count against every clade")
    return totals


def _follow_streams(engine: Engine, totals: Totals, streams: list[Stream]) -> None:
    """In rounds of one task a stream, as a stream's next task needs the state that its last one left."""
    nboot, count, scales = totals.nboot, len(streams), range(len(engine.job.scales))
    ends = np.cumsum([0] + [nboot // count + (worker < nboot % count) for worker in range(count)]).tolist()
    plans = [engine.plan([Task(scale, *span) for scale in scales if span[0] < span[1]], 1) for span in pairwise(ends)]
    while tasks := [
        replace(task, stream=s) for plan, s in zip(plans, streams, strict=True) if (task := next(plan, None))
    ]:
        # The first round runs here, as it may have to compile.
        seconds_left = plans[0].seconds_left * count
        for tally in engine.runner(seconds_left)(tasks) if plans[0].seconds_each else map(engine.job.run, tasks):
            streams[int(np.searchsorted(ends, tally.task.start, side="right")) - 1] = tally.task.stream
            for plan in plans:  # equal tasks end a round together
                plan.timed(tally)
            totals.add(tally)
            engine.progress.advance(len(tally.task))
