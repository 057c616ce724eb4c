"""`variance_test`: how much AU and BP vary from run to run, and whether the standard errors say so."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pvboot.analyses.bootstrap import as_result
from pvboot.base.options import whole_number
from pvboot.engine.job import Job
from pvboot.engine.method import Setup
from pvboot.engine.progress import reporting
from pvboot.engine.scheduler import Engine
from pvboot.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class VarianceTest:
    summary: pd.DataFrame
    """A row an nboot: the worst edge's AU and BP range in points, and the median of spread ÷ standard error."""
    edges: pd.DataFrame
    """A row an nboot and edge: the mean, range and standard deviation over the runs, and the typical error."""
    seed: int

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.2f}".format)


def spread(runs: list[pd.DataFrame]) -> pd.DataFrame:
    """For each edge, how AU and BP vary over the runs' edge tables."""
    figures: dict[str, Any] = {}
    for name in "au", "bp":
        values = np.array([run[name] for run in runs])
        figures |= {f"{name}_mean": values.mean(axis=0), f"{name}_range": np.ptp(values, axis=0)}
        figures[f"{name}_sd"] = values.std(axis=0, ddof=1)
    return pd.DataFrame(figures, runs[0].index)


def variance_test(
    table: Any, *, nboot: Any = (100, 1000, 10_000), runs: int = 20, progress: bool | None = None, **options: Any
) -> VarianceTest:
    """Repeat the bootstrap `runs` times at each `nboot`. Other options are those of `bootstrap`."""
    sizes = list(dict.fromkeys(whole_number("nboot", size) for size in np.atleast_1d(nboot).tolist()))
    runs = whole_number("runs", runs, 2)
    if not sizes:
        raise InputError("nboot must give at least one number")
    with reporting(progress) as bar:
        setup = Setup(table, **options)
        job, tables = setup.job(Job), {}
        seed, n_scales = job.seed, len(job.scales)
        logging.getLogger("pvboot").info("%s, %s runs, seed %s", job.describe(), runs, seed)
        with Engine(job, setup.backend, setup.n_jobs, max(sizes), bar) as engine:
            bar.expect(runs * sum(sizes) * n_scales)
            for size in sizes:
                seeds = np.random.SeedSequence(seed, spawn_key=(size,)).generate_state(runs, np.uint64).tolist()
                edges = [as_result(job, engine.fill(engine.blank(size), seed=one)).edges for one in seeds]
                errors = {
                    f"se_{name}": np.sqrt(np.mean([run[f"se_{name}"] ** 2 for run in edges], 0))
                    for name in ("au", "bp")
                }
                tables[size] = spread(edges).assign(
                    **errors, reliable=np.all([run["reliable"] for run in edges], axis=0)
                )
    summary = {size: _summarise(edges) for size, edges in tables.items()}
    by_nboot = pd.DataFrame(summary.values(), pd.Index(summary, name="nboot"))
    return VarianceTest(by_nboot, pd.concat(tables, names=["nboot"]), seed)


def _summarise(edges: pd.DataFrame) -> dict[str, Any]:
    fitted = edges[edges["se_au"] > 0]
    return {
        "au_spread": 100 * edges["au_range"].max(),
        "bp_spread": 100 * edges["bp_range"].max(),
        "worst_edge": edges["au_range"].fillna(0).idxmax(),
        "au_sd_over_se": (fitted["au_sd"] / fitted["se_au"]).median(),
        "bp_sd_over_se": (fitted["bp_sd"] / fitted["se_bp"]).median(),
    }
