"""`bootstrap`: checks the options, runs the engine and builds the result."""

import logging
from typing import Any

import numpy as np

import pvboot
from pvboot import limits, options
from pvboot.backends import BACKENDS
from pvboot.engine import Totals, run_replicates
from pvboot.errors import InputError, warn
from pvboot.fit import PVCLUST_RULE
from pvboot.job import Job
from pvboot.lifting import resolve
from pvboot.progress import reporting
from pvboot.result import Result
from pvboot.selection import most_frequent
from pvboot.table import as_table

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
    nboot: int = 10_000,
    scales: Any = None,
    seed: int | None = None,
    n_jobs: int = -1,
    backend: str = "joblib",
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Cluster the rows of `table` and measure each clade's support by multiscale bootstrap.

    Args:
        table: A Table, DataFrame, array or SciPy sparse array whose rows are the objects.
        resample: "intra-chunk", "intra-clade", "row", another plugin's name, or a plain function.
        distance: A plugin's name, such as "correlation" or "minkowski:3", or a plain function.
        linkage: A plugin's name or a plain function.
        transform: "relative" divides each object by its total, in each replicate too; "none" does not.
            The default is "relative" for a table of counts.
        clades: For "intra-clade": each object's clade, as a sequence or a mapping from label.
        mfw, culling: Keep this many of the most frequent features, among those in at least this percentage
            of the objects. Frequencies and resampling stay those of the whole object.
        metadata: A DataFrame indexed by label, joined to the table's own and kept with the result.
        nboot: Replicates at each scale.
        scales: Sample sizes relative to the table's; 0.5, 0.6 … 1.4 by default. AU needs three.
        seed: One seed gives the same counts on every back end. Without one, `result.seed` records it.
        n_jobs: Workers; -1 uses all cores.
        backend: "joblib" or "serial".
        batch_size: Replicates a plugin call. It changes speed and memory, never the result.
        progress: Whether to show a bar. By default, on a terminal or in a notebook.
    """
    nboot, n_jobs = options.whole_number("nboot", nboot), options.as_workers(n_jobs)
    options.require_choice("backend", backend, BACKENDS)
    table = as_table(table) if metadata is None else as_table(table).with_metadata(metadata)
    with reporting(progress) as bar:
        job = make_job(table, resample, distance, linkage, transform, clades, mfw, culling, scales, seed, batch_size)
        limits.require_within("nboot × scales", nboot * len(job.scales), limits.REPLICATES)
        log.info("%s, %s scales × %s replicates, seed %s", describe(job), len(job.scales), f"{nboot:,}", job.seed)
        job.observe()
        totals = run_replicates(job, nboot, backend, n_jobs, bar)
    _report_gaps(job, totals)
    return as_result(job, totals)


def make_job(
    data: Any,
    resample: Any,
    distance: Any,
    linkage: Any,
    transform: str | None,
    clades: Any,
    mfw: int | None,
    culling: float | None,
    scales: Any,
    seed: int | None,
    batch_size: int | None,
) -> Job:
    table = as_table(data)
    table.require_clusterable()
    resampler = resolve("resampler", resample)
    if resampler.step.takes_clades and clades is None:
        raise InputError(f"{resampler.name} resampling needs each object's clade: clades= (--clades FILE)")
    if clades is not None and not resampler.step.takes_clades:
        raise InputError(f"{resampler.name} resampling takes no clades; did you mean resample='intra-clade'?")
    if transform is None:
        transform = "relative" if table.holds_counts else "none"
    options.require_choice("transform", transform, ("relative", "none"))
    if transform == "relative" and table.first_negative:
        raise InputError(f"relative frequencies need values from 0 up, but {table.first_negative}")
    return Job(
        table,
        resampler,
        resolve("distance", distance),
        resolve("linkage", linkage),
        relative=transform == "relative",
        scales=options.as_scales(scales),
        seed=options.as_seed(seed),
        clades=None if clades is None else options.as_clades(clades, table.labels),
        kept=None if mfw is None and not culling else most_frequent(table, mfw, culling),
        batch_size=None if batch_size is None else options.whole_number("batch_size", batch_size),
    )


def describe(job: Job) -> str:
    transform = "relative frequencies" if job.transform == "relative" else "values as given"
    if job.table is not job.source:
        transform += f" of the {job.table.shape[1]:,} most frequent"
    steps = f"{job.resampler.name} resampling, {job.distance.name} distance, {job.linkage.name} linkage"
    return f"{job.source.describe()}, {transform}, {steps}"


def settings_of(job: Job) -> dict[str, Any]:
    return {
        "resample": job.resampler.name,
        "distance": job.distance.name,
        "linkage": job.linkage.name,
        "transform": job.transform,
        "clades": job.clades,
        "scales": job.scales,
        "seed": job.seed,
        "n_features": job.source.shape[1],
        "n_features_used": job.table.shape[1],
        "pvboot_version": pvboot.__version__,
    }


def as_result(job: Job, totals: Totals) -> Result:
    settings = settings_of(job) | {"nboot": totals.cophenetic.shape[1]}
    cophenetic = job.cophenetic, totals.cophenetic
    return Result.from_counts(
        job.table.labels, job.tree, totals.hits, totals.defined, cophenetic, settings, job.table.metadata
    )


def _report_gaps(job: Job, totals: Totals) -> None:
    drawn, defined = totals.cophenetic.size, int(totals.defined.sum())
    if not defined:
        raise InputError(f"{job.distance.title} was undefined in every replicate; choose another distance")
    if defined < drawn:
        warn(f"{drawn - defined:,} of {drawn:,} replicates had an undefined distance and were left out")
    if (usable := np.count_nonzero(totals.defined)) < PVCLUST_RULE.least_scales:
        warn(f"AU needs three distinct scales and this run has {usable}, so only BP is given")
