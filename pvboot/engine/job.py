"""What every worker repeats: draw a batch, and let the scorers look at it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.engine.observed import Observed
from pvboot.engine.pipeline import Pipeline
from pvboot.engine.scorers import Replicates, Scorer
from pvboot.engine.tasks import Tally, Task


class Workspaces:
    """Lends each thread scratch memory that an earlier task has used. None of it goes to another process."""

    def __init__(self) -> None:
        self._free: list[Workspace] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Workspaces, ()

    @contextmanager
    def borrowed(self) -> Iterator[Workspace]:
        try:
            workspace = self._free.pop()
        except IndexError:
            workspace = Workspace()
        yield workspace
        self._free.append(workspace)

    def release(self) -> None:
        self._free.clear()


@dataclass(frozen=True, eq=False)
class Job:
    pipeline: Pipeline
    observed: Observed
    scorers: Sequence[Scorer]
    workspaces: Workspaces = field(default_factory=Workspaces)

    def run(self, task: Task) -> Tally:
        began, pipeline = time.perf_counter(), self.pipeline
        is_scale_one = pipeline.scales[task.scale_index] == 1
        scores: list[list[Array]] = [[] for _ in self.scorers]
        with self.workspaces.borrowed() as workspace:
            for start in range(task.start, task.stop, pipeline.batch_size):
                replicates = Replicates(pipeline, self.observed, pipeline.draw(task, start, workspace))
                for scorer, so_far in zip(self.scorers, scores, strict=True):
                    if scorer.at_scale_one and not is_scale_one:
                        continue
                    if so_far and not scorer.per_replicate:
                        so_far[0] += scorer.score(replicates)
                    else:
                        so_far.append(scorer.score(replicates))
        return Tally(task, list(map(_joined, scores)), time.perf_counter() - began)


def _joined(parts: list[Array]) -> Array | None:
    if len(parts) > 1:
        return np.concatenate(parts)
    return parts[0] if parts else None
