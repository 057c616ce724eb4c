"""The checks for plugin authors pass the built-ins and catch faults."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from pvboot import testing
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
        (testing.check_linkage, wrong_sizes, "sizes"),
        (testing.check_linkage, lambda d: hierarchy.linkage(d.max() - d), "mixes two groups"),
        (lambda plugin: testing.check_coloring(plugin, METADATA), lambda *_: ["r", "g", "b"], "order"),
        (lambda plugin: testing.check_coloring(plugin, METADATA), lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_faults_are_caught(check, plugin, fault):
    with pytest.raises(AssertionError, match=fault):
        check(plugin)
