"""The MPI back end: the master sends the job once to each worker, and workers pull tasks."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

from pvboot.errors import PvbootError
from pvboot.job import Job, Tally, Task

_worker: dict[str, Any] = {}


def library() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise PvbootError(
            "the MPI back end needs mpi4py and an MPI library: pip install mpi4py mpich, or mpi4py alone "
            f"beside your cluster's MPI ({str(error).splitlines()[0]})"
        ) from error
    return MPI


def worker_count(n_jobs: int) -> int:
    """Ranks that were launched with the master, else as many as asked for, else as many as there is room for."""
    mpi = library()
    if (launched := mpi.COMM_WORLD.Get_size()) > 1:
        if "mpi4py.futures.__main__" not in sys.modules and "mpi4py.futures" not in sys.orig_argv:
            raise PvbootError("start several ranks with: mpiexec -n N python -m mpi4py.futures …")
        return int(launched - 1)
    room = (mpi.COMM_WORLD.Get_attr(mpi.UNIVERSE_SIZE) or 0) - 1
    return int(room if n_jobs < 0 < room else joblib.effective_n_jobs(n_jobs))


def _receive(pickled: bytes) -> None:
    # Unpickled by the first task, as an initializer's exception would lose its message.
    _worker.clear()
    _worker["pickled"] = pickled


def _run(task: Task) -> Tally:
    if "job" not in _worker:
        _worker["job"] = cloudpickle.loads(_worker["pickled"])
        del _worker["pickled"]
        threadpool_limits(1, user_api="blas")
    tally: Tally = _worker["job"].run(task)
    return tally


@contextmanager
def on_mpi(job: Job, n_workers: int) -> Iterator[Callable[[Iterable[Task]], Iterator[Tally]]]:
    from mpi4py.futures import MPIPoolExecutor

    # main=False: workers need not run the user's script, as cloudpickle sends its functions by value.
    executor = MPIPoolExecutor(n_workers, _receive, (cloudpickle.dumps(job),), main=False, path=sys.path, use_pkl5=True)

    def run_tasks(tasks: Iterable[Task]) -> Iterator[Tally]:
        tasks = iter(tasks)
        # One task more than there are workers, so that none waits while the master adds up.
        running = {executor.submit(_run, task) for task in islice(tasks, n_workers + 1)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {executor.submit(_run, task) for task in islice(tasks, len(done))}
            for future in sorted(done, key=lambda future: future.exception() is not None):
                if (error := future.exception()) and not isinstance(error, PvbootError):
                    raise PvbootError(f"an MPI worker failed: {type(error).__name__}: {error}") from error
                yield future.result()

    try:
        yield run_tasks
    finally:
        executor.shutdown(cancel_futures=True)
