import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import pvboot
from helpers import assert_same_edges, word_counts
from pvboot import PvbootWarning

SETTINGS = {
    "intra-chunk": {},
    "intra-clade": {"resample": "intra-clade", "clades": list("aaaabbbccc"), "distance": "manhattan"},
    "row": {"resample": "row", "distance": "correlation", "linkage": "ward.D2"},
    "plain": {
        "resample": lambda values, scale, rng: rng.poisson(values * scale),
        "distance": lambda values: pdist(values, "cityblock"),
    },
}


@pytest.mark.parametrize("name", SETTINGS)
def test_back_end_workers_and_batch_size_change_nothing(words, name):
    settings = SETTINGS[name] | {"nboot": 70, "seed": 3}
    serial = pvboot.bootstrap(words, backend="serial", **settings)
    for variation in [{"n_jobs": 2}, {"n_jobs": 3, "batch_size": 1}, {"n_jobs": 1, "batch_size": 19}]:
        assert_same_edges(serial, pvboot.bootstrap(words, **settings, **variation))


def test_an_unseeded_run_records_its_seed(words):
    first, second = (pvboot.bootstrap(words, nboot=200) for _ in range(2))
    assert not first.counts.equals(second.counts)
    assert_same_edges(first, pvboot.bootstrap(words, nboot=200, seed=first.seed))


def test_every_kind_of_input_gives_the_same_counts(words):
    expected = pvboot.bootstrap(words, nboot=50, seed=1)
    frame = words.to_frame()
    for data in frame, frame.astype("Int64"), words.values.astype(int), sparse.coo_matrix(words.values):
        assert_same_edges(expected, pvboot.bootstrap(data, nboot=50, seed=1))
    assert pvboot.bootstrap(frame, nboot=1).labels == words.labels


def test_clades_as_a_mapping_equal_clades_as_a_sequence(words):
    by_label = {label: label[:-1] for label in reversed(words.labels)}
    runs = [
        pvboot.bootstrap(words, resample="intra-clade", clades=clades, nboot=50, seed=1)
        for clades in (by_label, pd.Series(by_label), [7, 7, 7, 7, 2, 2, 2, 9, 9, 9])
    ]
    assert_same_edges(runs[0], runs[1])
    assert_same_edges(runs[0], runs[2])


def test_the_resampler_does_not_change_the_transform(words, expression):
    relative = words.values / words.totals[:, None]
    counts = pvboot.Table(words.values, kind="counts")
    for resample in "intra-chunk", "row":
        assert pvboot.bootstrap(counts, resample=resample, nboot=1).linkage[0, 2] == pdist(relative).min()
    assert pvboot.bootstrap(words, transform="none", nboot=1).linkage[0, 2] == pdist(words.values).min()
    assert pvboot.bootstrap(expression, resample="row", nboot=1).settings["transform"] == "none"


def test_undefined_replicates_leave_the_denominator():
    # The first object is constant unless its last feature is drawn.
    values = np.random.default_rng(0).normal(size=(5, 10))
    values[0] = [0.3] * 9 + [2]
    with pytest.warns(PvbootWarning, match="undefined distance"):
        result = pvboot.bootstrap(values, resample="row", distance="correlation", nboot=4000, seed=1)
    expected = 1 - 0.9 ** np.arange(5, 15)
    np.testing.assert_allclose(result.replicates / 4000, expected, atol=5 * 0.5 / np.sqrt(4000))
    assert (result.counts.iloc[-1] == result.replicates).all()
    assert result.edges["bp"].iloc[-1] == 1
    assert f"{result.undefined:,} replicates" in repr(result)


def test_one_scale_gives_bp_only(words):
    with pytest.warns(PvbootWarning, match="only BP"):
        result = pvboot.bootstrap(words, scales=[1], nboot=100)
    assert result.edges["au"].isna().all()
    assert result.pick() == []
    np.testing.assert_array_equal(result.edges["bp"], result.counts[1.0] / 100)


def test_memory_grows_by_one_correlation_a_replicate():
    values, peaks = word_counts(12, 100, 200), []
    for nboot in 10, 30_000, 130_000:  # the first compiles
        tracemalloc.start()
        # Task sizes follow the clock, so large batches would make the scratch memory vary from run to run.
        pvboot.bootstrap(values, nboot=nboot, backend="serial", batch_size=128)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 10 * 100_000 * 8 * 1.25


def test_the_bar_shows_the_time_left_and_ends_full(words, capsys):
    pvboot.bootstrap(words, nboot=10, progress=True, support=False)
    assert "100/100 replicates, 00:00 left" in capsys.readouterr().err
    pvboot.bootstrap(words, nboot=10, progress=True)
    done, total = map(int, re.findall(r"(\d+)/(\d+) replicates", capsys.readouterr().err)[-1])
    assert done == total > 100
