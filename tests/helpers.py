"""What the tests share: data, R, the command, and naive twins."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import astuple, fields
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import pvboot
from pvboot.results.cophenetic import Cophenetic
from pvboot.results.settings import Settings

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
MADE = FIXTURES / "made"
RECORDED = json.loads((FIXTURES / "recorded.json").read_text())
LINKAGES = ["average", "single", "complete", "mcquitty", "ward.D", "ward.D2", "centroid", "median"]
R_DISTANCES = ["euclidean", "manhattan", "maximum", "canberra", "binary", "minkowski"]
R_DISTANCES += ["correlation", "abscor", "uncentered"]


def need(present, what):
    """Skip on a user's machine; fail in CI, which must have everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_module(name):
    need(importlib.util.find_spec(name), f"the Python package {name}")
    return importlib.import_module(name)


def reference(name):
    folder = os.environ.get("PVBOOT_REFERENCE_DATA")
    need(folder and Path(folder).is_dir(), "the reference data; set PVBOOT_REFERENCE_DATA")
    return Path(folder, name)


@cache
def _r_has(package):
    command = ["Rscript", "-e", f"library({package})"]
    return bool(shutil.which("Rscript")) and subprocess.run(command, capture_output=True).returncode == 0


def need_r(*packages):
    for package in ("pvclust", *packages):
        need(_r_has(package), f"R with the package {package}")


def rscript(code, folder, ok=True, **settings):
    Path(folder, "script.R").write_text(code)
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True, timeout=240, **settings)
    assert (done.returncode == 0) == ok, done.stderr
    return done


def need_rpy2(*packages):
    need_r(*packages)
    need_module("rpy2")


def golden_runs():
    names = [path.stem for path in sorted((MADE / "golden").iterdir())]
    return [*names, "daniel_nboot1000", "fedpapers_nboot200"]


def golden(name):
    """A run of the original trueTree, and the path of its input."""
    is_made = (MADE / f"golden/{name}.json").exists()
    run = json.loads((MADE / f"golden/{name}.json" if is_made else reference(f"golden/{name}.json")).read_text())
    return run, MADE / run["input"] if is_made else reference(f"thesis/{run['input']}").resolve()


def assert_reproduces(x, run):
    for part in "labels", "merge", "order":
        np.testing.assert_array_equal(x["hclust"][part], run[part])
    np.testing.assert_allclose(x["hclust"]["height"], run["height"], rtol=1e-14)
    np.testing.assert_allclose(x["r"], run["r"], rtol=1e-15)
    np.testing.assert_array_equal(x["count"], run["count"])
    assert list(x["edges"]) == list(run["edges"])
    for name, expected in run["edges"].items():
        np.testing.assert_allclose(x["edges"][name], expected, rtol=0, atol=1e-8, err_msg=name)
    values = np.ravel(x["storeCop"])
    expected = [run["cophenetic"][name] for name in ("n", "mean", "sd")]
    np.testing.assert_allclose([len(values), values.mean(), values.std(ddof=1)], expected, rtol=1e-10)


def doubles(recorded):
    """Numbers from R's hexadecimal notation."""
    if isinstance(recorded, str):
        return np.nan if recorded == "NA" else float.fromhex(recorded)
    return np.array([doubles(item) for item in recorded])


COMMAND = [sys.executable, "-m", "pvboot"]


def cli(*arguments, ok=True, **settings):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **settings)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def clades_of(linkage):
    clades = [frozenset([leaf]) for leaf in range(len(linkage) + 1)]
    for left, right in np.asarray(linkage)[:, :2].astype(int):
        clades.append(clades[left] | clades[right])
    return clades[len(linkage) + 1 :]


def clades_of_merge(merge):
    """The same from the merge matrix of R's hclust."""
    merge = np.asarray(merge)
    return clades_of(np.where(merge < 0, -merge - 1, merge + len(merge)))


def word_counts(n, p, tokens, seed=0):
    """Zipf-like counts from three authors."""
    rng = np.random.default_rng(seed)
    authors = rng.gamma(8, size=(3, p)) / np.arange(1, p + 1)
    authors /= authors.sum(axis=1, keepdims=True)
    return np.array([rng.multinomial(tokens + 7 * i, authors[i % 3]) for i in range(n)], float)


def made_up_result(linkage, labels=None, metadata=None):
    """A result on any tree, with counts from a plausible curve, for testing what is drawn and written."""
    n, scales = len(linkage) + 1, np.linspace(0.5, 1.4, 10)
    labels = labels or [f"chunk_{leaf}" for leaf in range(n)]
    rng = np.random.default_rng(0)
    hits = rng.binomial(1000, ndtr(np.outer(rng.normal(0.5, 1.2, n - 1), np.sqrt(scales)) - 0.3 / np.sqrt(scales)))
    settings = {"resample": "row", "distance": "euclidean", "linkage": "average", "transform": "none"}
    settings |= {"scales": scales.tolist(), "nboot": 1000, "seed": 0}
    cophenetic, settings = Cophenetic(0.8, rng.uniform(0.6, 0.8, (10, 1000))), Settings(**settings)
    metadata = pd.DataFrame(metadata, index=labels)
    return pvboot.Result.from_counts(labels, linkage, hits, np.full(10, 1000), cophenetic, settings, metadata)


def random_tree(n):
    rng, alive, sizes, rows = np.random.default_rng(n), list(range(n)), [1] * n, []
    for node in range(n, 2 * n - 1):
        pair = [alive.pop(rng.integers(len(alive))) for _ in range(2)]
        sizes.append(sizes[pair[0]] + sizes[pair[1]])
        rows.append([*sorted(pair), (node - n + 1) / n, sizes[-1]])
        alive.append(node)
    return np.array(rows)


def chain(n):
    return np.array([[k + 1, n + k - 1 if k else 0, k + 1.0, k + 2] for k in range(n - 1)])


AWKWARD = [
    "</script><img src=x onerror=alert(1)>",
    "$x^$ \\alpha",
    "=1+1",
    "a,(b):c;[d]",
    "þæt_1",
    "{{7*7}} &amp;",
    "it's",
]


def assert_same_run(first, second):
    pd.testing.assert_frame_equal(first.counts, second.counts)
    np.testing.assert_array_equal(first.cophenetic.values, second.cophenetic.values)


def assert_same_edges(first, second):
    """The same run, down to its support."""
    assert_same_run(first, second)
    pd.testing.assert_frame_equal(first.edges, second.edges, check_exact=True)


def assert_equal_results(first, second):
    for field in fields(first):
        mine, theirs = getattr(first, field.name), getattr(second, field.name)
        if isinstance(mine, pd.DataFrame):
            pd.testing.assert_frame_equal(mine, theirs, check_exact=True, check_column_type=False)
        elif isinstance(mine, pd.Series):
            pd.testing.assert_series_equal(mine, theirs, check_exact=True)
        elif field.name in ("cophenetic", "consensus", "support") and mine is not None:
            np.testing.assert_equal(astuple(mine), astuple(theirs))
        elif field.name == "features" and mine is not None:
            np.testing.assert_equal(*([each.names, each.values.toarray(), each.lengths] for each in (mine, theirs)))
        else:
            np.testing.assert_equal(mine, theirs)


def stop_once_saved(command, path, how, **settings):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **settings) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        how(process)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    return errors
