"""Where tasks run. A back end maps tasks to tallies, in any order, with each worker pulling the next task."""

import errno
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

from pvboot.engine.job import Job
from pvboot.engine.mpi import on_mpi, rank_count
from pvboot.engine.tasks import TaskMap
from pvboot.errors import PvbootError

_BLAS_IS_LIMITED = threading.Lock()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A worker is one core. joblib sees to that in its processes, but not in its threads.

    Of runs that overlap, only the first touches the count: a later one would "restore" the lowered count. Nor can
    the last to end restore it, as threadpoolctl may heed only the thread that lowered it.
    """
    with ExitStack() as held:
        if _BLAS_IS_LIMITED.acquire(blocking=False):
            held.callback(_BLAS_IS_LIMITED.release)
            held.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield


def _is_failed_start(error: BaseException | None) -> bool:
    """A pool that has started only some of its threads fails again in clearing up, so look behind the error too."""
    if error is None or isinstance(error, PvbootError):
        return False
    no_thread = isinstance(error, RuntimeError) and "can't start new thread" in str(error)
    no_process = isinstance(error, OSError) and error.errno in (errno.EAGAIN, errno.ENOMEM)
    return no_thread or no_process or _is_failed_start(error.__context__)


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
    try:
        with parallel:
            yield lambda tasks: parallel(joblib.delayed(job.run)(task) for task in tasks)
    except Exception as error:
        if _is_failed_start(error):
            raise PvbootError(
                f"the system would not start {n_workers} workers; it may limit threads, processes or memory. "
                "Ask for fewer, as with n_jobs=1 (--jobs 1)"
            ) from error
        raise


BACKENDS: dict[str, Callable[[Job, int], AbstractContextManager[TaskMap]]] = {
    "serial": serial,
    "joblib": on_joblib,
    "mpi": on_mpi,
}


def worker_count(backend: str, n_jobs: int) -> int:
    if backend == "mpi":
        return rank_count(n_jobs)
    return 1 if backend == "serial" else int(joblib.effective_n_jobs(n_jobs))
