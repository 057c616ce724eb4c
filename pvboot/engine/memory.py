"""Whether a run fits in the memory that this process may use."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from pvboot.base.arrays import pair_count
from pvboot.engine.job import Job
from pvboot.errors import InputError, warn

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
PROCESS_BYTES = 250e6  # Python with the libraries loaded
RESERVE_BYTES = 200e6  # for compiling, the fit and the pictures
GB = 1e9


def _cgroup_limits() -> list[float]:
    """Of this process's control group and those above it, in both versions of the interface."""
    limits = []
    with suppress(OSError):
        for _, controller, group in (line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()):
            for folder in (Path(group), *Path(group).parents) if controller in ("", "memory") else ():
                name = "memory.limit_in_bytes" if controller else "memory.max"
                with suppress(OSError, ValueError):
                    limits.append(float((CGROUPS / controller / folder.relative_to("/") / name).read_text()))
    return limits


def available() -> float:
    """The bytes left under the machine's, the container's, the Slurm job's and `ulimit -v`'s limits."""
    process, variables = psutil.Process(), os.environ
    used, limits = process.memory_info(), _cgroup_limits()
    with suppress(KeyError, ValueError):
        per_cpu = "SLURM_MEM_PER_NODE" not in variables
        cpus = int(variables["SLURM_CPUS_ON_NODE"]) if per_cpu else 1
        limits.append(cpus * int(variables["SLURM_MEM_PER_CPU" if per_cpu else "SLURM_MEM_PER_NODE"]) * 2**20)
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in limits if limit > 0)]
    if hasattr(psutil, "RLIMIT_AS") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(address_space - used.vms)
    return float(max(min(room), 0))


def worker_bytes(job: Job, in_process: bool) -> float:
    (n, p), pairs = job.table.shape, pair_count(job.table.shape[0])
    # Lanes keep the pairs' products beside their distances; a plain function makes a copy or two.
    each = 8 * pairs * (3 if job.width > 1 or not job.releases_gil else 1) + 3 * job.sampler.bytes_per_replicate
    stays_sparse = job.releases_gil and job.table.density < 0.1
    return (
        job.batch_size * each
        + (0 if stays_sparse else 40 * n * p)
        + 2000 * n
        + job.extra_bytes
        + PROCESS_BYTES * in_process
    )


def workers_that_fit(job: Job, n_workers: int, nboot: int, in_processes: bool) -> int:
    """As many of `n_workers` as there is memory for. Refuses if not even one fits."""
    pairs, room = pair_count(job.table.shape[0]), available()
    # Processes map a copy of the observed distances; correlations are copied to be summarised.
    shared = 8 * pairs * (1 + in_processes) + 26 * nboot * len(job.scales) + RESERVE_BYTES * (pairs > 10**6)
    each = worker_bytes(job, in_processes)
    fitting = int((room - shared) // each)
    if fitting < 1:
        raise InputError(
            f"this run needs about {(shared + each) / GB:.2f} GB of memory with one worker, and {room / GB:.2f} GB "
            "is available. Memory grows with the square of the number of objects, so use fewer or longer chunks"
        )
    if fitting < n_workers:
        warn(f"using {fitting} of {n_workers} workers: each needs {each / GB:.2f} GB of {room / GB:.2f} GB")
    return min(fitting, n_workers)


def require_room(job: Job, n_ranks: int) -> None:
    """For ranks that are already running on one machine, whose number cannot be lowered."""
    needed = 8 * pair_count(job.table.shape[0]) + n_ranks * worker_bytes(job, False)
    if needed > (room := available()):
        raise InputError(f"{n_ranks} ranks on one machine need {needed / GB:.2f} GB; {room / GB:.2f} GB is available")
