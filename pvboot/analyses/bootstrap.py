"""`bootstrap`: checks the options, runs the engine and builds the result."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from pvboot.analyses.affinity import Affinity
from pvboot.analyses.companions import Companions
from pvboot.analyses.permutation import DEFAULT_NPERM, permutation_test
from pvboot.base import options
from pvboot.base.files import PathLike
from pvboot.data.table import as_table
from pvboot.engine.checkpoint import Checkpoint, as_checkpoint
from pvboot.engine.job import Job
from pvboot.engine.method import Setup, settings_of
from pvboot.engine.progress import reporting
from pvboot.engine.scheduler import Engine
from pvboot.engine.totals import Totals
from pvboot.errors import InputError, warn
from pvboot.loading.lifting import resolve_resampler
from pvboot.results.result import Result
from pvboot.stats.fit import PVCLUST_RULE
from pvboot.stats.precision import DEFAULT_CAP, FIRST_NBOOT, next_nboot
from pvboot.trees.tree import split_linkage

DEFAULT_NBOOT = 10_000
log = logging.getLogger("pvboot")


def bootstrap(
    table: Any,
    *,
    resample: Any = "intra-chunk",
    distance: Any = "euclidean",
    linkage: Any = "average",
    transform: str | None = None,
    clades: Any = None,
    mfw: int | None = None,
    culling: float | None = None,
    metadata: Any = None,
    groups: Any = None,
    sources: Any = None,
    transfer: bool = False,
    consensus: bool = False,
    nboot: int | None = None,
    scales: Any = None,
    precision: float | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    backend: str = "joblib",
    batch_size: int | None = None,
    checkpoint: PathLike | Checkpoint | None = None,
    progress: bool | None = None,
) -> Any:
    """Cluster the rows of `table` and measure each clade's support by multiscale bootstrap.

    Args:
        table: A Table, DataFrame, array or SciPy sparse array whose rows are the objects.
        resample: "intra-chunk", "intra-clade", "row", another plugin's name, or a plain function.
            "permutation" returns the result of `permutation_test` instead, with `nboot` shuffles.
        distance: A plugin's name, such as "correlation" or "minkowski:3", or a plain function.
        linkage: A plugin's name or a plain function.
        transform: "relative" divides each object by its total, in each replicate too; "none" does not.
            The default is "relative" for a table of counts.
        clades: For "intra-clade": each object's clade, as a sequence or a mapping from label.
        mfw, culling: Keep this many of the most frequent features, among those in at least this percentage
            of the objects. Frequencies and resampling stay those of the whole object.
        metadata: A DataFrame indexed by label, joined to the table's own and kept with the result.
        groups: Some objects' groups (a mapping, a sequence with None, or a metadata column's name), for
            `result.affinity`.
        sources: Each object's source, given likewise. Neighbours from its own source then do not count.
        transfer: Also measure how nearly each clade recurs, and which objects wander. Implies `consensus`.
        consensus: Also build the majority-rule consensus tree.
        nboot: Replicates at each scale; 10,000 by default. With `precision` it is the cap, 100,000 by default.
        scales: Sample sizes relative to the table's; 0.5, 0.6 … 1.4 by default. AU needs three.
        precision: Run until every edge that can be resolved has an AU standard error within this.
        seed: One seed gives the same counts on every back end. Without one, `result.seed` records it.
        n_jobs: Workers; -1 uses all cores.
        backend: "joblib", "serial" or "mpi".
        batch_size: Replicates a plugin call. It changes speed and memory, never the result.
        checkpoint: A file in which progress is kept. If it exists, the run goes on from it.
        progress: Whether to show a bar. By default, on a terminal or in a notebook.
    """
    shared: dict[str, Any] = {"distance": distance, "linkage": linkage, "transform": transform, "mfw": mfw}
    shared |= {"culling": culling, "n_jobs": n_jobs, "backend": backend, "batch_size": batch_size}
    if resolve_resampler(resample).step.is_null:
        unused = {"clades": clades, "groups": groups, "scales": scales, "precision": precision}
        unused |= {"checkpoint": checkpoint, "transfer": transfer or None, "consensus": consensus or None}
        if given := [name for name, value in unused.items() if value is not None]:
            raise InputError(f"a permutation test takes no {given[0]}")
        name, _, null = resample.partition(":") if isinstance(resample, str) else (resample, "", "")
        shared |= {"null": null or None} if name == "permutation" else {"resample": resample}
        return permutation_test(
            table, nperm=DEFAULT_NPERM if nboot is None else nboot, seed=seed, progress=progress, **shared
        )
    if precision is not None:
        options.require_share("precision", precision, example=0.01, above_zero=True)
    nboot = options.whole_number("nboot", (DEFAULT_CAP if precision else DEFAULT_NBOOT) if nboot is None else nboot)
    table = as_table(table) if metadata is None else as_table(table).with_metadata(metadata)
    saved = as_checkpoint(checkpoint)
    if seed is None and saved:
        seed = saved.settings.get("seed")
    setup = Setup(table, resample=resample, clades=clades, scales=scales, seed=seed, **shared)
    if groups is None and sources is not None:
        raise InputError("sources only has a meaning beside groups")
    affinity = None if groups is None else Affinity.of(table, groups, sources)
    companions = Companions(affinity, bool(transfer), bool(transfer or consensus))
    with reporting(progress) as bar:
        job = setup.job(Job)
        if precision and len(job.scales) < PVCLUST_RULE.least_scales:
            raise InputError("precision is that of AU, which needs three distinct scales")
        settings = settings_of(job) | {"data": table.fingerprint, "mfw": _plain(mfw), "culling": _plain(culling)}
        settings |= {"precision": _plain(precision)} | companions.settings
        companions.require_scale_one(job)
        if saved:
            saved.require_same(settings, nboot)
        size = f"{'up to ' * bool(precision)}{nboot:,}"
        log.info("%s, %s scales × %s replicates, seed %s", job.describe(), len(job.scales), size, job.seed)
        with Engine(job, backend, setup.n_jobs, nboot, bar, saved) as engine:
            companions.join(job)
            made_by_length = job.made_by_length()
            totals = _run(engine, nboot, precision)
    _report_gaps(job, totals)
    return companions.add_to(replace(as_result(job, totals, settings), made_by_length=made_by_length), totals)


def _run(engine: Engine, nboot: int, precision: float | None) -> Totals:
    """A run to a precision goes in rounds whose sizes follow from the counts, and so from the seed."""
    totals = engine.resume() or engine.blank(min(FIRST_NBOOT, nboot) if precision else nboot)
    target = min(totals.nboot, nboot) if precision else nboot
    while True:
        totals.resize(target)
        engine.progress.expect(totals.done.size, int(totals.done.sum()))
        engine.fill(totals)
        if (
            not precision
            or (target := min(next_nboot(totals, np.array(engine.job.scales), precision), nboot)) == totals.nboot
        ):
            return totals


def _plain(number: Any) -> float | None:
    return None if number is None else np.asarray(number).item()


def as_result(job: Job, totals: Totals, settings: dict[str, Any] | None = None) -> Result:
    settings = (settings or settings_of(job)) | {"nboot": totals.nboot}
    cophenetic = job.cophenetic, totals.cophenetic
    (linkage, leaf_heights), table = split_linkage(job.tree), job.table
    return Result.from_counts(
        table.labels, linkage, totals.hits, totals.defined, cophenetic, settings, table.metadata, leaf_heights
    )


def _report_gaps(job: Job, totals: Totals) -> None:
    drawn, defined = totals.cophenetic.size, int(totals.defined.sum())
    if not defined:
        raise InputError(f"{job.distance.title} was undefined in every replicate; choose another distance")
    if defined < drawn:
        warn(f"{drawn - defined:,} of {drawn:,} replicates had an undefined distance and were left out")
    if (usable := np.count_nonzero(totals.defined)) < PVCLUST_RULE.least_scales:
        warn(f"AU needs three distinct scales and this run has {usable}, so only BP is given")
