"""pvclust 2.2's functions. They cluster the columns of the data."""

import operator
import os
import warnings
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import pvboot
from pvboot.base.arrays import Array
from pvboot.base.options import as_scales, require_choice, whole_number
from pvboot.data.table import Table, TableLike, as_table
from pvboot.engine import reporting
from pvboot.errors import InputError, PvbootWarning, warn
from pvboot.loading.lifting import resolve_distance
from pvboot.results.result import Result
from pvboot.trees.tree import Tree
from pvboot_compat import running
from pvboot_compat.names import dotted, match, r_distance, r_linkage
from pvboot_compat.results import (
    PVCLUST_VERSION,
    Provenance,
    RList,
    as_hclust,
    as_linkage,
    assemble,
    fit_as,
    from_result,
    warn_of_doubts,
)
from pvboot_compat.samplers import WEIGHT_ABOVE
from pvboot_compat.streams import USUAL, Kinds, Stream, lecuyer_streams, seeded

RDistance: TypeAlias = Callable[[Array | pd.DataFrame], ArrayLike]
COMPARISONS = {"geq": operator.ge, "leq": operator.le, "gt": operator.gt, "lt": operator.lt}


def columns_as_objects(data: TableLike) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return as_table(data.T if data.columns.astype(str).is_unique else data.T.set_axis(range(1, data.shape[1] + 1)))
    table = as_table(data)
    return Table(table.values.T, range(1, table.shape[1] + 1))


@dataclass
class _OnColumns:
    """A user's distance function, given the data as pvclust gives it."""

    function: RDistance
    columns: pd.Index | None

    @property
    def __name__(self) -> str:
        return getattr(self.function, "__name__", "custom")

    def __call__(self, values: Array) -> Array:
        data = values.T if self.columns is None else pd.DataFrame(values.T, columns=self.columns)
        distances = np.asarray(self.function(data), float)
        is_square = distances.shape == (len(values), len(values))
        return distances.T[np.triu_indices(len(values), 1)] if is_square else distances


def _worker_count(parallel: int | Sized, nboot: int) -> int:
    if isinstance(parallel, bool | np.bool_):
        count = (os.cpu_count() or 1) - 1 if parallel else 1
    else:
        count = len(parallel) if isinstance(parallel, Sized) else whole_number("parallel", parallel)
    # R runs these serially, and so from another generator.
    return count if 2 <= count <= nboot else 1


@dotted
def pvclust(
    data: TableLike,
    method_hclust: str = "average",
    method_dist: str | RDistance = "correlation",
    use_cor: str = "pairwise.complete.obs",
    nboot: int = 1000,
    parallel: int | Sized = False,
    r: Iterable[float] = running.DEFAULT_R,
    store: bool = False,
    weight: bool = False,
    iseed: running.Seeds = None,
    quiet: bool = False,
    *,
    rng_kind: str = USUAL.rng_kind,
    sample_kind: str = USUAL.sample_kind,
    binom_kind: str = USUAL.binom_kind,
    streams: list[Stream] | None = None,
) -> RList:
    """R's pvclust. With an `iseed` that R accepts, `count` equals R's. Returns R's list.

    `parallel` is True or a number of workers. `method_dist` may be a function from the data (features ×
    objects) to condensed or square distances. Without `iseed`, the result's `seed` repeats the run.
    The three kinds are those of R's RNGkind(). `streams` are a running R's own generators, one a worker, in place
    of `iseed` and `parallel`.
    """
    table, nboot = columns_as_objects(data), whole_number("nboot", nboot)
    labels = list(map(str, data.columns)) if isinstance(data, pd.DataFrame) else table.labels  # R allows repeats
    seeds, kinds = running.as_seeds(0 if streams else iseed)[:1], Kinds(rng_kind, sample_kind, binom_kind)
    table.require_clusterable()
    if callable(method_dist):
        distance = resolve_distance(_OnColumns(method_dist, getattr(data, "columns", None)))
    else:
        distance = r_distance(method_dist, use_cor, table.has_missing)
    scales, linkage = running.r_scales(r, table.shape[1], distinct=True), r_linkage(method_hclust)
    if (
        weight
        and max(scales) > WEIGHT_ABOVE
        and (callable(method_dist) or distance.name not in ("correlation", "abscor"))
    ):
        raise InputError("weight=True works only with the correlation and abscor distances")
    pipeline = running.Call(table, distance, linkage, scales).pipeline("row", seeds, by_weight=weight)
    keep = [running.TREES] if store else []
    n_workers = len(streams) if streams else _worker_count(parallel, nboot)
    if not streams:
        streams = lecuyer_streams(seeds[0], n_workers, kinds) if n_workers > 1 else [seeded(seeds[0], kinds)]
    with reporting(False if quiet else None) as progress:
        run = running.run(pipeline, nboot, streams, "joblib" if n_workers > 1 else "serial", progress, keep)

    def hclust(tree: Array) -> RList | None:
        return as_hclust(tree, labels, linkage.name, distance.name)

    x = assemble("pvclust", hclust(run.observed.linkage), run.hits, scales, nboot)
    stored = run.totals[running.TREES].tolist() if store else [[] for _ in scales]
    x.update(store=[list(map(hclust, trees)) for trees in stored], version=PVCLUST_VERSION, seed=seeds[0])
    x.provenance = Provenance(run.cophenetic, streams=run.streams)
    warn_of_doubts(x)
    return x


@dotted
def parPvclust(
    cl: int | Sized | None = None,
    data: TableLike | None = None,
    method_hclust: str = "average",
    method_dist: str | RDistance = "correlation",
    use_cor: str = "pairwise.complete.obs",
    nboot: int = 1000,
    r: Iterable[float] = running.DEFAULT_R,
    store: bool = False,
    weight: bool = False,
    init_rand: bool | None = None,
    iseed: running.Seeds = None,
    quiet: bool = False,
    *,
    rng_kind: str = USUAL.rng_kind,
    sample_kind: str = USUAL.sample_kind,
    binom_kind: str = USUAL.binom_kind,
) -> RList:
    """`pvclust` on a cluster, whose result it returns. `cl` is the number of workers; with none, R runs serially."""
    if data is None:
        raise InputError("parPvclust needs data")
    parallel = False if cl is None else cl
    if init_rand is False and iseed is not None and _worker_count(parallel, whole_number("nboot", nboot)) > 1:
        warn("init_rand=False leaves iseed unused, as in R")
        iseed = None
    given = data, method_hclust, method_dist, use_cor, nboot, parallel, r, store, weight, iseed, quiet
    return pvclust(*given, rng_kind=rng_kind, sample_kind=sample_kind, binom_kind=binom_kind)


def add_support(x: RList, data: TableLike, use_cor: str, seed: int) -> None:
    """Give a result of `pvclust` on this data pvboot's support, as the last column of `edges`, and its `scatter`."""
    table = columns_as_objects(data)
    distance, linkage = r_distance(x.hclust.dist_method, use_cor, table.has_missing), r_linkage(x.hclust.method)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "AU needs three", PvbootWarning)  # x has R's own
        result = pvboot.bootstrap(
            table,
            resample="row",
            transform="none",
            distance=distance.step,
            linkage=linkage.step,
            nboot=int(x.nboot[0]),
            scales=[1],
            seed=seed,
            progress=False,
        )
    x.edges["support"], x.scatter = result.edges["support"].to_numpy(), result.scatter


def msfit(bp: ArrayLike, r: Iterable[float], nboot: ArrayLike) -> RList:
    """The fit of one clade's frequencies `bp` at the scales `r`, as R's list."""
    frequency, scales = np.array(bp, float, ndmin=1), np.array(as_scales(r))
    if frequency.shape != scales.shape or not ((frequency >= 0) & (frequency <= 1)).all():
        raise InputError("bp must hold one frequency, from 0 to 1, for each scale in r")
    return fit_as("pvclust", frequency[None], scales, np.resize(np.asarray(nboot, float), len(scales)))[1][0]


@dotted
def pvpick(x: RList | Result, alpha: float = 0.95, pv: str = "au", type: str = "geq", max_only: bool = True) -> RList:
    """The `clusters` (labels) and `edges` whose value passes the comparison. As in R, reliability is ignored."""
    x = x if isinstance(x, RList) else from_result(x)
    require_choice("pv", pv, [name for name in ("si", "au", "bp", "support") if name in x.edges])
    chosen = np.array(COMPARISONS[match("type", type, list(COMPARISONS))](x.edges[pv], alpha))
    chosen[-1] = False
    tree, labels = Tree(as_linkage(x.hclust)), x.hclust.labels
    edges = (np.flatnonzero(tree.outermost(chosen) if max_only else chosen) + 1).tolist()
    members = (np.sort(tree.leaves(tree.node(edge))).tolist() for edge in edges)
    return RList(
        clusters=[[labels[leaf] if labels else leaf + 1 for leaf in leaves] for leaves in members], edges=edges
    )
