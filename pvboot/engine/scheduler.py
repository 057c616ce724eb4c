"""Hands out replicates as tasks and adds up the tallies."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from pvboot.base import limits
from pvboot.engine import memory, mpi
from pvboot.engine.backends import BACKENDS, TaskMap, one_blas_thread, worker_count
from pvboot.engine.checkpoint import Checkpoint
from pvboot.engine.job import Job, Tally, Task
from pvboot.engine.progress import Progress
from pvboot.engine.totals import Totals

TASK_SECONDS = 0.2  # long enough to hide dispatch, short enough for Ctrl-C and the progress bar
SHORTEST_TASK_SECONDS = 0.004
# Less work than this is finished before workers could have started.
THREADS_PAY_SECONDS = 0.03
PROCESSES_PAY_SECONDS = 3.0


class Plan:
    """Cuts the replicates that are left into tasks, sized by how long the last ones took."""

    def __init__(self, spans: list[Task], step: int, n_workers: int, seconds_each: float = 0.0) -> None:
        self._spans = deque(spans)
        self._step, self._n_workers = step, n_workers
        self.seconds_each = seconds_each
        self.left = sum(map(len, spans))

    @property
    def seconds_left(self) -> float:
        return self.left * self.seconds_each

    def timed(self, tally: Tally) -> None:
        self.seconds_each = max(tally.seconds / len(tally.task), 1e-9)

    def __iter__(self) -> Iterator[Task]:
        return self

    def __next__(self) -> Task:
        if not self._spans:
            raise StopIteration
        span = self._spans.popleft()
        # Tasks shrink towards the end, so that the workers finish together.
        share = self.seconds_left / (4 * self._n_workers) if self._n_workers > 1 else TASK_SECONDS
        seconds = min(TASK_SECONDS, max(SHORTEST_TASK_SECONDS, share))
        steps = int(seconds / self.seconds_each / self._step) if self.seconds_each else 1
        stop = min(span.stop, span.start + max(1, steps) * self._step)
        if stop < span.stop:
            self._spans.appendleft(replace(span, start=stop))
        self.left -= stop - span.start
        return replace(span, stop=stop)


class Engine:
    """Runs a job's replicates. Entering checks the memory and builds the observed tree.

    Workers start when there is enough to do, and stay until the end.
    """

    def __init__(
        self, job: Job, backend: str, n_jobs: int, most_nboot: int, progress: Progress, saved: Checkpoint | None = None
    ) -> None:
        limits.require_within("nboot × scales", most_nboot * len(job.scales), limits.REPLICATES)
        self.job, self.backend, self.progress, self._saved = job, backend, progress, saved
        self._must_start = backend == "mpi" or n_jobs > 1
        self.n_workers = worker_count(backend, n_jobs)
        if backend == "mpi" and mpi.launched():  # its ranks are elsewhere, and check their own machines
            memory.workers_that_fit(job, 1, most_nboot, False)
        else:
            in_processes = backend == "mpi" or (self.n_workers > 1 and not job.releases_gil)
            self.n_workers = memory.workers_that_fit(job, self.n_workers, most_nboot, in_processes)
        self._open, self._seconds_each = ExitStack(), 0.0
        self._workers: TaskMap | None = None

    def __enter__(self) -> Self:
        with ExitStack() as opening:
            opening.enter_context(one_blas_thread())
            self.job.observe()
            self._open = opening.pop_all()
        return self

    def __exit__(self, *raised: Any) -> None:
        self._open.__exit__(*raised)

    def blank(self, nboot: int) -> Totals:
        return Totals(len(self.job.tree), len(self.job.scales), nboot)

    def resume(self) -> Totals | None:
        return self._saved.resume(self.job) if self._saved else None

    def plan(self, spans: list[Task], n_workers: int) -> Plan:
        return Plan(spans, self.job.width if self.job.releases_gil else 1, n_workers, self._seconds_each)

    def runner(self, seconds_left: float) -> TaskMap:
        """The workers, if they pay for this much work; else this thread."""
        pays = seconds_left > (THREADS_PAY_SECONDS if self.job.releases_gil else PROCESSES_PAY_SECONDS)
        if not self._workers and (self.backend == "mpi" or (self.n_workers > 1 and (pays or self._must_start))):
            if self.backend == "mpi" or not self.job.releases_gil:
                self.job.release_workspaces()
            self._workers = self._open.enter_context(BACKENDS[self.backend](self.job, self.n_workers))
        return self._workers or (lambda tasks: map(self.job.run, tasks))

    def tallies(self, spans: list[Task], *, fresh: bool = False) -> Iterator[Tally]:
        """Run the replicates. `fresh` says that they will not take as long as the last ones did."""
        self._seconds_each *= not fresh
        plan = self.plan(spans, self.n_workers)
        # The first task runs here: it compiles the kernels once, and meets a faulty plugin early.
        while plan.left:
            for tally in self.runner(plan.seconds_left)(plan) if plan.seconds_each else [self.job.run(next(plan))]:
                plan.timed(tally)
                self.progress.advance(len(tally.task))
                yield tally
        self._seconds_each = plan.seconds_each

    def fill(self, totals: Totals, seed: int | None = None) -> Totals:
        """Add the replicates that `totals` lacks."""
        try:
            for tally in self.tallies([replace(span, seed=seed) for span in totals.missing()]):
                totals.add(tally)
                if self._saved:
                    self._saved.save_if_due(totals)
        finally:
            if self._saved:
                self._saved.close(totals, finished=bool(totals.done.all()))
        return totals
