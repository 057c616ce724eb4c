"""A replicate on one core at 200 to 20,000 objects, beside SciPy's pdist and fastcluster. Needs fastcluster."""

import fastcluster
import numpy as np
from scipy.spatial.distance import pdist

from common import best_of, report
from genomes import simulate
from pvboot.engine.backends import one_blas_thread
from pvboot.engine.job import Job, Task
from pvboot.engine.method import Setup


def measure(name: str, values: np.ndarray, target: str) -> float:
    n, shares = len(values), values / values.sum(axis=1, keepdims=True)
    job, count = Setup(values, scales=[1]).job(Job), max(1, 64_000_000 // n**2)
    with one_blas_thread():
        job.observe()
        job.run(Task(0, 0, 1))
        ours = best_of(lambda: job.run(Task(0, 0, count))) / count
    job.release_workspaces()
    theirs = best_of(lambda: fastcluster.linkage(pdist(shares), "average", preserve_input=False), 2)
    report(name, ours, "pdist + fastcluster", theirs, target, "ms")
    return ours


if __name__ == "__main__":
    times = {n: measure(f"{n:,} objects", simulate(n).dense, "none") for n in (200, 2000, 20_000)}
    print("ns a pair:", ", ".join(f"{2e9 * time / (n * (n - 1)):.1f} at {n:,}" for n, time in times.items()))
    full = simulate().dense
    measure("18,637 objects", full, "3×")
    measure("  in random order", np.random.default_rng(0).permutation(full), "3×")
