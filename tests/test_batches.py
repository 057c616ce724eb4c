"""Batches that a stranger's resampler might make give the right numbers or a refusal."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import pvboot
from helpers import word_counts
from pvboot.batches import CellBatch, LazyBatch, Pattern, Request, WeightBatch
from pvboot.folding import layouts
from pvboot.loading.lifting import resolve_distance

DENSE, SPARSE = pvboot.Table(word_counts(6, 30, 200)), pvboot.Table(word_counts(6, 600, 20))


def step(choice):
    return resolve_distance(choice).step


def weighted(table, weights=None, **request):
    weights = np.random.default_rng(0).poisson(1, (2, table.shape[1], 8)) if weights is None else weights
    return WeightBatch(Request(size=11, width=8, **request), table, weights)


def by_scipy(batch, metric):
    return [pdist(batch.replicate(k), metric) for k in range(len(batch))]


@pytest.mark.parametrize("first", ["euclidean", "delta", "order", pdist])
def test_a_result_outlives_the_next_measure(first):
    batch = weighted(DENSE)
    row = step(first).measure(batch)[3]
    before = row.copy()
    np.testing.assert_allclose(step("manhattan").measure(batch), by_scipy(batch, "cityblock"))
    np.testing.assert_array_equal(row, before)


@pytest.mark.parametrize("distance", ["euclidean", pdist])
def test_a_result_that_was_dropped_lends_its_memory_to_the_next(distance):
    batch, addresses, decoys = weighted(DENSE), set(), []
    step(distance).measure(weighted(DENSE))  # compiles
    for _ in range(3):
        addresses.add(step(distance).measure(batch).ctypes.data)
        decoys.append(weighted(DENSE).blank_distances(whole_groups=True))  # would take memory that was freed
    assert len(addresses) == 1


def test_a_bound_distance_and_a_workspace_serve_another_table():
    tables = [pvboot.Table(np.random.default_rng(seed).normal(size=(6, 30))) for seed in range(3)]
    bound, workspace = step("correlation").bind(tables[0]), Request().workspace
    for table in tables:
        batch = weighted(table, workspace=workspace)
        np.testing.assert_allclose(bound.measure(batch), by_scipy(batch, "correlation"))


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "correlation", "delta", "hellinger", pdist])
@pytest.mark.parametrize("table", [DENSE, SPARSE])
@pytest.mark.parametrize("weight", [0.5, -1, np.nan])
def test_weights_that_are_not_counts_are_refused_on_every_route(distance, table, weight):
    weights = np.ones((2, table.shape[1], 8))
    weights[1, 4, 2] = weight
    with pytest.raises(pvboot.PluginError, match=f"the weight {weight}"):
        step(distance).measure(weighted(table, weights))


@pytest.mark.parametrize("table", [DENSE, SPARSE])
def test_replicates_may_draw_unequal_numbers_of_features(table):
    batch = weighted(table)
    for name in "correlation", "canberra":
        expected = [step(name)(batch.replicate(k)) for k in range(len(batch))]
        np.testing.assert_allclose(step(name).measure(batch), expected, rtol=1e-9)


@pytest.mark.parametrize("name", ["euclidean", "correlation", "cosine"])
@pytest.mark.parametrize("most_in_lanes", [1000, 0])
@pytest.mark.parametrize("offset", [100.3, 2**27])
def test_float32_need_not_be_small_whole_numbers(name, most_in_lanes, offset, monkeypatch):
    monkeypatch.setattr(layouts, "MOST_OBJECTS_IN_LANES", most_in_lanes)
    pattern = pvboot.Table(np.ones((6, 30))).pattern
    counts = np.random.default_rng(0).poisson(90, (2, len(pattern), 8)).astype(np.float32)
    counts[1, :, 1] += offset
    batch = CellBatch(Request(size=11, width=8), pattern, counts)
    np.testing.assert_allclose(step(name).measure(batch), by_scipy(batch, name), rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.float16, np.float32, ">f8"])
def test_any_type_and_memory_order_is_taken(dtype):
    def lanes(items):
        return np.random.default_rng(0).integers(1, 9, (8, items, 2)).astype(dtype).T

    cells = CellBatch(Request(size=11, width=8, relative=True), DENSE.pattern, lanes(len(DENSE.pattern)), lanes(6))
    for batch in cells, weighted(DENSE, lanes(30)):
        np.testing.assert_allclose(step("euclidean").measure(batch), by_scipy(batch, "euclidean"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: weighted(DENSE, np.ones((1, 30, 8))), r"weights of shape \(1, 30, 8\).*\(2, 30, 8\)"),
        (lambda: CellBatch(Request(), DENSE.pattern, np.ones((1, 5, 1))), "counts of shape"),
        (lambda: CellBatch(Request(), DENSE.pattern, DENSE.csr.data[None, :, None], np.ones(6)), "totals of shape"),
        (lambda: step("euclidean").measure(LazyBatch(Request(), DENSE, lambda k: np.ones((7, 3)))), "for 6 objects"),
        (lambda: Request(width=5), "width"),
        (lambda: Pattern(sparse.csc_array(DENSE.dense)), "CSR"),
        (lambda: Pattern(sparse.csr_array(([1, 1], [1, 0], [0, 2]), (1, 2))), "sorted"),
        (lambda: Pattern(sparse.csr_array(([1, 1], [0, 7], [0, 2]), (1, 2))), "outside"),
        (lambda: step("manhattan")(np.ones(5)), "objects × features"),
        (lambda: step("correlation")(np.ones((3, 3, 3))), "objects × features"),
    ],
)
def test_wrong_shapes_are_refused_before_any_kernel(make, message):
    with pytest.raises(pvboot.PvbootError, match=message):
        make()
