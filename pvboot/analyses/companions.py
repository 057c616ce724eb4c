"""The analyses that look at the replicates at scale 1, and cost nothing unless asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pvboot.analyses.affinity import Affinity
from pvboot.analyses.transfer import Transfer, most_moves
from pvboot.base.arrays import Array
from pvboot.batches import Batch
from pvboot.engine.job import Job
from pvboot.engine.totals import Totals
from pvboot.errors import InputError
from pvboot.results.consensus import Consensus, keep_merges
from pvboot.results.result import Result
from pvboot.trees.tree import Tree


@dataclass
class Companions:
    affinity: Affinity | None
    transfer: bool
    consensus: bool
    _steps: list[Callable[[Array], dict[str, Any]]] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, Any]:
        groups, sources = (self.affinity.groups, self.affinity.sources) if self.affinity else (None, None)
        return {"groups": groups, "sources": sources, "transfer": self.transfer, "consensus": self.consensus}

    def __bool__(self) -> bool:
        return bool(self.affinity or self.transfer or self.consensus)

    def require_scale_one(self, job: Job) -> None:
        if self and 1 not in job.scales:
            raise InputError("groups, transfer and consensus use the replicates at scale 1; add it to scales")

    def join(self, job: Job) -> None:
        """Once the job has its observed tree."""
        self._steps += [self.affinity] if self.affinity else []
        self._steps += [Transfer(Tree(job.tree))] if self.transfer else []
        self._steps += [keep_merges] if self.consensus else []
        job.collectors += [self] if self else []

    def __call__(self, batch: Batch, trees: Array) -> dict[str, Any]:
        if batch.request.scale != 1:
            return {}
        defined = trees[~np.isnan(trees[:, 0, 0])]
        return {name: value for step in self._steps for name, value in step(defined).items()}

    def add_to(self, result: Result, totals: Totals) -> Result:
        if not self or not (count := result.replicates[1.0]):
            return result
        extras, labels = totals.extras, result.labels
        if self.affinity:
            result = replace(result, affinity=self.affinity.table(extras["affinity"], labels))
        if self.transfer:
            support = 1 - extras["moves"] / count / np.maximum(most_moves(result.tree), 1)
            wandering = pd.Series(extras["moved"] / count, labels, name="wandering")
            result = replace(result, edges=result.edges.assign(transfer=support), wandering=wandering)
        if self.consensus:
            result = replace(result, consensus=Consensus.of(np.concatenate(extras["merges"]), labels))
        return result
