import io
import json
from itertools import combinations, permutations

import numpy as np
import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.optimize import linprog
from scipy.spatial.distance import pdist, squareform

import pvboot
from helpers import clades_of, need_r, random_tree, rscript, word_counts
from pvboot.loading.lifting import resolve_distance, resolve_linkage
from pvboot_plugins.linkages import LINKAGES


def build(name, condensed):
    return resolve_linkage(name).step(condensed)


def branches(tree):
    """Each node's leaves, with the length of the branch above it."""
    nodes = [frozenset([leaf]) for leaf in range(len(tree) + 1)] + clades_of(tree)
    return [(nodes[int(row[side])], row[4 + side]) for row in tree for side in (0, 1)]


def paths(tree):
    pairs = combinations(range(len(tree) + 1), 2)
    return np.array(
        [sum(length for leaves, length in branches(tree) if (i in leaves) != (j in leaves)) for i, j in pairs]
    )


def splits(tree):
    everyone = frozenset(range(len(tree) + 1))
    return {side for leaves, _ in branches(tree) for side in (leaves, everyone - leaves)} | {everyone}


def test_against_ape_and_cluster(tmp_path):
    need_r("ape", "cluster", "jsonlite")
    rng = np.random.default_rng(0)
    cases = [pdist(rng.normal(size=(n, 4))) for n in (3, 4, 9, 17, 40)]
    (tmp_path / "cases.json").write_text(json.dumps([squareform(case).tolist() for case in cases]))
    code = """cat(jsonlite::toJSON(digits = NA, lapply(jsonlite::fromJSON("cases.json"), function(x) {
        d <- as.dist(x); names <- as.character(seq_len(nrow(x))); tree <- as.hclust(cluster::diana(d))
        list(paths = c(as.dist(cophenetic(ape::nj(d))[names, names])), heights = c(cophenetic(tree)))
    })))"""
    for case, theirs in zip(cases, json.loads(rscript(code, tmp_path).stdout), strict=True):
        np.testing.assert_allclose(paths(build("nj", case)), theirs["paths"], rtol=1e-10)
        # A part can be as wide as its whole, and R then orders the two merges freely.
        np.testing.assert_allclose(hierarchy.cophenet(build("diana", case)), theirs["heights"], rtol=1e-12)


@given(n=st.integers(3, 25), seed=st.integers(0, 99))
def test_nj_recovers_a_tree_metric_and_roots_it_in_the_middle(n, seed):
    true = np.column_stack([random_tree(n), np.random.default_rng(seed).uniform(0.05, 1, (n - 1, 2))])
    found = build("nj", paths(true))
    assert splits(found) == splits(true)
    np.testing.assert_allclose(paths(found), paths(true))
    assert found[-1, 2] == pytest.approx(paths(true).max() / 2)


@pytest.mark.parametrize("name", ["incremental", "ultrametric"])
@given(n=st.integers(3, 25))
def test_an_ultrametric_is_recovered(name, n):
    true = random_tree(n)
    np.testing.assert_allclose(build(name, hierarchy.cophenet(true)), true)


@given(n=st.integers(3, 9))
def test_diana_recovers_an_ultrametric_whose_levels_lie_far_apart(n):
    true = random_tree(n)
    true[:, 2] = (2.0 * n) ** np.arange(n - 1)
    np.testing.assert_allclose(build("diana", hierarchy.cophenet(true)), true)


@given(seed=st.integers(0, 999))
def test_diana_against_a_naive_twin(seed):
    d = squareform(pdist(np.random.default_rng(seed).normal(size=(15, 3))))

    def divide(members):
        stay, leave = list(members), []
        while len(stay) > 1:
            gains = [d[i, stay].sum() / (len(stay) - 1) - (d[i, leave].mean() if leave else 0) for i in stay]
            if max(gains) <= 0:
                break
            leave.append(stay.pop(np.argmax(gains)))
        return {frozenset(members)} | divide(stay) | divide(leave) if leave else set()

    assert set(clades_of(build("diana", squareform(d)))) == divide(range(15))


@given(seed=st.integers(0, 999))
def test_incremental_against_a_naive_twin(seed):
    d = squareform(pdist(np.random.default_rng(seed).normal(size=(12, 3))))

    def leaves(tree):
        return [tree] if isinstance(tree, int) else leaves(tree[0]) + leaves(tree[1])

    def across(first, second):
        return d[np.ix_(leaves(first), leaves(second))].mean()

    def insert(tree, new):
        if isinstance(tree, int) or min(across(half, new) for half in tree) >= across(*tree):
            return tree, new
        near, far = sorted(tree, key=lambda half: across(half, new))
        return insert(near, new), far

    def heights(tree):
        return (
            {}
            if isinstance(tree, int)
            else {frozenset(leaves(tree)): across(*tree)} | heights(tree[0]) | heights(tree[1])
        )

    tree = 0
    for new in range(1, 12):
        tree = insert(tree, new)
    ours = build("incremental", squareform(d))
    assert dict(zip(clades_of(ours), ours[:, 2], strict=True)) == pytest.approx(heights(tree))


def all_trees(clusters):
    """Every order of merging, as a list of (left, right)."""
    if len(clusters) == 1:
        yield []
    for a, b in combinations(clusters, 2):
        for rest in all_trees([c for c in clusters if c not in (a, b)] + [a + b]):
            yield [(a, b), *rest]


@pytest.mark.parametrize("seed", range(3))
def test_no_ultrametric_is_nearer(seed):
    condensed = np.random.default_rng(seed).uniform(1, 3, 10)
    d, unit, errors = squareform(condensed), np.eye(5), []
    for merges in all_trees([(leaf,) for leaf in range(5)]):  # the unknowns: four rising heights, and the error
        cells = [(k, d[i, j]) for k, (left, right) in enumerate(merges) for i in left for j in right]
        rows = [sign * unit[k] - unit[4] for k, _ in cells for sign in (1, -1)] + list(unit[:3] - unit[1:4])
        errors.append(linprog(unit[4], rows, [sign * value for _, value in cells for sign in (1, -1)] + [0] * 3).fun)
    assert abs(hierarchy.cophenet(build("ultrametric", condensed)) - condensed).max() == pytest.approx(min(errors))


@pytest.mark.parametrize("n", [6, 67])
def test_order_distance(n):
    values = np.random.default_rng(n).integers(0, 4, (n, 3)).astype(float)
    d = squareform(pdist(values, "cityblock"))
    u, v = np.array([pair for pair in permutations(range(n), 2) if pair[0] < pair[1]]).T
    expected = pdist(np.sign(d[:, u] - d[:, v]), "cityblock") / 2
    np.testing.assert_array_equal(resolve_distance("order:manhattan").step(values), expected)


def test_nj_support_is_counted_on_splits_and_newick_keeps_the_lengths(tmp_path):
    values, seen = word_counts(9, 30, 200), []

    def spy(rows):
        seen.append(pdist(rows))
        return seen[-1]

    result = pvboot.bootstrap(
        values, distance=spy, linkage="nj", nboot=40, scales=[0.5, 1, 2], seed=1, backend="serial", support=False
    )
    observed, *trees = (build("nj", condensed) for condensed in seen)
    found = np.array([[clade in splits(tree) for tree in trees] for clade in clades_of(observed)])
    np.testing.assert_array_equal(result.counts, found.reshape(-1, 3, 40).sum(axis=2))
    np.testing.assert_allclose(result.cophenetic.values, [np.corrcoef(paths(tree), seen[0])[0, 1] for tree in trees])
    read = Phylo.read(io.StringIO(result.to_newick()), "newick")
    np.testing.assert_allclose([read.distance(str(i), str(j)) for i, j in combinations(range(9), 2)], paths(observed))
    assert all(len(result.members(edge)) < 8 for edge in result.pick(0, nested=True))
    assert len(result.plot(tmp_path / "t.png").collections) == 2


def test_ultrametric_links_a_large_batch_in_parts(monkeypatch):
    distances = np.random.default_rng(3).random((5, 15))
    whole = LINKAGES["ultrametric"].link(distances.copy())
    monkeypatch.setattr("pvboot_plugins.linkages.COPIED_BYTES", 2 * distances[0].nbytes)
    np.testing.assert_array_equal(LINKAGES["ultrametric"].link(distances), whole)
