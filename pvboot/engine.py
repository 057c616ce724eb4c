"""Hands out replicates as tasks and adds up the tallies."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from pvboot.backends import BACKENDS, worker_count
from pvboot.job import Job, Tally, Task, add_extras
from pvboot.progress import Progress

TASK_SECONDS = 0.2  # long enough to hide dispatch, short enough for Ctrl-C and the progress bar
SHORTEST_TASK_SECONDS = 0.004
# Less work than this is finished before workers could have started.
THREADS_PAY_SECONDS = 0.03
PROCESSES_PAY_SECONDS = 3.0


class Totals:
    """The sum of the tallies so far."""

    def __init__(self, n_edges: int, n_scales: int, nboot: int) -> None:
        self.hits = np.zeros((n_edges, n_scales), np.int64)
        self.defined = np.zeros(n_scales, np.int64)
        self.cophenetic = np.full((n_scales, nboot), np.nan)
        self.extras: dict[str, Any] = {}

    def add(self, tally: Tally) -> None:
        task = tally.task
        self.hits[:, task.scale_index] += tally.hits
        self.defined[task.scale_index] += tally.defined
        self.cophenetic[task.scale_index, task.start : task.stop] = tally.cophenetic
        add_extras(self.extras, tally.extras)


class Plan:
    """Cuts the replicates that are left into tasks, sized by how long the last ones took."""

    def __init__(self, spans: list[Task], step: int, n_workers: int) -> None:
        self._spans = deque(spans)
        self._step, self._n_workers = step, n_workers
        self._seconds_each = 0.0
        self.left = sum(map(len, spans))

    @property
    def seconds_left(self) -> float:
        return self.left * self._seconds_each

    def timed(self, tally: Tally) -> None:
        self._seconds_each = max(tally.seconds / len(tally.task), 1e-9)

    def __iter__(self) -> Iterator[Task]:
        return self

    def __next__(self) -> Task:
        if not self._spans:
            raise StopIteration
        span = self._spans.popleft()
        # Tasks shrink towards the end, so that the workers finish together.
        share = self.seconds_left / (4 * self._n_workers) if self._n_workers > 1 else TASK_SECONDS
        seconds = min(TASK_SECONDS, max(SHORTEST_TASK_SECONDS, share))
        steps = int(seconds / self._seconds_each / self._step) if self._seconds_each else 1
        stop = min(span.stop, span.start + max(1, steps) * self._step)
        if stop < span.stop:
            self._spans.appendleft(Task(span.scale_index, stop, span.stop))
        self.left -= stop - span.start
        return Task(span.scale_index, span.start, stop)


def run_replicates(job: Job, nboot: int, backend: str, n_jobs: int, progress: Progress) -> Totals:
    totals = Totals(len(job.tree), len(job.scales), nboot)
    n_workers = worker_count(backend, n_jobs)
    spans = [Task(index, 0, nboot) for index in range(len(job.scales))]
    plan = Plan(spans, job.width if job.releases_gil else 1, n_workers)

    def record(tally: Tally) -> None:
        totals.add(tally)
        plan.timed(tally)
        progress.advance(len(tally.task))

    # The first task runs here: it compiles the kernels once, and meets a faulty plugin early.
    first = job.run(next(plan))
    progress.start(nboot * len(job.scales))
    record(first)
    worthwhile = THREADS_PAY_SECONDS if job.releases_gil else PROCESSES_PAY_SECONDS
    if backend == "joblib" and (n_workers == 1 or (n_jobs < 0 and plan.seconds_left < worthwhile)):
        backend = "serial"
    with BACKENDS[backend](job, n_workers) as run_tasks:
        for tally in run_tasks(plan):
            record(tally)
    return totals
