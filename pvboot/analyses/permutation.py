"""`permutation_test`: is there any structure at all, and in which clades?"""

import logging
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pvboot.analyses.null_job import NullJob
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.base.options import require_choice, require_share, whole_number
from pvboot.data.table import as_table
from pvboot.engine.job import Task
from pvboot.engine.method import Setup, settings_of
from pvboot.engine.progress import reporting
from pvboot.engine.scheduler import Engine
from pvboot.errors import InputError
from pvboot.results.clades import Clades
from pvboot.results.cophenetic import Cophenetic
from pvboot.trees.tree import Tree, split_linkage

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NULLS = ("tokens", "values")
DEFAULT_NPERM = 999
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class PermutationResult(Clades):
    """Tests against a null of no structure. They are not support: a small p says that a clade's members differ."""

    edges: pd.DataFrame
    """`p_raw` is NaN for a clade that was not reached. `p_value` is adjusted for the whole tree, and 1 there."""
    statistic: float
    null_statistics: Array
    cophenetic: Cophenetic
    """The tree's correlation, and that of each shuffled table's tree with its own distances."""
    settings: dict[str, Any]

    @property
    def p_value(self) -> float:
        """For the whole table."""
        return float(self.edges["p_value"].iloc[-1])

    @property
    def cophenetic_p_value(self) -> float:
        return _p_value(self.cophenetic.original, self.cophenetic.values)

    @property
    def seed(self) -> int:
        return int(self.settings["seed"])

    def homogeneous(self) -> list[int]:
        """The largest clades in which no structure was found."""
        return (np.flatnonzero(self.tree.outermost(~self.edges["significant"].to_numpy())) + 1).tolist()

    def summary(self, limit: int = 20) -> str:
        edges, alpha = self.edges, self.settings["alpha"]
        verdict = "The table has structure" if self.p_value <= alpha else "No structure was found"
        shuffles = f"{len(self.null_statistics):,} shuffles of its {self.settings['null']}"
        lines = [f"{verdict}: p = {self.p_value:.3g}, from {shuffles}"]
        if self.p_value <= alpha and self.settings["by_clade"]:
            differ = edges["significant"].sum()
            uniform = sorted(self.homogeneous(), key=lambda edge: -edges.at[edge, "size"])
            lines.append(f"The members differ in {differ:,} of {len(edges):,} clades (family-wise level {alpha:g})")
            lines += ["No structure was found within:", "   edge      p  members"] * bool(uniform)
            lines += [
                f"{edge:7}  {edges.at[edge, 'p_value']:.3f}  {self.name_members(edge)}" for edge in uniform[:limit]
            ]
            lines += [f"    and {len(uniform) - limit:,} smaller ones"] * (len(uniform) > limit)
        return "\n".join(
            [
                *lines,
                f"{self.cophenetic.describe()}; p = {self.cophenetic_p_value:.3g}",
            ]
        )

    def __repr__(self) -> str:
        return self.summary(10)

    def plot(self, path: PathLike | None = None, **options: Any) -> "Axes":
        """The tree with the p-value of each clade that was tested. Takes `ax`, `title`, `sideways` and `size`."""
        from pvboot.plots.annotated import plot_annotated

        tested = self.edges["p_raw"].notna()
        texts = [
            f"{p:.3f}".lstrip("0") if shown else None for p, shown in zip(self.edges["p_value"], tested, strict=True)
        ]
        shaded = [self.node(edge) for edge in self.homogeneous() if tested[edge]]
        key = "Adjusted p-value for structure within the clade; shaded where none was found"
        return plot_annotated(self.tree, self.labels, texts, key, path, shaded=shaded, **options)


def _p_value(observed: float, null: Array) -> float:
    """The table itself counts as one of the shuffles, so this is never 0."""
    return float((1 + np.count_nonzero(~(null < observed - ROUNDING * (1 + abs(observed))))) / (1 + len(null)))


def permutation_test(
    table: Any,
    *,
    null: str | None = None,
    nperm: int = DEFAULT_NPERM,
    alpha: float = 0.05,
    by_clade: bool = True,
    progress: bool | None = None,
    **options: Any,
) -> PermutationResult:
    """Test the table, then each clade within its own members, from the root down.

    Args:
        null: "tokens" shuffles the tokens among the objects, keeping their lengths and the features' totals; it
            is the default for counts. "values" shuffles each feature's values across the objects.
        nperm: Shuffles for a clade. A small clade gets more if it needs them to be able to reach `alpha`.
        alpha: The family-wise error rate. Clades inside one that does not reach it are not tested.
        by_clade: False tests only the whole table.
        options: `distance`, `linkage`, `transform`, `mfw`, `culling`, `seed`, `n_jobs` and `backend`, as for
            `bootstrap`.
    """
    table, nperm = as_table(table), whole_number("nperm", nperm)
    require_share("alpha", alpha, example=0.05, above_zero=True)
    null = null or ("tokens" if table.holds_counts else "values")
    require_choice("null", null, NULLS)
    if unknown := sorted(options.keys() & {"nboot", "scales", "clades"}):
        raise InputError(f"a permutation test takes no {unknown[0]}; its size is nperm")
    options.setdefault("resample", f"permutation:{null}")
    setup = Setup(table, scales=[1], **options)
    with reporting(progress) as bar:
        job = setup.job(NullJob)
        if not job.resampler.step.is_null:
            raise InputError(f"{job.resampler.title} does not draw from a null of no structure")
        logging.getLogger("pvboot").info("%s, seed %s", job.describe(), job.seed)
        with Engine(job, setup.backend, setup.n_jobs, nperm, bar) as engine:
            edges, statistics, correlations = _descend(engine, job, nperm, alpha, by_clade)
    settings = settings_of(job) | {"null": null, "nperm": nperm, "alpha": alpha, "by_clade": by_clade}
    linkage, leaf_heights = split_linkage(job.tree)
    cophenetic = Cophenetic(job.cophenetic, correlations[None], shuffled=True)
    return PermutationResult(
        table.labels,
        linkage,
        edges,
        float(statistics[0]),
        statistics[1:],
        cophenetic,
        settings,
        leaf_heights=leaf_heights,
    )


def _descend(
    engine: Engine, job: NullJob, nperm: int, alpha: float, by_clade: bool
) -> tuple[pd.DataFrame, Array, Array]:
    """A clade of m of the n objects gets the share (m − 1)/(n − 1) of alpha (Kimes et al., 2017)."""
    tree = Tree(job.tree)
    raw, adjusted = np.full(tree.n - 1, np.nan), np.ones(tree.n - 1)
    waiting, planned = [(tree.root, 0.0)], 0
    while waiting:
        node, above = waiting.pop()
        edge, share = node - tree.n + 1, (tree.size[node] - 1) / (tree.n - 1)
        count = nperm if node == tree.root else max(nperm, math.ceil(2 / (alpha * share)))
        engine.progress.expect(planned := planned + count)
        clade = job.clade(edge)
        rows = _shuffle(engine, edge, count)
        rows = rows[np.isfinite(rows[:, 2])]
        statistics = _combined(np.vstack([clade.observed, rows[:, 2:]]), job.resampler.step.draws == "tokens")
        if node == tree.root:
            of_root = statistics, rows[:, 1]
        raw[edge - 1] = _p_value(statistics[0], statistics[1:])
        adjusted[edge - 1] = min(1, max(above, raw[edge - 1] / share))
        if by_clade and adjusted[edge - 1] <= alpha:
            waiting += [(child, adjusted[edge - 1]) for child in tree.children[edge - 1].tolist() if child >= tree.n]
    columns = {"size": tree.size[tree.n :], "height": tree.height[tree.n :], "p_raw": raw, "p_value": adjusted}
    edges = pd.DataFrame(columns | {"significant": adjusted <= alpha}, pd.RangeIndex(1, tree.n, name="edge"))
    return edges, *of_root


def _combined(statistics: Array, both: bool) -> Array:
    """The larger of the two statistics, once standardised. The table and its shuffles are treated alike, so the
    test stays exact. Shuffling values keeps the mean distance, so there the first says nothing."""
    statistics = statistics if both else statistics[:, 1:]
    spread = statistics.std(axis=0)
    return ((statistics - statistics.mean(axis=0)) / np.where(spread > ROUNDING, spread, np.inf)).max(axis=1)


def _shuffle(engine: Engine, edge: int, count: int) -> Array:
    """One row a shuffle, in order: its number, its cophenetic correlation and its two statistics."""
    rows = []
    for tally in engine.tallies([Task(edge, 0, count)], fresh=True):
        rows += tally.extras["null"]
    table = np.concatenate(rows)
    return table[np.argsort(table[:, 0])]
