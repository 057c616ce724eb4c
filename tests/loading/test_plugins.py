"""Third parties' plugins, installed as real distributions in a folder on the path."""

import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pvboot
from helpers import MADE, cli
from pvboot.formats import Reader, oriented
from pvboot.loading.registry import installed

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
    assert "Readers from plugin 'builtin' (pvboot" in done.stdout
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


@pytest.mark.parametrize(
    ("typed", "meant"), [("cor", "correlation"), ("bray", "bray-curtis"), ("eucldean", "euclidean")]
)
def test_an_unknown_name_suggests_the_one_that_was_meant(words, typed, meant):
    with pytest.raises(pvboot.InputError, match=f"Did you mean '{meant}'"):
        pvboot.bootstrap(words, distance=typed)


class Tallies(Reader):
    objects = "columns"

    def recognises(self, source):
        return source.opening.startswith("TALLIES")

    def read(self, source, objects):
        values = np.array([line.split() for line in source.text().splitlines()[1:]], float)
        return oriented(values, ["frog", "newt"], ["a", "b", "c"], objects, kind="counts")


@pytest.fixture
def offer():
    """Registers readers as a third party's plugin, for one test."""
    plugin = SimpleNamespace()

    def offer(**readers):
        plugin.pvboot_readers = pvboot.hookimpl(lambda: readers)
        installed().manager.register(plugin, "mine")

    yield offer
    installed().manager.unregister(plugin)


def test_a_third_party_reader(offer, tmp_path):
    offer(tallies=Tallies())
    (tmp_path / "t").write_text("TALLIES\n1 2 3\n4 5 6\n")
    assert pvboot.read_table(tmp_path / "t").to_frame().to_dict("list") == {"frog": [1, 2, 3], "newt": [4, 5, 6]}
    (tmp_path / "t").write_text("TALLIES\nnone\n")
    with pytest.raises(pvboot.PluginError, match=r"the reader 'tallies' of plugin 'mine' .* ValueError"):
        pvboot.read_table(tmp_path / "t")


def test_two_readers_that_claim_one_file(offer, tmp_path):
    offer(one=Tallies(), other=Tallies())
    (tmp_path / "t").write_text("TALLIES\n1 2 3\n4 5 6\n")
    with pytest.raises(pvboot.InputError, match="'mine/one', 'mine/other'"):
        pvboot.read_table(tmp_path / "t")
    assert pvboot.read_table(tmp_path / "t", format="mine/other").shape == (3, 2)


def test_a_faulty_reader_leaves_other_files_readable(offer, words):
    offer(faulty=len)
    with pytest.warns(pvboot.PvbootWarning, match="the reader 'faulty' .* failed to look at"):
        assert pvboot.read_table(MADE / "words.tsv").shape == words.shape
    with pytest.raises(pvboot.PluginError, match="must be an instance"):
        pvboot.read_table(MADE / "words.tsv", format="faulty")
