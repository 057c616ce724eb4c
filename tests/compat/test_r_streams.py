"""R's random numbers, draw by draw, against those recorded from R."""

import numpy as np
import pandas as pd
import pytest
from numba import njit
from scipy.stats import binom

from helpers import MADE, RECORDED, doubles, need_r, rscript
from pvboot_compat import parPvclust, pvclust
from pvboot_compat.names import make_names
from pvboot_compat.r_code import r_string
from pvboot_compat.streams import lecuyer_streams, next_uniform, seeded
from pvboot_compat.variates import _under_density, conditional_chances, multinomials, sample_indices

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


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
@pytest.mark.parametrize("sample_kind", ["Rejection", "Rounding"])
def test_the_kinds_of_generator_from_python(kind, sample_kind, tmp_path):
    need_r()
    code = f"""
        suppressWarnings(RNGkind({r_string(kind)}, sample.kind = "{sample_kind}"))
        genes <- read.delim({r_string(str(MADE / "expression.tsv"))}, row.names = 1)
        cat(as.matrix(pvclust::pvclust(genes, nboot = 20, iseed = 5, quiet = TRUE)$count))
    """
    genes = pd.read_csv(MADE / "expression.tsv", sep="\t", index_col=0)
    ours = parPvclust(None, genes, nboot=20, iseed=5, rng_kind=kind, sample_kind=sample_kind)
    assert ours["count"].to_numpy().T.ravel().tolist() == list(map(int, rscript(code, tmp_path).stdout.split()))


@njit
def accepts(count, v, n, p, corrected):
    return _under_density(count, v, n, p, int(n * p + p), corrected)


def test_the_corrected_rbinom_follows_the_true_density():
    n, p, mode, count = 400, 0.3, 120, 145
    just_over = 1.0001 * binom.pmf(count, n, p) / binom.pmf(mode, n, p)
    assert accepts(count, just_over / 1.0002, n, p, True)
    assert not accepts(count, just_over, n, p, True)
    assert accepts(count, just_over, n, p, False)


def test_repeated_column_names_are_kept():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=list("aabc"))
    assert pvclust(frame, nboot=5, iseed=1).hclust.labels == list("aabc")
