"""Runs the engine under R's rules: its scales, its seeds and its division of work."""

import math
import numbers
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, cast

import numpy as np

from pvboot.base.arrays import Array
from pvboot.base.options import as_scales
from pvboot.contracts import Builder, Distance, Linkage
from pvboot.data.table import Table
from pvboot.engine import (
    COPHENETIC,
    COUNTS,
    Engine,
    Job,
    Observed,
    Pipeline,
    Progress,
    Replicates,
    Scorer,
    Steps,
    Totals,
    Transform,
    worker_count,
)
from pvboot.errors import InputError, warn
from pvboot.loading.lifting import Named, ResamplerChoice, resolve_resampler
from pvboot.results.cophenetic import Cophenetic
from pvboot_compat.exact import ExactPipeline
from pvboot_compat.samplers import R_INTEGER_MAX, RResampler
from pvboot_compat.streams import Stream

DEFAULT_R = tuple(min(0.5 + step * 0.1, 1.4) for step in range(10))  # R's seq(.5, 1.4, by=.1), to the bit
Seeds: TypeAlias = float | Sequence[float] | Array | None


def r_scales(r: Iterable[float] | None, n_features: int, *, distinct: bool) -> list[float]:
    asked = as_scales(r)
    sizes = [math.floor(n_features * scale) for scale in asked]
    if len(asked) == 1:
        if asked != [1]:
            warn("a single scale is set to 1.0, and gives no AU")
        return [1.0]
    if 0 in sizes:
        raise InputError(f"r = {min(asked):g} draws none of the {n_features} features; raise it")
    return [size / n_features for size in (dict.fromkeys(sizes) if distinct else sizes)]


def as_seeds(seed: Seeds) -> list[int]:
    """The seeds given, cut to whole numbers as R cuts them; or a new one, which R would not accept."""
    if seed is None:
        return [10**10 + secrets.randbelow(9 * 10**10)]  # short enough for R to print in full
    seeds = np.array(seed, object, ndmin=1).tolist()
    if not seeds or not all(isinstance(one, numbers.Real) and math.isfinite(one) for one in seeds):
        raise InputError(f"a seed must be a number, not {seed!r}")
    return [int(one) for one in seeds]


def suits_r(seeds: list[int]) -> bool:
    return all(abs(seed) <= R_INTEGER_MAX for seed in seeds)


@dataclass(frozen=True)
class Call:
    """What an R function was asked to cluster, and how."""

    table: Table
    distance: Named[Distance]
    linkage: Named[Linkage | Builder]
    scales: list[float]
    relative: bool = False
    clades: list[int] | None = None

    def pipeline(self, resample: str, seeds: list[int], *, by_weight: bool = False) -> Pipeline:
        """R's streams for seeds that R would accept, else the fast ones."""
        if not suits_r(seeds):
            return self.native_pipeline(resample, abs(seeds[0]))
        resampler = Named(RResampler(resample, by_weight), resample, f"R's {resample} resampling")
        return self._bind(ExactPipeline, Steps(resampler, self.distance, self.linkage), 0)

    def native_pipeline(self, resample: ResamplerChoice, seed: int) -> Pipeline:
        return self._bind(Pipeline, Steps(resolve_resampler(resample), self.distance, self.linkage), seed)

    def _bind(self, kind: type[Pipeline], steps: Steps, seed: int) -> Pipeline:
        bound = kind.bind(
            self.table, steps, Transform(self.relative), scales=self.scales, seed=seed, clades=self.clades
        )
        return replace(bound, scales=self.scales)  # as R has rounded them, with any duplicates


@dataclass(frozen=True)
class Keep(Scorer):
    """Keeps each replicate's tree, or its table."""

    name: str
    per_replicate = True

    def blank(self, observed: Observed) -> Array:
        return np.array(None)

    def score(self, replicates: Replicates) -> Array:
        kept = np.empty(len(replicates.batch), object)
        for k in range(len(kept)):
            kept[k] = replicates.trees[k].copy() if self == TREES else replicates.batch.drawn(k)
        return kept


TREES, TABLES = Keep("trees"), Keep("tables")


@dataclass(frozen=True)
class Run:
    observed: Observed
    totals: Totals
    streams: list[Stream]
    """As the run left them."""

    @property
    def hits(self) -> Array:
        """Edge × scale."""
        return self.totals[COUNTS].T.copy()

    @property
    def cophenetic(self) -> Cophenetic:
        return Cophenetic(self.observed.cophenetic, self.totals[COPHENETIC])


def run(
    pipeline: Pipeline, nboot: int, streams: list[Stream], backend: str, progress: Progress, keep: Sequence[Keep] = ()
) -> Run:
    """Each of R's workers has one stream. Their number decides the counts; how many run at once does not."""
    n_jobs = -1 if len(streams) >= worker_count(backend, -1) else len(streams)
    with Engine(pipeline, backend, n_jobs, nboot, progress) as engine:
        job = Job(pipeline, Observed.of(pipeline), [COUNTS, COPHENETIC, *keep])
        progress.expect(nboot * len(pipeline.scales))
        if isinstance(pipeline, ExactPipeline):
            totals = engine.follow(job, nboot, cast(list[object], streams))
        else:
            totals = engine.fill(job, Totals(job, nboot))
    done = Run(job.observed, totals, streams)
    if missed := totals.done.size - done.hits[-1].sum():
        warn(f"{missed:,} replicates had an undefined distance; as in R, they count against every clade")
    return done
