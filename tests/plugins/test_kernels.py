"""The batch routes against naive twins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import pvboot
from helpers import LINKAGES, R_DISTANCES, clades_of, word_counts
from pvboot.batches import Request
from pvboot.compiled.simd import WIDTH
from pvboot.folding import layouts
from pvboot.loading.lifting import resolve_distance, resolve_linkage, resolve_resampler
from pvboot_plugins.distances import products

rng = np.random.default_rng(0)
TABLES = {
    "few counts": word_counts(7, 60, 80),
    "sparse counts": word_counts(37, 900, 50),
    "dense counts": word_counts(40, 30, 3000),
    "large counts": word_counts(6, 20, 30_000),
    "huge counts": word_counts(5, 12, 10**9),
    "real": rng.normal(1e4, 1, (9, 230)),
    "gaps": np.where(rng.random((9, 25)) < 0.08, np.nan, rng.normal(size=(9, 25)).round()),
    "tiny with gaps": np.array([[1, np.nan, 2, 2], [0, 0, np.nan, 1], [np.nan, 3, 1, 1], [0, 0, 0, 5.0]]),
    "sparse real": rng.normal(size=(12, 200)) * (rng.random((12, 200)) < 0.05),
}
ROUTES = [(name, "intra-chunk", True) for name in TABLES if "counts" in name]
ROUTES += [
    ("few counts", "intra-chunk", False),
    ("dense counts", "row", True),
    ("sparse counts", "row", True),
]
ROUTES += [(name, "row", False) for name in TABLES]
OTHERS = ["delta", "cosine-delta", "bray-curtis", "hellinger", "jensen-shannon"]


def reference_distance(name, values):
    """SciPy's where it has R's definition, else the one-replicate route, which is tested against R."""
    same = {"euclidean": "euclidean", "manhattan": "cityblock", "maximum": "chebyshev"}
    if name in same and np.isfinite(values).all():
        return pdist(values, same[name])
    return resolve_distance(name).step(values)


@pytest.mark.parametrize("name", [*R_DISTANCES, "minkowski:2.5", "correlation:complete", "abscor:everything", *OTHERS])
@pytest.mark.parametrize("most_in_lanes", [1000, 0])
def test_every_layout_gives_the_plain_distances(name, most_in_lanes, monkeypatch):
    monkeypatch.setattr(layouts, "MOST_OBJECTS_IN_LANES", most_in_lanes)
    for table, resampler, relative in ROUTES:
        if name in ("hellinger", "jensen-shannon") and (TABLES[table] < 0).any():
            continue
        sampler = resolve_resampler(resampler).step.bind(pvboot.Table(TABLES[table]), None)
        batch = sampler.draw(Request(seed=1, scale=0.75, size=WIDTH + 3, width=WIDTH, relative=relative))
        expected = [reference_distance(name, batch.replicate(k)) for k in range(len(batch))]
        ours = resolve_distance(name).step.measure(batch)
        np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-13, err_msg=f"{table}, {resampler}")


@pytest.mark.parametrize("shape", [(3, 1), (17, 257), (205, 600)])
def test_dense_products_across_their_blocks(shape):
    values = np.random.default_rng(0).normal(size=shape)
    expected = (values @ values.T)[np.triu_indices(len(values), 1)]
    ours = products.of_rows(values, np.full(len(expected), np.nan), Request().workspace)
    np.testing.assert_allclose(ours, expected, atol=1e-12)


def test_minkowski_at_infinity_is_the_maximum():
    result = pvboot.bootstrap(TABLES["real"], resample="row", distance="minkowski:inf", nboot=10, seed=1)
    twin = pvboot.bootstrap(TABLES["real"], resample="row", distance=lambda v: pdist(v, "chebyshev"), nboot=10, seed=1)
    np.testing.assert_allclose(result.cophenetic.values, twin.cophenetic.values)


@pytest.mark.parametrize("method", LINKAGES)
@given(n=st.integers(3, 40), levels=st.sampled_from([3, 10, 10**9]), seed=st.integers(0, 999))
def test_each_merge_was_a_minimum_at_its_step(method, n, levels, seed):
    condensed = np.random.default_rng(seed).integers(1, levels + 1, n * (n - 1) // 2) / levels
    tree = resolve_linkage(method).step.link(condensed[None].copy())[0]
    power = 2 if method == "ward.D2" else 1
    d = np.full((2 * n - 1, 2 * n - 1), np.inf)
    d[:n, :n] = squareform(condensed) ** power + np.diag(np.full(n, np.inf))
    size, alive = np.ones(2 * n - 1), list(range(n))
    for node, (a, b, height, members) in enumerate(tree, n):
        a, b = int(a), int(b)
        assert height**power == pytest.approx(d[a, b]) == pytest.approx(d[np.ix_(alive, alive)].min())
        alive = [k for k in alive if k not in (a, b)]
        x, y, z, i, j, k = d[a, alive], d[b, alive], d[a, b], size[a], size[b], size[alive]
        d[node, alive] = d[alive, node] = {
            "single": np.minimum(x, y),
            "complete": np.maximum(x, y),
            "average": (i * x + j * y) / (i + j),
            "mcquitty": x / 2 + y / 2,
            "centroid": (i * x + j * y) / (i + j) - i * j * z / (i + j) ** 2,
            "median": x / 2 + y / 2 - z / 4,
        }.get(method, ((i + k) * x + (j + k) * y - k * z) / (i + j + k))
        size[node] = i + j
        alive.append(node)
        assert members == size[node]


@pytest.mark.parametrize("method", ["average", "single", "ward"])
def test_counts_and_cophenetic_correlations_match_a_naive_loop(method):
    values, seen = word_counts(23, 40, 200), []

    def linkage(condensed):
        seen.append(hierarchy.linkage(condensed, method))
        return seen[-1]

    result = pvboot.bootstrap(
        values, linkage=linkage, nboot=30, scales=[0.5, 1, 2], backend="serial", seed=1, support=False
    )
    seen = [seen[0], *seen[-90:]]  # between them is the tree at equal lengths
    observed, *replicates = seen
    found = np.array([[clade in clades_of(tree) for tree in replicates] for clade in clades_of(observed)])
    np.testing.assert_array_equal(result.counts, found.reshape(-1, 3, 30).sum(axis=2))
    distances = pdist(values / values.sum(axis=1, keepdims=True))
    expected = [hierarchy.cophenet(tree, distances)[0] for tree in seen]
    np.testing.assert_allclose([result.cophenetic.original, *result.cophenetic.values], expected, atol=1e-12)
