"""From a folder of texts to a verdict: presets, explain, sweep and attribute."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import zscore

import pvboot
from helpers import ROOT, cli, reference
from pvboot.data.counting.authors import author_of
from pvboot.loading.registry import installed

QUICK = {"nboot": 200, "scales": [0.5, 1, 1.4], "seed": 1, "n_jobs": 1}


def library(n_authors=4, works=4, words=3000, difference=30, seed=0):
    """Counts of each author's works, which also stray a little from their author, and the authors."""
    rng = np.random.default_rng(seed)
    rates = np.repeat(rng.gamma(difference, size=(n_authors, 300)) / np.arange(1, 301), works, axis=0)
    rates *= rng.gamma(200, size=rates.shape)
    counts = rng.multinomial(words, rates / rates.sum(axis=1, keepdims=True))
    return counts, np.repeat(list("ABCDEFGH")[:n_authors], works)


def edge_of(result, members):
    return next(edge for edge in result.edges.index if set(result.members(edge)) == set(map(str, members)))


def test_a_preset_fills_only_what_is_left_open():
    counts, _ = library(words=1200)
    settings = pvboot.bootstrap(counts, preset="stylometry", linkage="complete", support=False, **QUICK).settings
    assert (settings.distance, settings.linkage, settings.mfw, settings.nboot) == ("cosine-delta", "complete", 300, 200)
    with pytest.raises(pvboot.InputError, match="Did you mean 'stylometry'"):
        pvboot.bootstrap(counts, preset="stylo")


def test_a_plugin_adds_presets():
    class Plugin:
        @pvboot.hookimpl
        def pvboot_presets(self):
            return {"mine": {"distance": "manhattan"}, "faulty": {"colour": "red"}}

    installed().manager.register(plugin := Plugin())
    try:
        assert pvboot.bootstrap(library()[0], preset="mine", **QUICK).settings.distance == "manhattan"
        with pytest.raises(pvboot.PluginError, match="must give a mapping"):
            pvboot.bootstrap(library()[0], preset="faulty")
    finally:
        installed().manager.unregister(plugin)


def test_eders_delta():
    counts = library()[0][:, np.random.default_rng(0).permutation(40)]
    shares = counts / counts.sum(axis=1, keepdims=True)
    commonest_first = shares[:, np.argsort(-counts.sum(axis=0), kind="stable")]
    expected = pdist(zscore(commonest_first, ddof=1) * (1 + np.arange(40, 0, -1)) / 40, "cityblock")
    result = pvboot.bootstrap(counts, distance="eder-delta", linkage="single", **QUICK)
    assert result.linkage[0, 2] == pytest.approx(expected.min())
    np.testing.assert_allclose(
        installed().find("distance", "eder-delta").implementation.bind(pvboot.Table(counts))(shares), expected
    )


def test_explain_finds_planted_words(tmp_path):
    rng = np.random.default_rng(0)
    rates = np.tile(1 / np.arange(1, 201), (15, 1))
    rates[:5, [3, 20]] *= 2.5
    rates[:5, 8] /= 6
    counts = rng.multinomial(5000, rates / rates.sum(axis=1, keepdims=True))
    result = pvboot.bootstrap(counts, **QUICK)
    edge = edge_of(result, range(5))
    explained = result.explain(edge)
    assert set(explained.index[:3]) == {"3", "20", "8"}
    assert np.sign(explained.loc[["3", "20", "8"], "effect"]).tolist() == [1, 1, -1]
    assert explained["stability"][:3].min() == 1 > explained["stability"][10:].max()
    assert explained.loc["3", ["inside", "outside"]].tolist() == pytest.approx(
        [counts[:5, 3].mean() / 5000, counts[5:, 3].mean() / 5000]
    )
    assert "less: 8" in result.summary()
    result.save(tmp_path / "saved")
    pd.testing.assert_frame_equal(pvboot.load(tmp_path / "saved").explain(edge), explained)


def test_explain_genes_with_gaps_against_the_sibling():
    values = np.random.default_rng(0).normal(size=(12, 50))
    values[:8, :10] += 9
    values[:4, 30] -= 20
    values[1, 30] = values[5, 7] = np.nan
    result = pvboot.bootstrap(values, resample="row", **QUICK)
    explained = result.explain(edge_of(result, range(4)), against="sibling", limit=2)
    assert explained.index[0] == "30"
    assert explained.iloc[0, :2].tolist() == pytest.approx([np.nanmean(values[:4, 30]), values[4:8, 30].mean()])
    assert abs(explained["effect"].iloc[1]) < abs(explained["effect"].iloc[0]) / 3
    with pytest.raises(pvboot.InputError, match="every object"):
        result.explain(11)


def test_a_sweep_gives_what_its_runs_would(tmp_path):
    counts, _ = library(difference=10)
    swept = pvboot.sweep(counts, mfw=[50, 200], distance=["delta", "eder-delta"], nboot=200, seed=1)
    assert swept.clades.shape[1] == 4
    result = pvboot.bootstrap(counts, mfw=200, distance="delta", **QUICK)
    expected = {", ".join(result.members(edge)): value for edge, value in result.edges["support"][:-1].items()}
    assert swept.clades["delta, mfw 200"].dropna().to_dict() == expected
    shares = swept.clades.notna().mean(axis=1)
    majority = {frozenset(swept.members[name]): share for name, share in shares[shares > 0.5].items()}
    assert swept.consensus.clades == majority | {frozenset(result.labels): 1}
    swept.plot(tmp_path / "sweep.png")


def test_a_sweep_names_the_object_that_changes_sides():
    counts, _ = library(n_authors=2, works=5, words=50_000, difference=5)
    counts[0, 10:] = counts[9, 10:]  # like the first author in the commonest words, and the second in the rest
    swept = pvboot.sweep(counts, mfw=[8, 300, 900], distance="delta", nboot=20, seed=1)
    assert list(swept.settings["mfw"]) == [8, 300]
    assert "0" in swept.changing.index
    assert "Changing sides" in repr(swept)


def test_attribute_names_the_author_or_nobody():
    counts, authors = library(n_authors=6, works=6)
    hidden = [None if author == "F" or work % 6 == 0 else author for work, author in enumerate(authors)]
    outcome = pvboot.attribute(counts, groups=hidden)
    assert outcome.verdicts["group"][:5].tolist() == list("ABCDE")
    assert outcome.verdicts["group"][5:].isna().sum() >= 5
    assert outcome.confusion.to_numpy().sum() == 25
    assert outcome.accuracy == np.trace(outcome.confusion) / 25 > 0.9
    np.testing.assert_allclose(outcome.probabilities.sum(axis=1), 1)


def test_attribute_is_not_fooled_by_the_chunks_of_one_work():
    counts, _ = library(n_authors=8, works=5)  # eight works in five chunks, whose "authors" mean nothing
    works, authors = np.repeat(range(8), 5), np.repeat([*"xyzxyzx", None], 5)
    outcome = pvboot.attribute(counts, groups=authors, sources=works)
    assert list(outcome.verdicts.index) == ["7"]
    assert outcome.verdicts["group"].isna().all()
    assert "No group can be named" in outcome.summary()
    with pytest.raises(pvboot.InputError, match="different groups"):
        pvboot.attribute(counts, groups=list("xy" * 20), sources=works)


def test_with_two_groups_no_verdict_is_firm():
    counts, authors = library(n_authors=3, works=6)
    verdicts = pvboot.attribute(counts, groups=[None if name == "C" else name for name in authors]).verdicts
    assert verdicts["probability"].max() < 0.9


def test_the_federalist_papers():
    papers = pvboot.read_table(reference("thesis/fedpapers.tsv"))
    letters = pd.Series([label.split("_")[2][0] for label in papers.labels], papers.labels)
    outcome = pvboot.attribute(papers, groups=letters.where(letters.isin(list("HJM"))))
    assert outcome.verdicts["group"][letters == "D"].tolist() == ["M"] * 12
    assert outcome.accuracy >= 68 / 70


def test_wuthering_heights_goes_to_neither_sister(tmp_path):
    cli("attribute", reference("novels"), "--unknown", "EBronte", "--unknown", "Dickens_David", "-o", tmp_path)
    verdicts = pd.read_csv(tmp_path / "verdicts.tsv", sep="\t", index_col=0)
    assert verdicts["group"].fillna("none").to_dict() == {"Dickens_David": "Dickens", "EBronte_Wuthering": "none"}


def test_a_folder_is_one_command(tmp_path):
    done = cli("run", ROOT / "examples/books", "-o", tmp_path, "--nboot", 200, "--seed", 1)
    assert "The stylometry preset chose distance cosine-delta" in done.stdout
    assert "1 of Paul" not in done.stdout
    result = pvboot.load(tmp_path)
    assert result.metadata["author"].value_counts().to_dict() == {"Paul": 4, "Luke": 2, "Historian": 2}
    features = pd.read_csv(tmp_path / "features.tsv", sep="\t")
    assert features["edge"].unique().tolist() == result.pick(nested=True) != []


def test_authors_in_names():
    names = "Austen_Emma", "sub/Le Fanu_Carmilla_2", "Beowulf", "ANON_Pearl", "_x"
    assert list(map(author_of, names)) == ["Austen", "Le Fanu", None, None, None]


def test_unknown_works_do_not_change_each_others_verdicts():
    counts, authors = library()
    hidden = [None, *authors[1:]]
    odd = np.zeros((3, 300))
    odd[:, -3:] = 5
    alone = pvboot.attribute(counts, groups=hidden, mfw=100).probabilities
    together = pvboot.attribute(np.vstack([counts, odd]), groups=hidden + [None] * 3, mfw=100).probabilities
    pd.testing.assert_frame_equal(together[:1], alone)
