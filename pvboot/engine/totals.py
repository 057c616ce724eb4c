"""The sum of the tallies so far, and which replicates it covers."""

from collections.abc import Mapping

import numpy as np

from pvboot.base.arrays import Array
from pvboot.engine.job import Job
from pvboot.engine.scorers import Scorer
from pvboot.engine.tasks import Tally, Task


class Totals:
    """`totals[scorer]` is `[scale, …]` for sums and `[scale, replicate, …]` for rows.

    A scorer that looks at scale 1 alone has one entry on the first axis.
    """

    def __init__(self, job: Job, nboot: int) -> None:
        self._blanks = {scorer: scorer.blank(job.observed) for scorer in job.scorers}
        self.done = np.zeros((len(job.pipeline.scales), nboot), bool)
        self._scores = {scorer.name: self._blank(scorer, nboot) for scorer in job.scorers}
        self.whole = True
        """False while a tally is half added, as it stays if an interrupt strikes then."""

    def _blank(self, scorer: Scorer, nboot: int) -> Array:
        blank, n_scales = self._blanks[scorer], 1 if scorer.at_scale_one else len(self.done)
        leading = (n_scales, nboot) if scorer.per_replicate else (n_scales,)
        return np.full(leading + blank.shape, blank)

    def __getitem__(self, scorer: Scorer) -> Array:
        return self._scores[scorer.name]

    @property
    def nboot(self) -> int:
        return int(self.done.shape[1])

    def add(self, tally: Tally) -> None:
        task, self.whole = tally.task, False
        for scorer, score in zip(self._blanks, tally.scores, strict=True):
            if score is None:
                continue
            scale = 0 if scorer.at_scale_one else task.scale_index
            if scorer.per_replicate:
                self[scorer][scale, task.start : task.stop] = score
            else:
                self[scorer][scale] += score
        self.done[task.scale_index, task.start : task.stop] = True
        self.whole = True

    def resize(self, nboot: int) -> None:
        """Make room for more replicates, or drop room that was never used."""
        if nboot == self.nboot:
            return
        kept, self.whole = min(nboot, self.nboot), False
        for scorer in self._blanks:
            if scorer.per_replicate:
                rows = self._blank(scorer, nboot)
                rows[:, :kept] = self[scorer][:, :kept]
                self._scores[scorer.name] = rows
        self.done = np.pad(self.done[:, :kept], ((0, 0), (0, nboot - kept)))
        self.whole = True

    def missing(self) -> list[Task]:
        """The runs of replicates that are not in the sum."""
        spans = []
        for scale_index, done in enumerate(self.done):
            bounds = np.flatnonzero(np.diff(done, prepend=True, append=True)).tolist()
            spans += [Task(scale_index, start, stop) for start, stop in zip(bounds[::2], bounds[1::2], strict=True)]
        return spans

    def arrays(self) -> dict[str, Array]:
        """Everything, by name, as `restore` takes it."""
        return {"done": self.done} | {f"scores/{name}": scores for name, scores in self._scores.items()}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Raises LookupError or ValueError if the arrays are not of this job. Scores that are absent stay blank."""
        self.resize(arrays["done"].shape[1])
        for name, own in self.arrays().items():
            if name in arrays:
                own[...] = arrays[name].reshape(own.shape)
