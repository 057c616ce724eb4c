"""Sharing a machine: its memory, its threads, and its user's patience."""

import signal
import threading
import time

import numpy as np
import psutil
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_info

import pvboot
from helpers import assert_same_edges
from pvboot.engine import memory, scheduler
from pvboot_plugins import linkages
from pvboot_plugins.distances import DISTANCES
from pvboot_plugins.distances.metrics import Euclidean

GB = 10**9


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "use", "prefix"),
    [
        ("0::/job/step", "job", "memory.max", "memory.current", ""),
        ("5:memory:/job/step", "memory/job", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ],
)
def test_the_whole_groups_use_counts_but_not_its_cache(tmp_path, monkeypatch, membership, folder, limit, use, prefix):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "self").write_text(f"{membership}\n")
    (tmp_path / folder / limit).write_text(f"{64 * GB}\n")
    (tmp_path / folder / use).write_text(f"{63 * GB}\n")
    (tmp_path / folder / "memory.stat").write_text(f"{prefix}active_file {GB}\n{prefix}inactive_file {2 * GB}\n")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "self")
    roomy = psutil.virtual_memory()._replace(available=500 * GB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: roomy)
    assert memory.available() == 4 * GB


def test_overlapping_runs_restore_the_blas_threads(words):
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def run(begun, may_end):
        def waiting(values):
            begun.set()
            may_end.wait(60)
            return pdist(values)

        pvboot.bootstrap(words, distance=waiting, nboot=1, support=False, backend="serial")

    before, runs = counts(), []
    for _ in range(2):
        begun, may_end = threading.Event(), threading.Event()
        runs.append((threading.Thread(target=run, args=(begun, may_end)), may_end))
        runs[-1][0].start()
        begun.wait(60)
    during = counts()
    for thread, may_end in runs:  # the first to begin is the first to end
        may_end.set()
        thread.join()
    assert during == {1}
    assert counts() == before


@pytest.mark.parametrize("allowed", [0, 1, 3])
def test_a_failed_thread_start_is_a_message(words, monkeypatch, allowed):
    start, permits = threading.Thread.start, iter(range(allowed))

    def limited(thread):
        if next(permits, None) is None:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    with pytest.raises(pvboot.PvbootError, match="would not start 2 workers"):
        pvboot.bootstrap(words, nboot=100, n_jobs=2)


def test_ctrl_c_stops_neighbor_joining():
    nj, distances = linkages.LINKAGES["nj"], pdist(np.random.default_rng(0).random((5000, 3)))
    nj(distances[:6])  # compiles
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        began = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
        with pytest.raises(KeyboardInterrupt):
            nj(distances)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    assert time.process_time() - began < 2.5


@pytest.mark.parametrize("pairs", [1, 500])
def test_pauses_do_not_change_neighbor_joining(monkeypatch, pairs):
    distances = np.array([pdist(points) for points in np.random.default_rng(0).random((4, 21, 3))])
    distances[1, 5] = np.nan
    unbroken = linkages.LINKAGES["nj"].link(distances.copy())
    monkeypatch.setattr(linkages, "PAIRS_A_CALL", pairs)
    np.testing.assert_array_equal(linkages.LINKAGES["nj"].link(distances), unbroken)


@pytest.mark.parametrize("distance", sorted(DISTANCES.keys() - {"uncentered"}))
def test_proportional_objects_are_never_less_than_0_apart(distance):
    rng = np.random.default_rng(0)
    values = np.vstack([np.outer(rng.uniform(1, 9, 8), rng.random(30)), rng.random((2, 30))])
    assert DISTANCES[distance](values).min() >= 0
    if distance == "cosine":
        result = pvboot.bootstrap(values, resample="row", distance=distance, nboot=20, support=False)
        assert is_valid_linkage(result.linkage)


def test_permute_keeps_to_the_batch_size(words):
    sizes = set()

    class Watched(Euclidean):
        def measure(self, batch):
            sizes.add(len(batch))
            return super().measure(batch)

    small = pvboot.permutation_test(words, distance=Watched(), nperm=99, batch_size=3, seed=1, backend="serial")
    assert max(sizes) == 3
    usual = pvboot.permutation_test(words, nperm=99, seed=1)
    assert small.edges.equals(usual.edges)


def test_support_is_the_same_in_processes_and_wherever_a_run_is_cut(words, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "PROCESSES_PAY_SECONDS", 0)  # or short stages would stay in this process
    made, fuse = 0, np.inf

    def euclidean(values):
        nonlocal made
        made += 1
        if made > fuse:
            raise KeyboardInterrupt
        return pdist(values)

    options = {"distance": euclidean, "nboot": 30, "seed": 1, "scales": [0.5, 1, 2], "backend": "serial"}
    unbroken, total = pvboot.bootstrap(words, **options), made
    assert_same_edges(pvboot.bootstrap(words, **options | {"backend": "joblib", "n_jobs": 2}), unbroken)
    for cut in range(50, total, 45):
        made, fuse = 0, cut
        with pytest.raises(KeyboardInterrupt):
            pvboot.bootstrap(words, checkpoint=tmp_path / str(cut), **options)
        fuse = np.inf
        assert_same_edges(pvboot.bootstrap(words, checkpoint=tmp_path / str(cut), **options), unbroken)
