"""R's random numbers, draw by draw, against those recorded from R."""

import numpy as np
import pytest
from numba import njit

from helpers import RECORDED, doubles
from pvboot_compat.names import make_names
from pvboot_compat.streams import lecuyer_streams, next_uniform, seeded
from pvboot_compat.variates import conditional_chances, multinomials, sample_indices

STREAMS = RECORDED["streams"]


@njit
def following(stream):
    return next_uniform(stream, stream.used[0])[0]


def sample(stream, n, size):
    picks = np.empty((1, size), np.uint32)
    sample_indices(stream, n, picks, np.zeros((1, n, 1)))
    return picks[0] + 1


def multinomial(stream, chances, tokens, size):
    out = np.empty((size, len(chances), 1))
    multinomials(stream, np.array([0, len(chances)]), chances, np.array([int(tokens)]), size, out)
    return out[:, :, 0]


@pytest.mark.parametrize("case", STREAMS["samples"], ids=lambda case: str(case["n"]))
def test_sample(case):
    stream = seeded(case["seed"])
    np.testing.assert_array_equal(sample(stream, case["n"], 150), case["values"])
    assert following(stream) == doubles(case["after"])


@pytest.mark.parametrize("case", STREAMS["binomials"], ids=lambda case: f"{case['n']}-{case['p']}")
def test_rbinom(case):
    stream = seeded(case["seed"])
    np.testing.assert_array_equal(multinomial(stream, np.array([case["p"], 1]), case["n"], 400)[:, 0], case["values"])
    assert following(stream) == doubles(case["after"])


@pytest.mark.parametrize("case", STREAMS["multinomials"])
def test_rmultinom(case):
    stream, weights = seeded(case["seed"]), np.array(case["weights"], float)
    chances = conditional_chances(weights[weights > 0] / weights.sum(), weights[-1] > 0)
    expected = np.reshape(case["values"], (40, -1))[:, weights > 0]
    np.testing.assert_array_equal(multinomial(stream, chances, weights.sum(), 40), expected)
    assert following(stream) == doubles(case["after"])


def test_parallel_streams():
    np.testing.assert_array_equal([sample(stream, 1000, 700) for stream in lecuyer_streams(42, 3)], STREAMS["workers"])


def test_make_names():
    assert make_names(RECORDED["names"]["given"]) == RECORDED["names"]["made"]
