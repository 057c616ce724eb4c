"""trueTree.r, under Rscript."""

import json
import shutil

import pytest
from PIL import Image

from helpers import MADE, assert_reproduces, cli, doubles, golden, golden_runs, need_r, reference, rscript
from pvboot_compat.r_code import r_string


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shim")
    cli("r-shim", folder)
    return folder / "trueTree.r"


@pytest.fixture
def folder(shim, tmp_path):
    need_r("jsonlite")
    shutil.copy(shim, tmp_path)
    shutil.copy(MADE / "words.tsv", tmp_path)
    return tmp_path


def run(code, folder, **settings):
    return rscript(f'source("trueTree.r")\n{code}', folder, **settings)


def test_an_existing_file_is_kept(shim):
    assert "--force" in cli("r-shim", shim.parent, ok=False).stderr


@pytest.mark.parametrize("name", golden_runs())
def test_golden_files(folder, name):
    expected, path = golden(name)
    (folder / "args.json").write_text(json.dumps(expected["args"]))
    code = f"""
        x <- do.call(trueTree, c({r_string(str(path))}, jsonlite::fromJSON("args.json"), plotOut = FALSE))
        stopifnot(class(x) == "trueTree", class(x$hclust) == "hclust", is.integer(x$hclust$merge))
        stopifnot(identical(hclust(x$distance, x$hclust$method)$merge, x$hclust$merge))
        parts <- list(hclust = unclass(x$hclust), edges = as.list(x$edges), count = unname(as.matrix(x$count)))
        jsonlite::write_json(c(parts, x["storeCop"], list(r = sprintf("%a", x$r))), "x.json", digits = NA)
    """
    run(code, folder)
    x = json.loads((folder / "x.json").read_text())
    assert_reproduces(x | {"r": doubles(x["r"])}, expected)


@pytest.mark.parametrize(("cpus", "cluster"), [(2, "SOCK"), (22, "MPI")])
def test_the_calls_of_the_thesis(folder, cpus, cluster):
    shutil.copy(reference("thesis/danile-azarius.txt"), folder)
    code = f"""
        result <- trueTree("danile-azarius.txt", nboot=10000, distMetric="euclidean", clustMethod="average",
            runParallel=TRUE, input.transposed=FALSE, numCPUs={cpus}, clusterType="{cluster}")
        stopifnot(abs(result$edges$au[1] - 0.84) < 0.005 + 7 * result$edges$se.au[1])
    """
    done = run(code, folder)
    assert "Original Cophenetic correlation 0.591120277912255" in done.stdout
    assert "100,000/100,000 replicates" in done.stderr


def test_methods(folder):
    code = f"""
        x <- trueTree("words.tsv", seed = 1, nboot = 200, storehClust = TRUE, storeChunks = TRUE, logFileName = "log")
        print(x); summary(x); plot(x, showBP = TRUE, main = "A", lwd = 2); text(x); lines(x, 0.9)
        plot.trueTree(x, "wide", width = 40000, height = 300, col = "navy", specialLabels = "Alder1")
        stopifnot(max(cutree(x$hclust, 3)) == 3, class(x$storehClust[[10]][[200]]) == "hclust")
        stopifnot(dim(x$storeChunks[[1]][[1]]) == c(203, 10), varianceTest("words.tsv", testRuns = 2)$au > 0)
        genomes <- {r_string(str(MADE / "tetramers.tsv"))}
        y <- trueTree(genomes, metadata = TRUE)
        plot(y, specialLabels = "org4_3"); plot.trueTree(y, filename = "kingdoms")
        stopifnot(identical(y$count, trueTree(genomes, metadata = TRUE, seed = y$seed)$count))
        stopifnot(!"pvclust" %in% loadedNamespaces())
        plot(x); pvrect(x, 0.9); msplot(x, edges = 1:2); seplot(x)
        stopifnot(identical(pvpick(x, 0.9)$edges, 8L))
    """
    assert "Greatest difference in BP values" in run(code, folder).stdout
    assert Image.open(folder / "wide.png").size == (40_000, 300)
    assert (folder / "kingdoms.png").exists()


def test_awkward_paths_and_labels_survive(folder):
    name, label = 'it\'s a "tâble" $(touch x);.tsv', "Þe 'one' \\ \"é\" 𝔘 "
    (folder / "words.tsv").rename(folder / name)
    code = f"""
        x <- trueTree({r_string(name)}, {r_string(name)}, textlabs = {r_string(label)}, chunksize = 10, nboot = 5)
        stopifnot(x$hclust$labels[2] == paste0({r_string(label)}, 2))
    """
    run(code, folder)
    assert (folder / f"{name}.png").exists()
    assert not (folder / "x").exists()


def test_errors_and_warnings_become_r_conditions(folder):
    code = """
        cat(tryCatch(trueTree("absent.tsv"), error = conditionMessage), "\n")
        cat(tryCatch(trueTree("words.tsv", nboot = 5, logFileName = "log"), warning = conditionMessage))
    """
    error, warning = run(code, folder).stdout.splitlines()
    assert error.startswith("cannot read absent.tsv")
    assert "unreliable for edges" in warning
