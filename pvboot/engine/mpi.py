"""The MPI back end: the master sends the job once to each worker, and workers pull tasks."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from types import ModuleType
from typing import TypeVar

import cloudpickle
import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from pvboot.base.arrays import Array
from pvboot.engine.job import Job
from pvboot.engine.memory import require_room
from pvboot.engine.tasks import Tally, Task, TaskMap
from pvboot.errors import PvbootError

MOST_DISTANCE_BYTES_SENT = 16 << 20

T = TypeVar("T")


@dataclass
class _Worker:
    """What this process was sent, if it is a worker."""

    job: Job | None = None
    failure: PvbootError | None = None


_worker = _Worker()


def library() -> ModuleType:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise PvbootError(
            "the MPI back end needs mpi4py and an MPI library: pip install mpi4py mpich, or mpi4py alone "
            f"beside your cluster's MPI ({str(error).splitlines()[0]})"
        ) from error
    return MPI


def launched() -> bool:
    """Whether this is the master of `mpiexec -n N python -m mpi4py.futures …`, with N above 1."""
    return "mpi4py.futures" in sys.orig_argv and "mpi4py.MPI" in sys.modules and library().COMM_WORLD.Get_size() > 1


def rank_count(n_jobs: int) -> int:
    """Ranks that were launched with the master, else as many as asked for, else as many as there is room for."""
    mpi = library()
    if launched():
        return int(mpi.COMM_WORLD.Get_size() - 1)
    if mpi.COMM_WORLD.Get_size() > 1:
        raise PvbootError("start several ranks with: mpiexec -n N python -m mpi4py.futures …")
    # Spawning runs mpiexec, and MPICH waits for ever if it is not on the path, as in an inactive environment.
    beside = os.path.dirname(sys.executable)
    own = shutil.which("mpiexec", path=beside)
    if own and own != shutil.which("mpiexec"):
        os.environ["PATH"] = os.pathsep.join([beside, os.environ.get("PATH", "")])
    if not shutil.which("mpiexec"):
        raise PvbootError("spawning MPI workers needs mpiexec on the PATH")
    room = (mpi.COMM_WORLD.Get_attr(mpi.UNIVERSE_SIZE) or 0) - 1
    return int(room if n_jobs < 0 < room else joblib.effective_n_jobs(n_jobs))


def _receive(pickled: bytes) -> None:
    """Each worker's first step. A failure is kept for the first task, as an initializer's message is lost."""
    from mpi4py.futures import get_comm_workers

    _worker.job = None
    machine = get_comm_workers().Split_type(library().COMM_TYPE_SHARED)

    def together(step: Callable[[], T]) -> T:
        """Run a step on all ranks of the machine; if one fails, all do, so that none waits for ever."""
        failure = None
        try:
            outcome = step()
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
        if failures := [failure for failure in machine.allgather(failure) if failure]:
            raise PvbootError(f"an MPI worker could not start: {failures[0]}")
        return outcome

    try:
        job = together(lambda: cloudpickle.loads(pickled))
        threadpool_limits(1, user_api="blas")
        if not len(job.observed.distances.values):
            # One rank of each machine works the observed distances out again, and all map that one copy.
            path = machine.bcast(together(lambda: None if machine.rank else _write_distances(job, machine.size)))
            try:
                job = _with_distances(job, together(lambda: np.asarray(np.memmap(path, float, "c"))))
            finally:
                if not machine.rank:
                    os.unlink(path)
        _worker.job = job
    except PvbootError as error:
        _worker.failure = error
    finally:
        machine.Free()


def _write_distances(job: Job, n_ranks: int) -> str:
    require_room(job.pipeline, n_ranks)
    with tempfile.NamedTemporaryFile(prefix="pvboot-", delete=False) as file:
        try:
            file.write(job.pipeline.own_distances().data)
        except BaseException:
            os.unlink(file.name)
            raise
    return file.name


def _with_distances(job: Job, values: Array) -> Job:
    return replace(job, observed=replace(job.observed, distances=replace(job.observed.distances, values=values)))


def _run(task: Task) -> Tally:
    if _worker.job is None:
        raise _worker.failure or PvbootError("an MPI worker was sent no job")
    return _worker.job.run(task)


@contextmanager
def on_mpi(job: Job, n_workers: int) -> Iterator[TaskMap]:
    from mpi4py.futures import MPIPoolExecutor

    if job.observed.distances.values.nbytes > MOST_DISTANCE_BYTES_SENT:
        job = _with_distances(job, np.empty(0))
    # main=False: workers need not run the user's script, as cloudpickle sends its functions by value.
    # pkl5 lifts older MPIs' limit of 2 GB a message, but launched ranks then hang when a second executor starts.
    executor = MPIPoolExecutor(
        n_workers, _receive, (cloudpickle.dumps(job),), main=False, path=sys.path, use_pkl5=not launched()
    )

    def run_tasks(tasks: Iterable[Task]) -> Iterator[Tally]:
        tasks = iter(tasks)
        # One task more than there are workers, so that none waits while the master adds up.
        running = {executor.submit(_run, task) for task in islice(tasks, n_workers + 1)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {executor.submit(_run, task) for task in islice(tasks, len(done))}
            for future in sorted(done, key=lambda future: future.exception() is not None):
                error = future.exception()
                if error and not isinstance(error, PvbootError):
                    raise PvbootError(f"an MPI worker failed: {type(error).__name__}: {error}") from error
                yield future.result()

    try:
        yield run_tasks
    finally:
        executor.shutdown(cancel_futures=True)
