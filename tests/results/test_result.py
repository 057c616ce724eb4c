import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import pvboot
from helpers import MADE, assert_equal_results, clades_of, word_counts
from pvboot.stats.reliability import edge_table
from pvboot.trees.tree import Tree

SCALES = np.linspace(0.5, 1.4, 10)


def test_the_tables_have_the_promised_shape(result):
    columns = "size height support au bp si se_au se_bp se_si v c pchi reliable"
    assert list(result.edges) == columns.split()
    assert list(result.edges.index) == list(result.counts.index) == list(range(1, 10))
    assert hierarchy.is_valid_linkage(result.linkage)
    for edge, clade in enumerate(clades_of(result.linkage), 1):
        assert result.members(edge) == [result.labels[leaf] for leaf in sorted(clade)]


def test_pick_gives_the_outermost_supported_clades(result):
    edges = result.edges[:-1]
    supported = [edge for edge in edges.index if edges.au[edge] >= 0.7 and edges.reliable[edge]]
    sets = {edge: set(result.members(edge)) for edge in supported}
    outermost = [edge for edge in supported if not any(sets[edge] < other for other in sets.values())]
    assert result.pick(0.7, by="au", nested=True) == supported != outermost == result.pick(0.7, by="au")


@pytest.mark.parametrize(
    ("hits", "nboot", "doubt"),
    [
        ([0, 0, 0, 0, 0, 0, 0, 1, 1, 2], 200, "under 1%"),
        ([3, 4, 4, 5, 4, 6, 5, 6, 7, 6], 10, "standard error"),
        ([1] * 10, 1, "too few scales"),
        ([200] * 10, 200, None),
        ([0] * 10, 200, None),
        ([5790, 6390, 6660, 6850, 7010, 7270, 7350, 7410, 7510, 7720], 10_000, None),
    ],
)
def test_reliability(hits, nboot, doubt):
    tree = Tree(np.array([[0, 1, 1.0, 2], [2, 3, 2.0, 3]]))
    edges, doubts = edge_table(np.array([hits, [nboot] * 10]), SCALES, np.full(10, nboot), tree)
    assert edges.reliable[1] == (doubt is None)
    assert doubt is None or doubt in doubts[1]


def test_a_clade_that_only_a_tie_made_is_never_picked():
    values = word_counts(5, 50, 500)
    values[1] = values[2] = values[0]
    result = pvboot.bootstrap(values, resample="row", nboot=500, seed=1)
    assert result.edges.au[1] == 1
    assert result.pick(nested=True) == [2]
    assert result.pick(by="au", nested=True)[0] == 2
    with pytest.warns(pvboot.PvbootWarning, match="three distinct scales"):
        one_scale = pvboot.bootstrap(values, resample="row", nboot=500, scales=[1], seed=1)
    assert one_scale.edges.bp[1] == 1
    assert one_scale.pick(by="bp", nested=True)[0] == 2
    assert "tie" in repr(result)


def test_save_then_load_is_the_identity(words, tmp_path):
    for nboot in 20, 5000:
        result = pvboot.bootstrap(words, nboot=nboot, resample="intra-clade", clades=list("aaaabbbccc"))
        result.save(tmp_path / "result.pvboot")
        assert_equal_results(result, pvboot.load(tmp_path / "result.pvboot"))


def test_damaged_and_future_files_are_refused(result, tmp_path):
    path = tmp_path / "result.pvboot"
    result.save(path)
    whole = path.read_bytes()
    middle = len(whole) // 2
    for damaged in whole[:middle], b"", whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]:
        path.write_bytes(damaged)
        with pytest.raises(pvboot.InputError, match="damaged"):
            pvboot.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "pvboot result", "version": 99}))
    with pytest.raises(pvboot.InputError, match="upgrade pvboot"):
        pvboot.load(path)


def test_newick():
    values = pd.DataFrame([[0.5], [1.5], [4.5]], ["a_b", "it's", "c"])
    result = pvboot.bootstrap(values.assign(y=values[0]), resample="row", distance="maximum", scales=[0.5, 1, 2])
    assert result.to_newick("au") == "(c:3.5,(a_b:1.0,'it''s':1.0)1.0000:2.5)1.0000;"


def test_cophenetic_summary(result):
    values, figures = np.sort(result.cophenetic.values), result.cophenetic.summary(0.9)
    assert (figures["n"], figures["lower"], figures["upper"]) == (20_000, values[999], values[18_999])
    golden = json.loads((MADE / "golden/words_default.json").read_text())["cophenetic"]
    assert figures["original"] == pytest.approx(golden["original"], abs=1e-13)
    assert figures["mean"] == pytest.approx(golden["mean"], abs=5 * golden["sd"] / np.sqrt(golden["n"]))
