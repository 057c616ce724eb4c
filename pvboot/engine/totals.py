"""The sum of the tallies so far, and which replicates it covers."""

from typing import Any

import numpy as np

from pvboot.engine.job import Tally, Task, add_extras


class Totals:
    def __init__(self, n_edges: int, n_scales: int, nboot: int) -> None:
        self.hits = np.zeros((n_edges, n_scales), np.int64)
        self.defined = np.zeros(n_scales, np.int64)
        self.cophenetic = np.full((n_scales, nboot), np.nan)
        self.done = np.zeros((n_scales, nboot), bool)
        self.extras: dict[str, Any] = {}
        self.whole = True
        """False while a tally is half added, as it stays if an interrupt strikes then."""

    @property
    def nboot(self) -> int:
        return int(self.done.shape[1])

    def add(self, tally: Tally) -> None:
        task, self.whole = tally.task, False
        self.hits[:, task.scale_index] += tally.hits
        self.defined[task.scale_index] += tally.defined
        self.cophenetic[task.scale_index, task.start : task.stop] = tally.cophenetic
        self.done[task.scale_index, task.start : task.stop] = True
        add_extras(self.extras, tally.extras)
        self.whole = True

    def resize(self, nboot: int) -> None:
        """Make room for more replicates, or drop room that was never used."""
        if nboot == self.nboot:
            return
        more = (0, 0), (0, max(nboot - self.nboot, 0))
        self.cophenetic, self.done = (
            np.pad(self.cophenetic[:, :nboot], more, constant_values=np.nan),
            np.pad(self.done[:, :nboot], more),
        )

    def missing(self) -> list[Task]:
        """The runs of replicates that are not in the sum."""
        spans = []
        for scale_index, done in enumerate(self.done):
            bounds = np.flatnonzero(np.diff(done, prepend=True, append=True)).tolist()
            spans += [Task(scale_index, start, stop) for start, stop in zip(bounds[::2], bounds[1::2], strict=True)]
        return spans
