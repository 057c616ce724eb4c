"""What goes to a worker, and what comes back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from pvboot.base.arrays import Array


@dataclass(frozen=True)
class Task:
    """Replicates `start` to `stop − 1` of one scale."""

    scale_index: int
    start: int
    stop: int
    stream: object = None
    """The state of a sequential generator, which running the task advances."""
    seed: int | None = None
    """In place of the pipeline's."""

    def __len__(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Tally:
    """A task's scores, in the order of the job's scorers; None from one that passes this scale over."""

    task: Task
    scores: list[Array | None]
    seconds: float


TaskMap: TypeAlias = Callable[[Iterable[Task]], Iterator[Tally]]
"""Runs tasks and gives their tallies, in any order."""
