"""Proof that pvboot agrees with R's pvclust on a table: exactly under R's stream, statistically under its own."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ParamSpec

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from pvboot.base.arrays import Array
from pvboot.base.options import require_share, whole_number
from pvboot.data.table import TableLike
from pvboot.engine import Progress
from pvboot.errors import InputError, PvbootWarning, listing
from pvboot.loading.lifting import (
    DistanceChoice,
    LinkageChoice,
    ResamplerChoice,
    resolve_distance,
    resolve_linkage,
)
from pvboot.results.result import Result
from pvboot_compat import running
from pvboot_compat.bridge import r_pvclust, require_pvclust
from pvboot_compat.names import dotted, r_distance, r_linkage
from pvboot_compat.pvclust_api import columns_as_objects
from pvboot_compat.results import as_hclust, assemble, to_result
from pvboot_compat.streams import seeded

TOLERANCE = 1e-8
P = ParamSpec("P")


@dataclass(frozen=True, repr=False)
class Check:
    """`table` has a row for each of R's edges. `problems` is empty if the two sides agree."""

    table: pd.DataFrame
    problems: list[str]
    method: str

    @property
    def agrees(self) -> bool:
        """Whether no test found a difference."""
        return not self.problems

    def __bool__(self) -> bool:
        return self.agrees

    @property
    def verdict(self) -> str:
        """The outcome in one line."""
        return "AGREE with pvclust" if self.agrees else f"DISAGREE with pvclust: {'; '.join(self.problems)}"

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.4g}'.format)}\n{self.method}\n{self.verdict}"


def _edges_by_members(result: Result) -> dict[frozenset[str], int]:
    return {frozenset(result.members(edge)): edge for edge in result.edges.index}


def _fisher(first: Array, second: Array, each: int) -> Array:
    """Fisher's exact test, two-sided, on the hits in two samples of one size."""
    return np.minimum(1, 2 * hypergeom.cdf(np.minimum(first, second), 2 * each, first + second, each))


@dotted
def check_against_pvclust(
    data: TableLike,
    method_hclust: str = "average",
    method_dist: str = "correlation",
    use_cor: str = "pairwise.complete.obs",
    *,
    nboot: int = 1000,
    r: Iterable[float] = running.DEFAULT_R,
    seed: int = 1,
    level: float = 0.001,
    distance: DistanceChoice | None = None,
    linkage: LinkageChoice | None = None,
    resample: ResamplerChoice = "row",
) -> Check:
    """Run R's pvclust and pvboot on the columns of `data` (or a Table's objects) and compare them.

    `distance`, `linkage` and `resample` put your own plugins on pvboot's side, in place of those that
    `method_dist` and `method_hclust` name. `level` is the chance that correct code fails the statistical test.
    Returns a `Check`, which is true if the two agree.
    """
    require_pvclust()
    require_share("level", level)
    table, nboot = columns_as_objects(data), whole_number("nboot", nboot)
    if not running.suits_r([whole_number("seed", seed, None)]):
        raise InputError("seed must be one that R accepts: below 2^31")
    table.require_clusterable()
    in_r = r_distance(method_dist, use_cor, table.has_missing), r_linkage(method_hclust)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PvbootWarning)
        call = running.Call(
            table,
            in_r[0] if distance is None else resolve_distance(distance),
            in_r[1] if linkage is None else resolve_linkage(linkage),
            running.r_scales(r, table.shape[1], distinct=True),
        )
        runs = []
        for pipeline in call.pipeline("row", [seed]), call.native_pipeline(resample, abs(seed)):
            run = running.run(pipeline, nboot, [seeded(seed)], "serial", Progress(False))
            hclust = as_hclust(run.observed.linkage[:, :4], table.labels, call.linkage.name, call.distance.name)
            runs.append(to_result(assemble("pvclust", hclust, run.hits, call.scales, nboot)))
        theirs = r_pvclust(
            table, method_hclust=in_r[1].name, method_dist=in_r[0].name, use_cor=use_cor, nboot=nboot, r=r, iseed=seed
        )
    return _compare(theirs, *runs, nboot=nboot, level=level)


def _compare(theirs: Result, exact: Result, fast: Result, *, nboot: int, level: float) -> Check:
    ours = _edges_by_members(exact)
    partners = pd.Series({edge: ours.get(members, 0) for members, edge in _edges_by_members(theirs).items()})
    found, scales = partners > 0, theirs.counts.columns
    rows, expected = partners.clip(1).to_numpy() - 1, theirs.counts.to_numpy()
    hclust = as_hclust(exact.linkage, exact.labels, "", "")
    fitted = [
        assemble("pvclust", hclust, run.counts.to_numpy(), scales, nboot).edges.iloc[rows] for run in (exact, fast)
    ]
    r_figures = theirs.edges[[name.replace(".", "_") for name in fitted[0]]].to_numpy()
    hits, heights = fast.counts.to_numpy()[rows], theirs.edges["height"].to_numpy()
    pooled = _fisher(hits.sum(axis=1), expected.sum(axis=1), nboot * len(scales))
    # Bonferroni: half of the level for the edges' pooled counts, and half for the single cells.
    p_values = np.minimum(pooled, _fisher(hits, expected, nboot).min(axis=1) * len(scales)) * 2 * len(rows)
    columns = {
        "height_gap": abs(exact.edges["height"].to_numpy()[rows] - heights) / (abs(heights).max() or 1),
        "au_R": theirs.edges["au"].to_numpy(),
        "au_exact": fitted[0]["au"].to_numpy(),
        "cells_off": (exact.counts.to_numpy()[rows] != expected).sum(axis=1),
        "fit_gap": abs(fitted[0].to_numpy() - r_figures).max(axis=1),
        "au_fast": fitted[1]["au"].to_numpy(),
        "p_adjusted": np.minimum(p_values, 1),
    }
    table = pd.DataFrame(columns, theirs.edges.index).where(found, axis=0).assign(au_R=columns["au_R"])
    failures = {
        "pvboot's tree lacks the clade of edge": ~found,
        "the height differs at edge": table["height_gap"] > TOLERANCE,
        "counts under R's stream differ at edge": table["cells_off"] > 0,
        "the fit differs at edge": (table["fit_gap"] > TOLERANCE) & (table["cells_off"] == 0),
        "counts under the fast streams differ by more than chance at edge": table["p_adjusted"] < level,
    }
    problems = [f"{what} {listing(table.index[at], quote=False)}" for what, at in failures.items() if at.any()]
    table.insert(0, "members", [theirs.name_members(edge, 2) for edge in table.index])
    table["agrees"] = ~np.any(list(failures.values()), axis=0)
    method = (
        f"To agree, counts under R's stream must be equal, with heights and fits within {TOLERANCE:g}, and those under "
        f"the fast streams must pass Fisher's exact test, Bonferroni-adjusted, at level {level:g}."
    )
    return Check(table, problems, method)


def _asserting(compare: Callable[P, Check]) -> Callable[P, Check]:
    def assert_agrees_with_pvclust(*arguments: P.args, **options: P.kwargs) -> Check:
        """`check_against_pvclust` for a test suite. Returns its `Check`, or raises AssertionError with the table."""
        __tracebackhide__ = True
        check = compare(*arguments, **options)
        if not check.agrees:
            raise AssertionError(f"{check.verdict}\n{check!r}")
        return check

    return assert_agrees_with_pvclust


assert_agrees_with_pvclust = _asserting(check_against_pvclust)
