"""The checks for plugin authors pass the built-ins and catch faults."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from pvboot import testing
from pvboot.batches import CellBatch, WeightBatch
from pvboot.contracts import Builder, Distance
from pvboot.loading.registry import installed

METADATA = pd.DataFrame({"kingdom": ["Archaea", "Bacteria", "Bacteria"]}, list("abc"))
BUILT_IN = [
    (kind, offer.name)
    for kind in ("resampler", "distance", "linkage")
    for offer in installed().offers(kind)
    if offer.plugin == "builtin"
]


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_built_ins_pass(kind, name):
    assert getattr(testing, f"check_{kind}")(name) is None


class Careless(Distance):
    """Wrong for just the batches that `trips` picks."""

    def __init__(self, trips):
        self.trips = trips

    def __call__(self, values):
        return pdist(values)

    def measure(self, batch):
        return super().measure(batch) + self.trips(batch)


class Hoarding(Careless):
    def measure(self, batch):
        distances = batch.request.workspace.empty("mine", (len(batch), 36))
        distances[:] = super().measure(batch)
        return distances


class ByPosition(Distance):
    """Takes the first column for the first feature, even where features were drawn."""

    def bind(self, table):
        bound = ByPosition()
        bound.weight = 2 if table.features[1] == "1" else 1
        return bound

    def __call__(self, values):
        return pdist(values) + self.weight * pdist(values[:, 1:2])


class Forgetful(Builder):
    def __call__(self, values):
        return hierarchy.linkage(values)

    def build(self, batch):
        return np.array([self(batch.drawn(k)) for k in range(len(batch))])


def wrong_sizes(condensed):
    return hierarchy.linkage(condensed) * [1, 1, 1, 0] + [0, 0, 0, 2]


@pytest.mark.parametrize(
    ("check", "plugin", "fault"),
    [
        (testing.check_resampler, lambda values, scale, rng: np.random.poisson(values * scale), "not repeatable"),
        (testing.check_resampler, lambda values, scale, rng: rng.poisson(values), "ignores the scale"),
        (testing.check_resampler, lambda values, scale, rng: values * scale, "same replicate"),
        (testing.check_distance, lambda values: values @ values.T, "returned shape"),
        (testing.check_distance, lambda values: np.sort(pdist(values)), "order"),
        (testing.check_distance, lambda values: pdist(values) + 1, "identical objects"),
        (testing.check_distance, Careless(lambda batch: batch.request.relative), r"LazyBatch \(relative"),
        (testing.check_distance, Careless(lambda batch: isinstance(batch, WeightBatch)), "WeightBatch"),
        (testing.check_distance, Careless(lambda batch: getattr(batch, "totals", None) is not None), "with totals"),
        (testing.check_distance, Careless(lambda b: isinstance(b, CellBatch) and b.counts.itemsize == 8), "float64"),
        (testing.check_distance, Hoarding(lambda batch: 0), "overwrites its last result"),
        (testing.check_distance, ByPosition(), "WeightBatch"),
        (testing.check_linkage, Forgetful(), "other trees for a LazyBatch"),
        (testing.check_linkage, wrong_sizes, "sizes"),
        (testing.check_linkage, lambda d: hierarchy.linkage(d.max() - d), "mixes two groups"),
        (lambda plugin: testing.check_coloring(plugin, METADATA), lambda *_: ["r", "g", "b"], "order"),
        (lambda plugin: testing.check_coloring(plugin, METADATA), lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_faults_are_caught(check, plugin, fault):
    with pytest.raises(AssertionError, match=fault):
        check(plugin)
