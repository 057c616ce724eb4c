"""Against R's pvclust, live."""

import os
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import pvboot
import pvboot_compat as compat
from helpers import LINKAGES, MADE, R_DISTANCES, cli, need_rpy2, reference

pytestmark = pytest.mark.filterwarnings("ignore:.*undefined distance", "ignore:R's pvclust")
rng = np.random.default_rng(3)


def with_gaps(values):
    return np.where(rng.random(values.shape) < 0.05, np.nan, values)


REAL, TIED = rng.normal(size=(30, 8)), rng.integers(0, 4, (14, 8)) / 10
DATA = {"real": REAL, "gaps": with_gaps(REAL), "ties": TIED, "gaps and ties": with_gaps(TIED)}


@pytest.fixture
def r():
    need_rpy2()
    from rpy2.robjects import r

    return r


@pytest.fixture(scope="module")
def frame(expression):
    return expression.to_frame().T


def assert_same_as_r(data, **options):
    ours, theirs = compat.pvclust(data, **options), compat.r_pvclust(data, **options)
    np.testing.assert_array_equal(ours.count, theirs.counts, err_msg=str(options))
    np.testing.assert_array_equal(compat.to_result(ours).linkage, theirs.linkage)
    np.testing.assert_allclose(ours.edges, theirs.edges[ours.edges.columns.str.replace(".", "_")], rtol=0, atol=1e-8)
    np.testing.assert_array_equal(ours.r, theirs.counts.columns)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("distance", R_DISTANCES)
def test_grid(r, data, distance):
    for seed, linkage in enumerate(LINKAGES):
        options = {"method_dist": distance, "method_hclust": linkage, "nboot": 25, "r": [0.6, 1, 1.1, 1.5]}
        assert_same_as_r(DATA[data], iseed=seed, **options)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("gaps", {"use_cor": "complete.obs"}),
        ("ties", {"use_cor": "all", "method_dist": "abs"}),
        ("gaps and ties", {"use_cor": "na.or.complete"}),
        ("ties", {"parallel": 3, "nboot": 31}),
        ("real", {"parallel": 2, "nboot": 1}),
        ("real", {"parallel": True}),
        ("gaps", {"weight": True, "r": [1, 11, 15, 20]}),
        ("ties", {"weight": True, "r": [1, 11, 12], "method_dist": "abscor", "use_cor": "complete.obs"}),
        ("real", {"method_dist": "euclidian", "method_hclust": "ward", "r": [0.5, 0.51, 1, 1.4]}),
        ("real", {"r": [1]}),
    ],
)
def test_options(r, data, options):
    assert_same_as_r(DATA[data], **{"nboot": 40, "iseed": -5} | options)


def test_lung(r):
    assert_same_as_r(pvboot.read_table(reference("lung.tsv"), "columns"), nboot=30, iseed=123)


def test_boston(r):
    boston = np.array(r("as.matrix(MASS::Boston)")).reshape(506, 14, order="A")
    assert_same_as_r(boston, nboot=300, iseed=123)
    assert compat.check_against_pvclust(boston, nboot=300)


def test_a_function_as_the_distance_and_stored_trees(r, frame):
    r.assign(
        "x",
        compat.to_r(compat.pvclust(frame, method_dist=lambda x: 1 - x.corr("spearman"), nboot=9, store=True, iseed=4)),
    )
    same = r(f"""
        data <- read.delim("{MADE / "expression.tsv"}", row.names = 1)
        y <- pvclust::pvclust(data, nboot = 9, store = TRUE, iseed = 4, quiet = TRUE,
            method.dist = function(x) as.dist(1 - cor(x, method = "spearman", use = "pairwise")))
        heights <- function(z) sapply(unlist(z$store, FALSE), `[[`, "height")
        c(identical(x$hclust$merge, y$hclust$merge), identical(x$hclust$order, y$hclust$order),
          isTRUE(all.equal(heights(x), heights(y))), identical(x$version, y$version))
    """)
    assert list(same) == [True] * 4


def test_msfit_and_pvpick(r, frame):
    x = compat.pvclust(frame, nboot=100, iseed=2)
    r.assign("x", compat.to_r(x))
    assert r(f"""
        data <- read.delim("{MADE / "expression.tsv"}", row.names = 1)
        y <- pvclust::pvclust(data, nboot = 100, iseed = 2, quiet = TRUE)
        parts <- c("edges", "count", "msfit", "nboot", "r")
        isTRUE(all.equal(x[parts], y[parts]))
    """)[0]
    for kind in "geq", "leq", "gt", "lt":
        for max_only in True, False:
            theirs = r(f"pvclust::pvpick(y, 0.8, type = '{kind}', max.only = {str(max_only).upper()})")
            ours = compat.pvpick(x, 0.8, type=kind, **{"max.only": max_only})
            assert (ours.clusters, ours.edges) == ([list(names) for names in theirs[0]], list(theirs[1]))
    fit = compat.msfit([0.4, 0.5, 0.52, 0.7], [0.5, 0.8, 1, 1.4], 100)
    np.testing.assert_allclose(list(fit.p.values()), r("pvclust::msfit(c(.4, .5, .52, .7), c(.5, .8, 1, 1.4), 100)$p"))


def test_par_pvclust_and_repeating_an_unseeded_run(frame):
    assert compat.parPvclust(2, frame, nboot=20, iseed=1).count.equals(
        compat.pvclust(frame, nboot=20, iseed=1, parallel=2).count
    )
    first = compat.pvclust(frame, nboot=50)
    assert first.count.equals(compat.pvclust(frame, nboot=50, iseed=first.seed, parallel=2).count)


def test_pictures(frame, pyplot):
    x = compat.pvclust(frame, nboot=100, iseed=1)
    tree = compat.plot_trueTree(x)
    assert compat.pvrect(x, 0.9) is tree
    assert len(tree.patches) == len(compat.pvpick(x, 0.9).edges) > 0
    assert [ax.get_title().split("\n")[0] for ax in compat.msplot(x, edges=[2, 5])] == ["Edge 2", "Edge 5"]
    plotted = np.concatenate([line.get_ydata() for line in compat.seplot(x, "bp").lines])
    np.testing.assert_array_equal(np.sort(plotted), np.sort(x.edges["se.bp"]))


def test_results_cross_the_bridge_both_ways(r, result, tmp_path):
    need_rpy2("ape", "dendextend")
    r.assign("x", compat.to_r(result))
    r("""pdf(NULL); library(pvclust); plot(x); pvrect(x, 0.8); msplot(x, edges = 1); seplot(x); capture.output(print(x))
         suppressMessages(library(dendextend)); plot(pvclust_show_signif(as.dendrogram(x), x)); dev.off()""")
    assert list(r("pvpick(x, 0.8)$edges")) == result.pick(0.8, by="au")
    assert list(r("ape::as.phylo(x$hclust)$tip.label")) == result.labels
    back = compat.from_r(r("x"))
    pd.testing.assert_frame_equal(back.edges, result.edges.assign(support=np.nan))
    back.save(tmp_path / "back.pvboot")
    pvboot.load(tmp_path / "back.pvboot").plot(tmp_path / "back.png")


def test_the_check_passes_correct_plugins(r, frame):
    options = {"distance": pdist, "linkage": lambda d: hierarchy.linkage(d, "average")}
    check = compat.assert_agrees_with_pvclust(frame.dropna(), method_dist="euclidean", nboot=200, **options)
    assert check.table["agrees"].all()


def too_many_features(values, scale, rng):
    return values[:, rng.integers(values.shape[1], size=round(1.5 * scale * values.shape[1]))]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"distance": lambda values: pdist(values, "minkowski", p=2.1)}, "height differs"),
        ({"linkage": "mcquitty"}, "counts under R's stream differ"),
        ({"resample": too_many_features}, "more than chance"),
    ],
)
def test_the_check_catches_wrong_plugins(r, frame, wrong, message):
    with pytest.raises(AssertionError, match=message):
        compat.assert_agrees_with_pvclust(frame.dropna(), method_dist="euclidean", nboot=300, **wrong)


def test_the_check_command(r):
    arguments = "check", MADE / "expression.tsv", "--objects", "columns", "--nboot", 50
    assert cli(*arguments).stdout.endswith("\nAGREE with pvclust\n")
    assert "DISAGREE" in cli(*arguments, "--our-linkage", "single", ok=False).stdout


def test_without_r_the_check_says_what_to_install():
    bare = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
    done = cli("check", MADE / "words.tsv", ok=False, env=bare | {"PATH": os.path.dirname(sys.executable)})
    assert "Install R with its pvclust package" in done.stderr
