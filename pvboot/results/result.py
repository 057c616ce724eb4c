"""What a bootstrap returns."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pvboot.analyses.affinity import placements
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.base.options import require_choice, require_share
from pvboot.data.metadata import joined
from pvboot.errors import InputError, listing
from pvboot.results.clades import Clades
from pvboot.results.consensus import Consensus
from pvboot.results.cophenetic import Cophenetic
from pvboot.stats.reliability import edge_table
from pvboot.trees.newick import newick
from pvboot.trees.tree import Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MEASURES = ("au", "bp", "si")
SI_SLACK = 4  # 1 − SI is about twice 1 − AU where the clade was not a lucky choice; docs/trust.md has the study
NEARLY_RECURS = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class Result(Clades):
    """A tree and the support for each of its clades."""

    edges: pd.DataFrame
    doubts: pd.Series
    """For each edge that is not reliable, the reason."""
    counts: pd.DataFrame
    """Edge × scale: the replicates that held the clade."""
    replicates: pd.Series
    """For each scale, the replicates whose distances were defined: the denominator of `counts`."""
    cophenetic: Cophenetic
    settings: dict[str, Any]
    metadata: pd.DataFrame
    made_by_length: list[int] = field(default_factory=list)
    """Edges that the tree would lack if all objects were equally long. Known for the Euclidean distance."""
    affinity: pd.DataFrame | None = None
    """With `groups`: object × group, the mean share of each group among an object's nearest labelled company."""
    wandering: pd.Series | None = None
    """With `transfer`: in how many nearly recurring clades a replicate each object is the one that moves."""
    consensus: Consensus | None = None

    @classmethod
    def from_counts(
        cls,
        labels: list[str],
        linkage: Array,
        hits: Array,
        replicates: Array,
        cophenetic: tuple[float, Array],
        settings: dict[str, Any],
        metadata: pd.DataFrame,
        leaf_heights: Array | None = None,
    ) -> Self:
        scales = pd.Index(settings["scales"], dtype=float, name="scale")
        edges, doubts = edge_table(hits, scales.to_numpy(), replicates, Tree(linkage, leaf_heights))
        counts, defined = (
            pd.DataFrame(hits, edges.index, scales),
            pd.Series(replicates, scales, name="replicates"),
        )
        return cls(
            list(labels),
            linkage,
            edges,
            doubts,
            counts,
            defined,
            Cophenetic(*cophenetic),
            settings,
            metadata,
            leaf_heights=leaf_heights,
        )

    @property
    def seed(self) -> Any:
        return self.settings["seed"]

    @property
    def undefined(self) -> int:
        """The number of replicates left out because a distance was undefined."""
        return int(self.nboot * len(self.replicates) - self.replicates.sum())

    @property
    def nboot(self) -> int:
        """The replicates drawn at each scale."""
        return int(self.settings["nboot"])

    @property
    def open_edges(self) -> list[int]:
        """After a run to a `precision`: the edges that are not within it, or not reliable."""
        beyond = self.edges["se_au"] > (self.settings.get("precision") or np.inf)
        return list(self.edges.index[beyond | ~self.edges["reliable"]])

    @property
    def measures(self) -> tuple[str, ...]:
        return MEASURES + ("transfer",) * ("transfer" in self.edges)

    def placements(self) -> pd.DataFrame:
        """With `groups`: the objects that have none, then those that side with another, and with which."""
        if self.affinity is None:
            raise InputError("this run had no groups")
        return placements(self.affinity, self.settings["groups"], self.settings["sources"])

    def held_back(self, alpha: float = 0.95) -> pd.Series:
        """The reliable edges whose AU reaches `alpha` but which are too often false to pick, each with the reason."""
        least_si, edges = 1 - SI_SLACK * (1 - alpha), self.edges.loc[self.pick(alpha, by="au", nested=True)]
        causes = {
            "the objects' unequal lengths may have made it": edges.index.isin(self.made_by_length),
            f"SI is under {least_si:.3g}": (edges["si"] < least_si).to_numpy(),
        }
        reasons = pd.Series(np.select(list(causes.values()), list(causes), ""), edges.index)
        return reasons[reasons != ""]

    def pick(self, alpha: float = 0.95, *, by: str | None = None, nested: bool = False) -> list[int]:
        """The supported edges: reliable, not the root, with AU of at least `alpha`, and not `held_back`.

        With `by` ("au", "bp" or "si"), a reliable edge needs only that value to reach `alpha`. As with pvclust's
        pvpick, a clade inside a picked one is left out unless `nested` is true.
        """
        require_share("alpha", alpha)
        require_choice("by", by or "au", MEASURES)
        # A run with too few scales for AU still measures BP.
        trusted = self.edges["reliable"] | self.edges["au"].isna()
        chosen = np.array((self.edges[by or "au"] >= alpha) & trusted)
        if by is None:
            chosen[self.held_back(alpha).index - 1] = False
        chosen[-1] = False
        return (np.flatnonzero(chosen if nested else self.tree.outermost(chosen)) + 1).tolist()

    def summary(self, alpha: float = 0.95, *, confidence: float = 0.95, limit: int = 20) -> str:
        """The supported clades and the warnings, as text."""
        picked, edges = self.pick(alpha, nested=True), self.edges
        lines = [f"{len(picked):,} of {len(edges) - 1:,} clades are supported (AU ≥ {alpha:g})"]
        if picked:
            lines = [f"{lines[0]}:", "   edge     AU     BP  members"]
        for edge in sorted(sorted(picked, key=lambda edge: -edges.at[edge, "size"])[:limit]):
            au, bp = edges.loc[edge, ["au", "bp"]]
            lines.append(f"{edge:7}  {au:.3f}  {bp:.3f}  {self._sketch(edge)}")
        if len(picked) > limit:
            lines.append(f"    and {len(picked) - limit:,} smaller ones")
        for title, reasons in {"Held back despite their AU": self.held_back(alpha), "Unreliable": self.doubts}.items():
            lines += [f"{title} ({len(reasons):,}):"] * bool(len(reasons))
            for reason, group in reasons.groupby(reasons):
                lines.append(f"    {reason}: edge {listing(group.index, 12, quote=False)}")
        if self.doubts.str.contains("standard error|too few").any():
            lines.append("    more replicates (nboot, or precision=0.01) would settle many of these")
        lines += self._companion_lines(limit)
        if precision := self.settings.get("precision"):
            left = f"edge {listing(self.open_edges, 12, quote=False)}" if self.open_edges else "none"
            lines.append(f"Precision {precision:g} after {self.nboot:,} replicates a scale; left open: {left}")
        if self.undefined:
            lines.append(f"Left out: {self.undefined:,} replicates with an undefined distance")
        return "\n".join([*lines, self.cophenetic.describe(confidence)])

    def _sketch(self, edge: int) -> str:
        """The members or, for a large clade of counted chunks, how many each source gives."""
        leaves = self.tree.leaves(self.node(edge))
        if "source" not in self.metadata or len(leaves) <= self._on_a_line:
            return self.name_members(edge)
        shares = self.metadata["source"].iloc[leaves].value_counts()
        return listing((f"{count:,} of {source}" for source, count in shares.items()), 4, quote=False)

    def _companion_lines(self, limit: int) -> list[str]:
        lines = []
        if self.affinity is not None:
            placed = self.placements()
            for title, rows in placed.groupby(np.where(placed["group"].isna(), "With no group", "Against their group")):
                lines.append(f"{title}, {len(rows):,} objects side with:")
                for label, row in rows[:limit].iterrows():
                    own = "" if pd.isna(row["group"]) else f" ({row['group']})"
                    lines.append(f"    {label}{own}: {row['sides_with']} {row['affinity']:.2f}")
                lines += [f"    and {len(rows) - limit:,} more"] * (len(rows) > limit)
        if self.wandering is not None:
            near = (self.edges["transfer"] >= NEARLY_RECURS) & ~self.edges.index.isin(self.pick(nested=True))
            lines.append(f"{near[:-1].sum():,} other clades nearly recur (transfer support ≥ {NEARLY_RECURS:g})")
            most = self.wandering[self.wandering > 0].nlargest(5)
            lines += ["Wandering most: " + ", ".join(f"{label} {moves:.2f}" for label, moves in most.items())] * bool(
                len(most)
            )
        return lines

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self.summary(limit=10)}"

    def describe(self) -> str:
        return (
            "pvboot result: {n:,} objects, {resample} resampling, {distance} distance, {linkage} linkage, "
            "{n_scales} scales × {nboot:,} replicates, seed {seed}"
        ).format(n=len(self.labels), n_scales=len(self.replicates), **self.settings)

    def _repr_html_(self) -> str:
        from pvboot.report import notebook_view

        return notebook_view(self)

    def with_metadata(self, metadata: pd.DataFrame) -> Self:
        """A copy with more metadata, joined by label."""
        return replace(self, metadata=joined(self.metadata, metadata))

    def report(self, path: PathLike, **options: Any) -> None:
        """Write the offline HTML report. Takes `alpha`, `confidence`, `title` and `plot`'s colour options."""
        from pvboot.report import write_report

        write_report(self, path, **options)

    def to_newick(self, support: str = "au") -> str:
        """The tree, with `support` on each inner node. An unreliable edge gets no AU or SI."""
        require_choice("support", support, self.measures)
        shown = self.edges["reliable"] | (support not in ("au", "si"))
        values = [f"{value:.4f}" if show else "" for value, show in zip(self.edges[support], shown, strict=True)]
        return newick(self.tree, self.labels, values)

    def plot(self, path: PathLike | None = None, **options: Any) -> "Axes":
        """Draw the dendrogram; see `pvboot.plots.dendrogram.plot_dendrogram` for the options."""
        from pvboot.plots.dendrogram import plot_dendrogram

        return plot_dendrogram(self, path, **options)

    def plot_fit(self, edge: int, path: PathLike | None = None, **options: Any) -> "Axes":
        """Draw the curve from which an edge's AU was taken. Takes `ax`, `title` and `size`."""
        from pvboot.plots.diagnostics import plot_fit

        return plot_fit(self, edge, path, **options)

    def plot_errors(self, path: PathLike | None = None, **options: Any) -> "Axes":
        """Draw each edge's standard error against its support. Takes `by`, `ax`, `title` and `size`."""
        from pvboot.plots.diagnostics import plot_errors

        return plot_errors(self, path, **options)

    def save(self, path: PathLike) -> None:
        """Write the file that `pvboot.load` reads."""
        from pvboot.results.storage import save

        save(self, path)
