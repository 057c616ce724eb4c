"""Results as R shapes them, and the way to and from pvboot's own."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from pvboot.base.arrays import Array, object_count
from pvboot.errors import InputError, listing, warn
from pvboot.results.cophenetic import Cophenetic
from pvboot.results.result import Result
from pvboot.results.settings import Settings
from pvboot.stats.fit import PVCLUST_RULE, Fit, FitRule, fit_curves
from pvboot.stats.reliability import doubts
from pvboot.trees.tree import Tree

if TYPE_CHECKING:
    from pvboot_compat.streams import Stream


@dataclass(frozen=True)
class Provenance:
    """What pvboot knows about a run, and R's object has no part for."""

    cophenetic: Cophenetic | None = None
    resample: str | None = None
    highlighted: list[str] | None = None
    streams: "list[Stream] | None" = None
    """R's generators as the run left them."""


class RList(dict[str, Any]):
    """An R list, whose parts may be anything. A part is `x["dist.method"]` or `x.dist_method`."""

    r_class: str | None = None
    provenance: Provenance = Provenance()

    def __init__(self, r_class: str | None = None, /, **parts: object) -> None:
        super().__init__({name.replace("_", "."): part for name, part in parts.items()})
        self.r_class = r_class

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name.replace("_", ".")]
        except KeyError:
            raise AttributeError(f"there is no part {name!r}; the parts are {', '.join(self)}") from None

    def __setattr__(self, name: str, part: object) -> None:
        if name in ("r_class", "provenance"):
            super().__setattr__(name, part)
        else:
            self[name.replace("_", ".")] = part

    def __repr__(self) -> str:
        if self.r_class not in FLAVOURS:
            return super().__repr__()
        head = f"{self.r_class} result: {self.hclust.method} linkage, {self.hclust.dist_method} distance"
        return f"{head}\n{self.edges.round(3)}"


@dataclass(frozen=True)
class Distances:
    """R's dist object."""

    values: Array
    labels: list[str]
    method: str

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: int | slice | Array) -> float | Array:
        return self.values[index]

    @property
    def size(self) -> int:
        return object_count(len(self))


@dataclass(frozen=True)
class Flavour:
    """How one of the two programs fits and what it reports."""

    rule: FitRule
    measures: tuple[str, ...]
    raw_bp_without_fit: bool


FLAVOURS = {
    "pvclust": Flavour(PVCLUST_RULE, ("si", "au", "bp"), False),
    "trueTree": Flavour(FitRule(margin=0.0, least_scales=2), ("au", "bp"), True),
}


def as_hclust(linkage: Array, labels: list[str], method: str, dist_method: str) -> RList | None:
    if np.isnan(linkage[0, 0]):
        return None
    linkage = np.column_stack([np.sort(linkage[:, :2], axis=1), linkage[:, 2:]])
    tree = Tree(linkage)
    merge = np.where(tree.children < tree.n, -tree.children - 1, tree.children - tree.n + 1)
    parts = {"merge": merge, "height": linkage[:, 2], "order": tree.order + 1, "labels": labels}
    return RList("hclust", **parts, method=method, call=None, dist_method=dist_method)


def as_linkage(hclust: RList) -> Array:
    merge = np.asarray(hclust["merge"], int)
    n = len(merge) + 1
    children, sizes = np.where(merge < 0, -merge - 1, merge + n - 1), [1] * n
    for left, right in children.tolist():
        sizes.append(sizes[left] + sizes[right])
    return np.column_stack([children, hclust["height"], sizes[n:]]).astype(float)


def fit_as(r_class: str, frequency: Array, r: Array, nboot: Array) -> tuple[Fit, list[RList]]:
    """The fit by that program's rule, and its msfit object for each edge."""
    flavour = FLAVOURS[r_class]
    fit = fit_curves(frequency, r, nboot, flavour.rule)
    columns, measures = fit.columns, flavour.measures
    if flavour.raw_bp_without_fit:
        columns["bp"] = np.where(fit.fitted, columns["bp"], frequency[:, np.argmin(abs(r - 1))])
    fits = []
    for edge, used in enumerate(fit.used):
        msfit = RList(
            "msfit",
            p=Numbers({name: float(columns[name][edge]) for name in measures}),
            se=Numbers({name: float(columns[f"se_{name}"][edge]) for name in measures}),
            coef=Numbers({name: float(columns[name][edge]) for name in "vc"}),
            df=float(used.sum() - 2) if fit.fitted[edge] else 0.0,
            rss=float(fit.rss[edge]),
            pchi=float(columns["pchi"][edge]),
        )
        fits.append(msfit)
        if fit.fitted[edge]:
            msfit.update(use=used, r=r[used], zz=fit.z[edge, used])
    return fit, fits


class Numbers(RList):
    """R's named numeric vector."""

    def __init__(self, numbers: dict[str, float]) -> None:
        super().__init__(**numbers)


def assemble(r_class: str, hclust: RList | None, hits: Array, r: ArrayLike, nboot: ArrayLike) -> RList:
    """The parts that both programs' results have."""
    r = np.asarray(r, float)
    nboot, measures = np.broadcast_to(nboot, r.shape).astype(float), FLAVOURS[r_class].measures
    fit, fits = fit_as(r_class, hits / nboot, r, nboot)
    index = pd.RangeIndex(1, len(hits) + 1)
    names = [*measures, *(f"se_{name}" for name in measures), "v", "c", "pchi"]
    edges = pd.DataFrame({name.replace("_", "."): fit.columns[name] for name in names}, index)
    count = pd.DataFrame(hits, index, [f"r{number}" for number in range(1, len(r) + 1)])
    return RList(r_class, hclust=hclust, edges=edges, count=count, msfit=fits, nboot=nboot, r=r)


def doubts_about(x: RList) -> pd.Series:
    """pvboot's judgement of the AU values that R's rule gives."""
    hits, nboot = np.asarray(x["count"]), np.broadcast_to(x.nboot, len(x.r))
    fit = fit_curves(hits / nboot, np.asarray(x.r), nboot, FLAVOURS[str(x.r_class)].rule)
    return doubts(fit, hits, nboot, Tree(as_linkage(x.hclust)))


def warn_of_doubts(x: RList) -> None:
    reasons = doubts_about(x)
    if len(reasons):
        groups = (f"{listing(group.index, 100, quote=False)} ({reason})" for reason, group in reasons.groupby(reasons))
        warn(f"AU is given as R gives it, but is unreliable for edges {'; '.join(groups)}. A larger nboot helps")


def to_result(x: RList | Result) -> Result:
    """A trueTree or pvclust result as a `pvboot.Result`, with R's figures and pvboot's `reliable`."""
    if isinstance(x, Result):
        return x
    if not (isinstance(x, RList) and x.r_class in FLAVOURS):
        raise InputError(f"expected the result of trueTree or pvclust, not a {type(x).__name__}")
    hclust, nboot = x.hclust, np.broadcast_to(x.nboot, len(x.r)).astype(int)
    labels = [str(label) for label in (range(1, len(x.edges) + 2) if hclust.labels is None else hclust.labels)]
    seed = x.get("seed")
    settings = Settings(
        resample=x.provenance.resample or ("row" if x.r_class == "pvclust" else "trueTree's"),
        distance=hclust.get("dist.method") or "custom",
        linkage=hclust.method,
        transform="relative" if x.r_class == "trueTree" else "none",
        scales=np.asarray(x.r, float).tolist(),
        nboot=int(nboot.max()),
        seed=None if seed is None else np.asarray(seed).tolist(),
        fit=x.r_class,
    )
    cophenetic = x.provenance.cophenetic or Cophenetic(np.nan, np.empty((len(nboot), 0)))
    metadata = pd.DataFrame(x.get("metaTable"), index=None if "metaTable" in x else labels).set_axis(labels)
    result = Result.from_counts(
        labels, as_linkage(hclust), np.asarray(x["count"]), nboot, cophenetic, settings, metadata
    )
    reasons, edges = doubts_about(x), result.edges
    theirs = {name.replace(".", "_"): column.to_numpy() for name, column in x.edges.items()}
    return replace(result, edges=edges.assign(**theirs, reliable=~edges.index.isin(reasons.index)), doubts=reasons)


def from_result(result: Result) -> RList:
    """A `pvboot.Result` in the shape of pvclust's."""
    hclust = as_hclust(result.linkage, result.labels, result.settings.linkage, result.settings.distance)
    x = assemble("pvclust", hclust, result.counts.to_numpy(), result.counts.columns, result.replicates.clip(1))
    x.edges = result.edges.rename(columns=lambda name: name.replace("_", "."))[x.edges.columns].rename_axis(None)
    x.update(store=[[] for _ in x.r], version=PVCLUST_VERSION)
    return x


PVCLUST_VERSION = (2, 2, 0)
