import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pvboot
from helpers import LINKAGES, MADE, R_DISTANCES, assert_reproduces, golden, golden_runs, need_r, rscript
from pvboot_compat import plot_trueTree, to_result, trueTree, varianceTest

WORDS = MADE / "words.tsv"
QUIET = {"plotOut": False, "logFileName": None}


@pytest.mark.parametrize("name", golden_runs())
def test_golden_files(name):
    run, path = golden(name)
    assert_reproduces(trueTree(path, **run["args"], **QUIET), run)


# trueTree as its description has it, written plainly in R on R's own generator, dist, cor and hclust.
TWIN = """
counts <- t(as.matrix(read.delim("tied.tsv", row.names = 1)))
p <- nrow(counts)
clades <- function(x, method, linkage) {
  d <- suppressWarnings(pvclust:::dist.pvclust(sweep(x, 2, colSums(x), "/"), method))
  if (!all(is.finite(d))) return(NULL)
  merge <- hclust(d, linkage)$merge
  sets <- list()
  for (i in seq_len(nrow(merge)))
    sets[[i]] <- sort(unlist(lapply(merge[i, ], function(k) if (k < 0) -k else sets[[k]])))
  sapply(sets, paste, collapse = " ")
}
count <- function(resample, method, linkage) {
  observed <- clades(counts, method, linkage)
  pools <- if (resample == "clade") c(1, 1, 1, 5, 5, 2, 2, 2) else 1:8
  pooled <- sapply(pools, function(pool) rowSums(counts[, pools == pool, drop = FALSE]))
  hits <- matrix(0, 7, 3)
  for (worker in 1:2) {
    set.seed(c(11, -12)[worker])
    for (scale in 1:3) for (i in seq_len(c(11, 10)[worker])) {
      r <- floor(p * c(0.5, 1, 1.3)[scale]) / p
      drawn <- if (resample == "row") counts[sample(p, round(p * r), TRUE), ] else
        sapply(1:8, function(j) rmultinom(1, trunc(sum(counts[, j]) * r), pooled[, j] / sum(pooled[, j])))
      hits[, scale] <- hits[, scale] + observed %in% clades(drawn, method, linkage)
    }
  }
  hits
}
cat(jsonlite::toJSON(lapply(jsonlite::fromJSON("cases.json", simplifyVector = FALSE), do.call, what = count)))
"""


@pytest.mark.filterwarnings("ignore:.*undefined distance")
def test_every_resampler_distance_and_linkage_on_tied_counts(tmp_path):
    need_r("jsonlite")
    counts = np.random.default_rng(1).multinomial(15, np.arange(9, 0, -1) / 45, 8)
    pd.DataFrame(counts, list("abcdefgh")).to_csv(tmp_path / "tied.tsv", sep="\t")
    kinds = {"chunk": {}, "clade": {"cladeChunkIn": [1, 1, 1, 5, 5, 2, 2, 2]}, "row": {"rowSample": True}}
    cases = [(kind, distance, linkage) for kind in kinds for distance in R_DISTANCES for linkage in LINKAGES]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    common = {"nboot": 21, "r": [0.5, 1, 1.3], "runParallel": True, "seed": [11, -12]} | QUIET
    for (kind, distance, linkage), expected in zip(cases, json.loads(rscript(TWIN, tmp_path).stdout), strict=True):
        x = trueTree(tmp_path / "tied.tsv", distMetric=distance, clustMethod=linkage, **kinds[kind], **common)
        np.testing.assert_array_equal(x.count, expected, err_msg=f"{kind}, {distance}, {linkage}")


def test_files_and_log(tmp_path):
    log = tmp_path / "log.txt"
    log.write_text("earlier\n")
    x = trueTree(WORDS, tmp_path / "tree", nboot=200, seed=1, width=2500, height=900, logFileName=log)
    assert {path.name for path in tmp_path.glob("*.png")} == {"tree.png", "treehistogram.png", "tree-histogram.png"}
    assert Image.open(tmp_path / "tree.png").size == (2500, 900)
    ordered = np.sort(np.ravel(x.storeCop))
    assert re.fullmatch(
        "earlier\nInital runtime:\n.* secs\nBootstrap runtime:\n.* secs\n"
        "Original Cophenetic correlation 0.85800728907855.\nNumber of Cophenetic correlation values 2000\n"
        f"Minimum Cophenetic correlation .*\n2.5% interval Cophenetic correlation {ordered[49]:.15g}\n"
        f"Median Cophenetic correlation .*\n97.5% interval Cophenetic correlation {ordered[1949]:.15g}\n"
        "Maximum Cophenetic correlation .*\nMean Cophenetic correlation 0.65218499945461.\n"
        "Standard Deviation Cophenetic correlation 0.18542550172956.\n"
        "Cophenetic analysis runtime:\n.* secs\nTotal runtime:\n.* secs\n",
        log.read_text(),
    )
    plot_trueTree(x, filename=tmp_path / "wide", width=40_000, height=300, showBP=True, **{"col.pv": [4, "blue", 1]})
    assert Image.open(tmp_path / "wide.png").size == (40_000, 300)


def test_metadata_colours_the_tree(tmp_path):
    highlight = MADE / "tetramers_highlight.txt"
    x = trueTree(MADE / "tetramers.tsv", tmp_path / "t", metadata=True, highlightFileName=highlight, nboot=5)
    assert list(x.metaTable)[2] == "kingdom"
    colors = {color[:3] for _, color in Image.open(io.BytesIO((tmp_path / "t.png").read_bytes())).getcolors(10**6)}
    assert {(0, 128, 0), (255, 0, 0), (255, 215, 0), (0, 0, 255)} <= colors


def test_an_unseeded_run_can_be_repeated():
    first = trueTree(WORDS, **QUIET)
    assert first.seed > 2**31
    assert first.count.equals(trueTree(WORDS, seed=first.seed, runParallel=True, numCPUs=3, **QUIET).count)
    assert not first.count.equals(trueTree(WORDS, **QUIET).count)


def test_a_parallel_run_stores_every_replicate():
    options = {"nboot": 5, "r": [0.5, 1], "storehClust": True, "storeChunks": True} | QUIET
    both = trueTree(WORDS, runParallel=True, seed=[5, 6], **options)
    second = trueTree(WORDS, seed=6, **options | {"nboot": 2})
    assert [len(trees) for trees in both.storehClust] == [5, 5]
    pd.testing.assert_frame_equal(both.storeChunks[1][4], second.storeChunks[1][1])
    rebuilt = pvboot.bootstrap(both.storeChunks[1][4].T, nboot=1).linkage[:, 2]
    np.testing.assert_allclose(both.storehClust[1][4].height, rebuilt)


def test_an_unreliable_au_keeps_its_number_and_is_named():
    run, path = golden("fedpapers_nboot200")
    with pytest.warns(pvboot.PvbootWarning, match=r"unreliable for edges .*\b34\b"):
        x = trueTree(path, **run["args"], **QUIET)
    assert x.edges.au[34] > 0.99
    assert 34 not in to_result(x).pick(nested=True)


def test_variance_test(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    few, many = (varianceTest(WORDS, nboot=nboot, **{"input.transposed": True}) for nboot in (10, 20_000))
    assert many.au < few.au <= 100
    assert many.bp < few.bp
    assert f"Greatest difference in BP values {many.bp:.15g}" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runParallel": True, "clusterType": "PVM"}, "'PVM' is not supported"),
        ({"runParallel": True, "seed": 1}, "one seed for each"),
        ({"distMetric": "m"}, "ambiguous"),
        ({"textlabs": ["A"], "chunksize": [3]}, "adding up to the 10 chunks"),
        ({"outputFilename": "/no/such/folder/x", "plotOut": True}, "cannot write"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(pvboot.InputError, match=message):
        trueTree(WORDS, **QUIET | options)
