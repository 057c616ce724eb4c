"""The figures of a bootstrap, and the verdicts that follow from them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from pvboot.base import defaults
from pvboot.base.arrays import Array
from pvboot.base.options import require_choice, require_share
from pvboot.errors import InputError
from pvboot.results.clades import Clades
from pvboot.results.consensus import Consensus
from pvboot.results.cophenetic import Cophenetic
from pvboot.results.settings import Settings
from pvboot.stats.placements import placements
from pvboot.stats.reliability import edge_table
from pvboot.trees.tree import Tree

MEASURES = ("au", "bp", "si")
SI_SLACK = 4  # 1 − SI is about twice 1 − AU where the clade was not a lucky choice; docs/trust.md has the study


@dataclass(frozen=True, eq=False, repr=False)
class Record(Clades):
    """A `Result` without the ways to show and store it."""

    edges: pd.DataFrame
    doubts: pd.Series
    """For each edge that is not reliable, the `Doubt`."""
    counts: pd.DataFrame
    """Edge × scale: the replicates that held the clade."""
    replicates: pd.Series
    """For each scale, the replicates whose distances were defined: the denominator of `counts`."""
    cophenetic: Cophenetic
    settings: Settings
    metadata: pd.DataFrame
    made_by_length: list[int] = field(default_factory=list)
    """Edges that the tree would lack if all objects were equally long. Known for the Euclidean distance."""
    affinity: pd.DataFrame | None = None
    """With `groups`: object × group, the mean share of each group among an object's nearest labelled company."""
    wandering: pd.Series | None = None
    """With `transfer`: how many clades each object spoils by moving, in an average replicate."""
    consensus: Consensus | None = None

    @classmethod
    def from_counts(
        cls,
        labels: list[str],
        linkage: Array,
        hits: Array,
        replicates: Array,
        cophenetic: Cophenetic,
        settings: Settings,
        metadata: pd.DataFrame,
        leaf_heights: Array | None = None,
    ) -> Self:
        """The result that `hits[edge, scale]` out of `replicates[scale]` give."""
        scales = pd.Index(settings.scales, dtype=float, name="scale")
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
            cophenetic,
            settings,
            metadata,
            leaf_heights=leaf_heights,
        )

    @property
    def seed(self) -> int | list[int] | None:
        """What repeats the run."""
        return self.settings.seed

    @property
    def undefined(self) -> int:
        """The number of replicates left out because a distance was undefined."""
        return int(self.nboot * len(self.replicates) - self.replicates.sum())

    @property
    def nboot(self) -> int:
        """The replicates drawn at each scale."""
        return self.settings.nboot

    @property
    def open_edges(self) -> list[int]:
        """After a run to a `precision`: the edges that are not within it, or not reliable."""
        beyond = self.edges["se_au"] > (self.settings.precision or np.inf)
        return list(self.edges.index[beyond | ~self.edges["reliable"]])

    @property
    def measures(self) -> tuple[str, ...]:
        """The columns of `edges` that say how firm a clade is."""
        return (*MEASURES, "transfer") if "transfer" in self.edges else MEASURES

    def placements(self) -> pd.DataFrame:
        """With `groups`: the objects that have none, then those that side with another, and with which."""
        if self.affinity is None or self.settings.groups is None:
            raise InputError("this run had no groups")
        return placements(self.affinity, self.settings.groups, self.settings.sources)

    def held_back(self, alpha: float = defaults.ALPHA) -> pd.Series:
        """The reliable edges whose AU reaches `alpha` but which are too often false to pick, each with the reason."""
        least_si, edges = 1 - SI_SLACK * (1 - alpha), self.edges.loc[self.pick(alpha, by="au", nested=True)]
        causes = {
            "the objects' unequal lengths may have made it": edges.index.isin(self.made_by_length),
            f"SI is under {least_si:.3g}": (edges["si"] < least_si).to_numpy(),
        }
        reasons = pd.Series(np.select(list(causes.values()), list(causes), ""), edges.index)
        return reasons[reasons != ""]

    def pick(self, alpha: float = defaults.ALPHA, *, by: str | None = None, nested: bool = False) -> list[int]:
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
