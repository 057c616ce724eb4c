"""Third parties' plugins, installed as real distributions in a folder on the path."""

import os
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pvboot
from helpers import MADE, cli

PLUGINS = {
    "good": "return {'sqeuclid': lambda values: pdist(values, 'sqeuclidean')}",
    "rival": "return {'manhattan': lambda values: pdist(values, 'cityblock')}",
    "square": "return {'square': lambda values: values @ values.T}",
    "listy": "return ['not', 'a', 'mapping']",
    "broken": "pass\nimport a_module_that_is_not_there",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, body in PLUGINS.items():
        head = "import pvboot\nfrom scipy.spatial.distance import pdist\n@pvboot.hookimpl\ndef pvboot_distances():"
        (folder / f"{name}_plugin.py").write_text(f"{head}\n    {body}\n")
        info = folder / f"{name}_dist-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-dist\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[pvboot]\n{name} = {name}_plugin\n")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


def test_the_listing_names_origins_and_problems(environment):
    done = cli("plugins", env=environment)
    assert "Distances from plugin 'good' (good-dist 1.2)\n  sqeuclid" in done.stdout
    assert "Resamplers from plugin 'builtin' (pvboot" in done.stdout
    for problem in (
        "'broken' (broken-dist 1.2) failed to load",
        "'listy' (listy-dist 1.2) failed in",
        "name clash",
    ):
        assert problem in done.stderr


@pytest.mark.parametrize(
    ("distance", "error"),
    [
        ("sqeuclid", None),
        ("rival/manhattan", None),
        ("manhattan", "plugin 'rival' (rival-dist 1.2)"),
        ("square", "plugin 'square' (square-dist 1.2) returned shape (10, 10)"),
    ],
)
def test_running_beside_broken_plugins(environment, tmp_path, distance, error):
    arguments = "run", MADE / "words.tsv", "-o", tmp_path, "--nboot", 20, "--distance", distance
    done = cli(*arguments, env=environment, ok=not error)
    assert error in done.stderr.split("Error: ")[-1] if error else (tmp_path / "edges.tsv").exists()


def test_a_plain_distance_gives_the_counts_of_its_built_in_twin(words):
    runs = [pvboot.bootstrap(words, distance=distance, nboot=100, seed=1) for distance in ("euclidean", pdist)]
    assert runs[0].counts.equals(runs[1].counts)


def transposed(values, scale, rng):
    return values.T


def failing(values):
    raise KeyError("oops")


def cyclic(condensed):
    return np.tile([0, 1, 1.0, 2], (9, 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resample": transposed}, r"resampler 'transposed' returned shape \(203, 10\)"),
        ({"distance": failing}, "distance 'failing' raised KeyError: 'oops'"),
        ({"linkage": cyclic}, "linkage 'cyclic' returned a linkage matrix that is not a tree"),
        ({"linkage": np.sort}, r"linkage 'sort' returned shape \(45,\)"),
    ],
)
def test_a_faulty_function_is_named(words, options, message):
    with pytest.raises(pvboot.PluginError, match=message):
        pvboot.bootstrap(words, nboot=5, **options)
