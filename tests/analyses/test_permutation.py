import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import pvboot
from helpers import MADE, cli, word_counts
from pvboot.batches import Request
from pvboot.compiled.simd import WIDTH
from pvboot.loading.lifting import resolve_resampler
from pvboot.results.permutation import PermutationResult


@pytest.mark.parametrize("times", [1, 60, 10**7])
def test_shuffled_tokens_keep_the_margins_and_are_hypergeometric(times):
    counts, n = np.array([[5, 0, 1, 0], [1, 2, 0, 0], [9, 8, 4, 0]]) * times, 20_000
    batch = resolve_resampler("permutation").step.bind(pvboot.Table(counts), None).draw(Request(size=n, width=WIDTH))
    tables = batch.counts.transpose(0, 2, 1).reshape(n, 3, 3).astype(float)
    lengths, totals = counts.sum(axis=1), counts.sum(axis=0)[:3]
    assert (tables.sum(axis=2) == lengths).all()
    assert (tables.sum(axis=1) == totals).all()
    for i, f in np.ndindex(3, 3):
        law = stats.hypergeom(counts.sum(), totals[f], lengths[i])
        law = stats.norm(law.mean(), law.std()) if times > 1000 else law
        cuts = np.unique(np.floor(law.ppf([0.01, 0.1, 0.3, 0.5, 0.7, 0.9])))
        cuts = cuts[law.sf(cuts) > 1e-3]
        observed = np.bincount(np.searchsorted(cuts, tables[:, i, f]), minlength=len(cuts) + 1)
        assert stats.chisquare(observed, n * np.diff(np.r_[0, law.cdf(cuts), 1])).pvalue > 1e-6


@pytest.mark.parametrize("null", ["tokens", "values"])
def test_false_alarms_on_noise(null):
    rng, trials, shares = np.random.default_rng(0), 200, 1 / np.arange(1, 31)

    def noise():
        counts = rng.multinomial([30, 30, 100, 300, 1000, 5000], shares / shares.sum())
        return counts if null == "tokens" else rng.normal(size=(6, 30)) * shares

    tests = [pvboot.permutation_test(noise(), nperm=99, seed=k, by_clade=False, n_jobs=1) for k in range(trials)]
    assert {test.settings["null"] for test in tests} == {null}
    for level in 0.05, 0.5:
        assert stats.binomtest(sum(test.p_value <= level for test in tests), trials, level).pvalue > 1e-4


@pytest.mark.parametrize("null", ["tokens", "values"])
def test_the_authors_are_found_and_not_split(null):
    test = pvboot.permutation_test(word_counts(12, 60, 3000), null=null, seed=1)
    assert test.p_value == 1 / 1000
    assert sorted(sorted(map(int, test.members(edge))) for edge in test.homogeneous()) == [
        list(range(author, 12, 3)) for author in range(3)
    ]
    assert (test.edges.p_value > 0).all()
    assert "au" not in test.edges
    assert test.edges.p_raw.notna().sum() == 5


@pytest.mark.parametrize("distance", ["manhattan", "correlation", "delta", "cosine-delta", "order", "hellinger"])
def test_power_does_not_depend_on_the_distances_scale(distance):
    assert pvboot.permutation_test(word_counts(12, 60, 3000), distance=distance, by_clade=False, seed=1).p_value <= 0.01


def test_a_small_clade_gets_enough_shuffles_to_be_significant():
    test = pvboot.permutation_test(np.eye(12) * 50 + 1, nperm=99, linkage="single", seed=1)
    assert test.edges.significant.all()


def test_the_cophenetic_null_is_that_of_each_shuffles_own_tree(words):
    seen = []

    def spy(condensed):
        seen.append(hierarchy.cophenet(tree := hierarchy.linkage(condensed, "average"), condensed)[0])
        return tree

    test = pvboot.permutation_test(words, linkage=spy, nperm=20, backend="serial")
    np.testing.assert_allclose([test.cophenetic.original, *test.cophenetic.values], seen)


@pytest.mark.parametrize("options", [{}, {"distance": pdist, "mfw": 40}])
def test_back_ends_agree_and_bootstrap_leads_here(words, options):
    serial = pvboot.permutation_test(words, nperm=200, seed=2, backend="serial", **options)
    parallel = pvboot.bootstrap(words, resample="permutation", nboot=200, seed=2, n_jobs=2, **options)
    assert isinstance(parallel, PermutationResult)
    pd.testing.assert_frame_equal(serial.edges, parallel.edges)
    np.testing.assert_array_equal(serial.null_statistics, parallel.null_statistics)


def test_the_commands(tmp_path):
    done = cli("permute", MADE / "expression.tsv", "--objects", "columns", "--distance", "correlation", "--nperm", 99)
    assert "The table has structure: p = 0.01" in done.stdout
    cli("run", MADE / "words.tsv", "--resample", "permutation", "-o", tmp_path)
    assert (tmp_path / "permutation.tsv").read_text().startswith("edge\tsize\theight\tp_raw\tp_value")
    assert not (tmp_path / "edges.tsv").exists()
