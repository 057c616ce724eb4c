"""Affinity, transfer support and the consensus tree, against naive twins on the very same trees."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from scipy.cluster import hierarchy

import pvboot
from helpers import MADE, assert_equal_results, clades_of, cli, reference, word_counts

N = 14
GROUPS = ["a", "b", None, "a", "b", "c", "a", None, "c", "b", "b", None, "a", "c"]
SOURCES = [1, 2, 3, 1, 2, 3, 1, 2, None, None, 2, 4, 5, 5]
VALUES = word_counts(N, 30, 500)


def run(**options):
    trees = []

    def spy(condensed):
        trees.append(hierarchy.linkage(condensed, "average"))
        return trees[-1]

    options["support"] = False
    result = pvboot.bootstrap(VALUES, linkage=spy, nboot=40, scales=[0.5, 1, 2], seed=1, backend="serial", **options)
    return result, [clades_of(tree) for tree in trees[-80:-40]]


@pytest.mark.parametrize("sources", [None, SOURCES])
def test_affinity(sources):
    result, trees = run(groups=GROUPS, sources=sources)
    expected = pd.DataFrame(0.0, result.labels, list("abc"))
    for clades in trees:
        for i in range(N):
            vouch = {
                j
                for j in range(N)
                if GROUPS[j] and j != i and not (sources and sources[i] and sources[j] == sources[i])
            }
            company = min((clade for clade in clades if i in clade and clade & vouch), key=len) & vouch
            for j in company:
                expected.loc[str(i), GROUPS[j]] += 1 / len(company) / len(trees)
    np.testing.assert_allclose(result.affinity, expected, atol=1e-7)
    listed = [str(i) for i in range(N) if not GROUPS[i] or expected.iloc[i][GROUPS[i]] < expected.iloc[i].max() - 1e-7]
    assert sorted(result.placements().index) == sorted(listed)


def test_transfer_support():
    result, trees = run(transfer=True)
    for edge, clade in enumerate(clades_of(result.linkage)[:-1], 1):
        moves = [min(len(clade ^ other) for other in [*clades, *({leaf} for leaf in range(N))]) for clades in trees]
        assert result.edges.transfer[edge] == pytest.approx(1 - np.mean(moves) / min(len(clade) - 1, N - len(clade)))


def test_a_wandering_object_is_named():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.ones(30), 2)
    counts = [*rng.multinomial(2000, np.repeat(shares, 8, axis=0)), np.round(60 * shares.mean(axis=0))]
    result = pvboot.bootstrap(counts, linkage="complete", transfer=True, nboot=500, seed=1)
    assert result.wandering.idxmax() == "16"
    assert "Wandering most: 16" in repr(result)


def test_consensus(tmp_path):
    result, trees = run(consensus=True)
    times = Counter(frozenset(map(str, clade)) for clades in trees for clade in clades)
    expected = {clade: count / 40 for clade, count in times.items() if count > 20}
    assert 2 < len(expected) < N - 1
    assert result.consensus.clades == expected
    tree = Phylo.read(io.StringIO(result.consensus.to_newick()), "newick")
    read = {
        frozenset(leaf.name for leaf in clade.get_terminals()): clade.confidence or 1
        for clade in tree.get_nonterminals()
    }
    assert read == pytest.approx(expected)
    assert set(result.labels) < {text.get_text() for text in result.consensus.plot(tmp_path / "c.png").texts}


def test_they_survive_workers_checkpoints_and_saving(tmp_path):
    options = {"groups": GROUPS, "transfer": True, "seed": 1, "linkage": "nj"}
    pvboot.bootstrap(VALUES, nboot=30, checkpoint=tmp_path / "saved", **options)
    pvboot.bootstrap(VALUES, nboot=90, checkpoint=tmp_path / "saved", n_jobs=2, **options).save(tmp_path / "result")
    assert_equal_results(
        pvboot.load(tmp_path / "result"), pvboot.bootstrap(VALUES, nboot=90, backend="serial", **options)
    )


def test_the_federalist_papers():
    table = pvboot.read_table(reference("thesis/fedpapers.tsv"))
    authors = {label: label[-5] for label in table.labels if label[-5] in "HMJ"}
    sides = pvboot.bootstrap(table, groups=authors, nboot=1000, seed=1).affinity.idxmax(axis=1)
    assert sum(sides[label] == author for label, author in authors.items()) >= 68
    assert (sides[sides.index.str.endswith("D.txt")] == "M").sum() >= 9


def test_the_command_finds_the_transferred_chunk(tmp_path):
    flags = "--metadata-columns", "last 8", "--groups", "kingdom", "--sources", "organism", "--transfer", "--nboot", 200
    done = cli("run", MADE / "tetramers.tsv", "-o", tmp_path, *flags)
    assert " objects lie nearest to:\n    org4_3 (Bacteria): Archaea (100% of its neighbours)" in done.stdout
    assert {"affinity.tsv", "wandering.tsv", "consensus.nwk", "consensus.png"} < {
        path.name for path in tmp_path.iterdir()
    }
    assert '<td class="text">org4_3</td><td class="text">Bacteria</td>' in (tmp_path / "report.html").read_text()
