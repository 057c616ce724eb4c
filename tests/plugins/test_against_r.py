"""Distances, linkages and the fit against answers recorded from R by fixtures/record.R."""

import json
import subprocess

import numpy as np
import pytest

from helpers import FIXTURES, LINKAGES, RECORDED, clades_of, clades_of_merge, doubles, need_r
from pvboot.loading.lifting import resolve_distance, resolve_linkage
from pvboot.stats.fit import COLUMNS, fit_curves

CASES = [(table, name) for table, case in RECORDED["distances"].items() for name in case["answers"]]


def test_the_recording_is_what_r_gives(tmp_path):
    need_r("jsonlite")
    subprocess.run(["Rscript", FIXTURES / "record.R", tmp_path / "live.json"], check=True)
    assert json.loads((tmp_path / "live.json").read_text()) == RECORDED


@pytest.mark.parametrize(("table", "name"), CASES)
def test_distance(table, name):
    case = RECORDED["distances"][table]
    ours = resolve_distance(name).step(doubles(case["values"]))
    np.testing.assert_allclose(ours, doubles(case["answers"][name]), rtol=1e-13, atol=1e-15)


@pytest.mark.parametrize(("table", "name"), [case for case in CASES if not case[1].startswith("minkowski:")])
def test_distance_rounds_as_r_does(table, name):
    from pvboot_plugins.distances.kernels.extended import EXTENDED

    if EXTENDED.bitwidth != 80:
        pytest.skip("the recording was made with x87 arithmetic")
    case = RECORDED["distances"][table]
    ours = resolve_distance(name).step(doubles(case["values"]))
    np.testing.assert_array_equal(ours, doubles(case["answers"][name]))


@pytest.mark.parametrize("method", LINKAGES)
def test_linkage_with_ties(method):
    for case in RECORDED["linkages"]:
        ours, theirs = resolve_linkage(method).step(doubles(case["distances"])), case["trees"][method]
        assert clades_of(ours) == clades_of_merge(theirs["merge"])
        np.testing.assert_array_equal(ours[:, 2], doubles(theirs["height"]))


def test_fit():
    curves = RECORDED["fits"]["curves"]
    frequency = doubles([curve["frequency"] for curve in curves])
    fit = fit_curves(frequency, doubles(RECORDED["fits"]["scales"]), np.full(10, 1000))
    ours = np.column_stack([fit.columns[name] for name in COLUMNS])
    np.testing.assert_allclose(ours, doubles([curve["figures"] for curve in curves]), rtol=0, atol=1e-8)
