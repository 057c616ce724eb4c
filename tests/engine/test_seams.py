"""The places where a new analysis or plugin joins the engine."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import pvboot
from helpers import assert_same_run, clades_of, random_tree
from pvboot.analyses.method import Method
from pvboot.contracts import Builder, Distance
from pvboot.engine import COUNTS, Engine, Job, Observed, Progress, Scorer, Totals


class Trees(Scorer):
    name = "trees"
    per_replicate = True

    def blank(self, observed):
        return np.full((observed.n_edges, 4), np.nan)

    def score(self, replicates):
        return replicates.trees.copy()


def run(pipeline, scorers, tree=None):
    with Engine(pipeline, "joblib", 2, 40, Progress(False)) as engine:
        job = Job(pipeline, Observed.of(pipeline, tree), scorers)
        return engine.fill(job, Totals(job, 40))


def test_a_tree_that_is_given_is_the_one_that_is_judged(words):
    given, trees = random_tree(10), Trees()
    totals = run(Method(seed=1, scales=[0.01, 1]).pipeline(words), [trees, COUNTS], given)
    expected = [
        [sum(clade in clades_of(tree) for tree in scale) for clade in clades_of(given)] for scale in totals[trees]
    ]
    np.testing.assert_array_equal(totals[COUNTS], expected)
    assert totals[COUNTS][:, :-1].any()


def test_an_adjustment_comes_between_distance_and_linkage(words):
    pipeline, trees = Method(seed=1).pipeline(words), Trees()
    plain, doubled = (run(one, [trees])[trees] for one in (pipeline, replace(pipeline, adjust=lambda _, d: 2 * d)))
    np.testing.assert_array_equal(doubled, plain * [1, 1, 2, 1])


class FromFeatures(Builder):
    def __call__(self, values):
        return hierarchy.linkage(values, "average")


def test_a_builder_reads_the_features(words):
    options = {"nboot": 30, "seed": 1}
    built = pvboot.bootstrap(words, linkage=FromFeatures(), **options)
    linked = pvboot.bootstrap(words, distance=pdist, linkage=lambda d: hierarchy.linkage(d, "average"), **options)
    assert_same_run(built, linked)


class Noting(Distance):
    """Writes down each table that it is bound to."""

    def __init__(self, path):
        self.path = path

    def bind(self, table):
        with self.path.open("a") as file:
            print(len(table.features), *table.metadata, file=file)
        return self

    def __call__(self, values):
        return pdist(values)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_distance_is_bound_once_and_sees_the_kept_features_and_the_metadata(words, tmp_path, n_jobs):
    metadata = pd.DataFrame({"year": range(10)}, words.labels)
    pvboot.bootstrap(words, distance=Noting(tmp_path / "seen"), mfw=30, metadata=metadata, nboot=50, n_jobs=n_jobs)
    assert (tmp_path / "seen").read_text() == "30 year\n"


def test_threads_measure_at_the_same_time(words):
    meeting, met = threading.Barrier(2), []

    class Waiting(Distance):
        releases_gil = True

        def __call__(self, values):
            if threading.current_thread() is not threading.main_thread() and not met:
                meeting.wait(20)
                met.append(True)
            return pdist(values)

    pvboot.bootstrap(words, distance=Waiting(), nboot=200, n_jobs=2, support=False)
    assert met
