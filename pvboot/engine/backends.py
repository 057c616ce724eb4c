"""Where tasks run. A back end maps tasks to tallies, in any order, with each worker pulling the next task."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

from pvboot.engine.job import Job
from pvboot.engine.mpi import on_mpi, rank_count
from pvboot.engine.tasks import TaskMap


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """A worker is one core. joblib sees to that in its processes, but not in its threads."""
    return _thread_pools().limit(limits=1, user_api="blas")


@contextmanager
def serial(job: Job, n_workers: int) -> Iterator[TaskMap]:
    yield lambda tasks: map(job.run, tasks)


@contextmanager
def on_joblib(job: Job, n_workers: int) -> Iterator[TaskMap]:
    """Threads for steps that release the GIL, else processes. `joblib.parallel_config` overrides that."""
    parallel = joblib.Parallel(
        n_jobs=n_workers,
        prefer="threads" if job.pipeline.steps.release_gil else "processes",
        return_as="generator_unordered",
        batch_size=1,
    )
    with parallel:
        yield lambda tasks: parallel(joblib.delayed(job.run)(task) for task in tasks)


BACKENDS: dict[str, Callable[[Job, int], AbstractContextManager[TaskMap]]] = {
    "serial": serial,
    "joblib": on_joblib,
    "mpi": on_mpi,
}


def worker_count(backend: str, n_jobs: int) -> int:
    if backend == "mpi":
        return rank_count(n_jobs)
    return 1 if backend == "serial" else int(joblib.effective_n_jobs(n_jobs))
