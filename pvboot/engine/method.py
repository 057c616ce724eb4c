"""From the options that every analysis shares to a job."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

import pvboot
from pvboot.base import options
from pvboot.data.table import as_table
from pvboot.engine.backends import BACKENDS
from pvboot.engine.job import Job
from pvboot.engine.transform import most_frequent
from pvboot.errors import InputError
from pvboot.loading.lifting import resolve_distance, resolve_linkage, resolve_resampler

J = TypeVar("J", bound=Job)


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

    def job(self, kind: type[J]) -> J:
        table, clades, resampler = self.table, self.clades, resolve_resampler(self.resample)
        if resampler.step.takes_clades and clades is None:
            raise InputError(f"{resampler.name} resampling needs each object's clade: clades= (--clades FILE)")
        if clades is not None and not resampler.step.takes_clades:
            raise InputError(f"{resampler.name} resampling takes no clades; did you mean resample='intra-clade'?")
        if resampler.step.is_null and kind is Job:
            raise InputError(
                f"{resampler.name} resampling gives p-values, not AU; use permutation_test (pvboot permute)"
            )
        return kind(
            table,
            resampler,
            resolve_distance(self.distance),
            resolve_linkage(self.linkage),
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
