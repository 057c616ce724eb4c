"""`bootstrap`: checks the options, runs the engine and builds the result."""

import logging
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

import pvboot
from pvboot import options
from pvboot.backends import BACKENDS
from pvboot.checkpoint import Checkpoint, as_checkpoint
from pvboot.engine import Engine
from pvboot.errors import InputError, warn
from pvboot.files import PathLike
from pvboot.fit import PVCLUST_RULE
from pvboot.job import Job
from pvboot.lifting import resolve
from pvboot.precision import DEFAULT_CAP, FIRST_NBOOT, next_nboot
from pvboot.progress import reporting
from pvboot.result import Result
from pvboot.selection import most_frequent
from pvboot.table import as_table
from pvboot.totals import Totals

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
    nboot: int | None = None,
    scales: Any = None,
    precision: float | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    backend: str = "joblib",
    batch_size: int | None = None,
    checkpoint: PathLike | Checkpoint | None = None,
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
    if precision is not None:
        options.require_share("precision", precision, example=0.01, above_zero=True)
    nboot = options.whole_number("nboot", (DEFAULT_CAP if precision else DEFAULT_NBOOT) if nboot is None else nboot)
    table = as_table(table) if metadata is None else as_table(table).with_metadata(metadata)
    saved = as_checkpoint(checkpoint)
    if seed is None and saved:
        seed = saved.settings.get("seed")
    setup = Setup(
        table, resample=resample, distance=distance, linkage=linkage, transform=transform, clades=clades, mfw=mfw,
        culling=culling, scales=scales, seed=seed, n_jobs=n_jobs, backend=backend, batch_size=batch_size,
    )  # fmt: skip
    with reporting(progress) as bar:
        job = setup.job()
        if precision and len(job.scales) < PVCLUST_RULE.least_scales:
            raise InputError("precision is that of AU, which needs three distinct scales")
        settings = settings_of(job) | {"data": table.fingerprint, "mfw": _plain(mfw), "culling": _plain(culling)}
        settings["precision"] = _plain(precision)
        if saved:
            saved.require_same(settings, nboot)
        size = f"{'up to ' * bool(precision)}{nboot:,}"
        log.info("%s, %s scales × %s replicates, seed %s", job.describe(), len(job.scales), size, job.seed)
        with Engine(job, backend, setup.n_jobs, nboot, bar, saved) as engine:
            totals = _run(engine, nboot, precision)
    _report_gaps(job, totals)
    return as_result(job, totals, settings)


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


@dataclass
class Setup:
    """The options that every analysis shares; `bootstrap` explains them."""

    table: Any
    _: KW_ONLY
    resample: Any = "intra-chunk"
    distance: Any = "euclidean"
    linkage: Any = "average"
    transform: str | None = None
    clades: Any = None
    mfw: int | None = None
    culling: float | None = None
    scales: Any = None
    seed: int | None = None
    n_jobs: int = -1
    backend: str = "joblib"
    batch_size: int | None = None

    def __post_init__(self) -> None:
        self.table, self.n_jobs = as_table(self.table), options.as_workers(self.n_jobs)
        options.require_choice("backend", self.backend, BACKENDS)
        self.table.require_clusterable()
        if self.transform is None:
            self.transform = "relative" if self.table.holds_counts else "none"
        options.require_choice("transform", self.transform, ("relative", "none"))
        if self.transform == "relative" and self.table.first_negative:
            raise InputError(f"relative frequencies need values from 0 up, but {self.table.first_negative}")

    def job(self) -> Job:
        table, clades, resampler = self.table, self.clades, resolve("resampler", self.resample)
        if resampler.step.takes_clades and clades is None:
            raise InputError(f"{resampler.name} resampling needs each object's clade: clades= (--clades FILE)")
        if clades is not None and not resampler.step.takes_clades:
            raise InputError(f"{resampler.name} resampling takes no clades; did you mean resample='intra-clade'?")
        return Job(
            table,
            resampler,
            resolve("distance", self.distance),
            resolve("linkage", self.linkage),
            relative=self.transform == "relative",
            scales=options.as_scales(self.scales),
            seed=options.as_seed(self.seed),
            clades=None if clades is None else options.as_clades(clades, table.labels),
            kept=None if self.mfw is None and not self.culling else most_frequent(table, self.mfw, self.culling),
            batch_size=None if self.batch_size is None else options.whole_number("batch_size", self.batch_size),
        )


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


def as_result(job: Job, totals: Totals, settings: dict[str, Any]) -> Result:
    settings = (settings or settings_of(job)) | {"nboot": totals.nboot}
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
