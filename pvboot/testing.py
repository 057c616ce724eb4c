"""Checks of the four plugin contracts, for plugin authors' own tests.

Each takes a plugin's name or the implementation itself, and raises AssertionError saying what is wrong.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import pdist, squareform

from pvboot.base.arrays import Array, pair_count
from pvboot.batches import Request
from pvboot.compiled.simd import WIDTH
from pvboot.data.table import Table, as_table
from pvboot.errors import PvbootError
from pvboot.loading.lifting import (
    blame,
    checked,
    resolve_coloring,
    resolve_distance,
    resolve_linkage,
    resolve_resampler,
)
from pvboot.plots.paint import paint
from pvboot.trees.tree import Tree


def sample_counts() -> Table:
    """Nine objects of unequal length, in three groups, with some empty cells."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(24, 0.8), 3)
    return Table([rng.multinomial(150 + 40 * row, shares[row % 3]) for row in range(9)], list("abcdefghi"))


@contextmanager
def _checking(title: str) -> Iterator[Any]:
    def require(holds: Any, fault: str) -> None:
        if not holds:
            raise PvbootError(f"{title} {fault}")

    try:
        with blame(title):
            yield require
    except PvbootError as error:
        raise AssertionError(str(error)) from error


def _close(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-7, atol=1e-12, equal_nan=True)


def check_resampler(resampler: Any, table: Any = None, clades: Any = None) -> None:
    """Replicates keep the objects, vary, follow the scale, and depend only on the seed and their number."""
    named, table = resolve_resampler(resampler), sample_counts() if table is None else as_table(table)
    with _checking(named.title) as require:
        if clades is None and named.step.takes_clades:
            clades = [row % 2 for row in range(table.shape[0])]
        before, sampler = table.dense.copy(), named.step.bind(table, clades)

        def draw(**request: Any) -> list[Array]:
            batch = sampler.draw(replace(Request(seed=1, size=3), **request))
            return [batch.drawn(k).copy() for k in range(len(batch))]

        def same(first: list[Array], second: list[Array]) -> bool:
            return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(first, second, strict=False))

        drawn = draw()
        require(all(len(values) == len(before) for values in drawn), "changes the number of objects")
        require(np.array_equal(table.dense, before, equal_nan=True), "changes the table")
        require(same(drawn, draw()), "is not repeatable: take every random number from `rng` or the request")
        require(not same(drawn, drawn[1:]) and not same(drawn, draw(seed=2)), "draws the same replicate every time")
        require(same(drawn[1:], draw(start=1, size=WIDTH, width=WIDTH)), "depends on how replicates are batched")
        require(named.step.is_null or not same(drawn, draw(scale=0.5)), "ignores the scale, so AU would be meaningless")


def check_distance(distance: Any, table: Any = None) -> None:
    """Distances are finite, not negative, 0 between copies, blind to order, and the same in batches."""
    named, table = resolve_distance(distance), sample_counts() if table is None else as_table(table)
    with _checking(named.title) as require:
        relative, (n, _) = table.holds_counts, table.shape
        values = table.dense / table.totals[:, None] if relative else table.dense

        def measure(rows: Array) -> Array:
            return checked(named.step(rows), (pair_count(len(rows)),), named.title, "condensed distances")

        given = values.copy()
        found, order = measure(given), np.roll(np.arange(n)[::-1], 2)
        require(np.array_equal(given, values, equal_nan=True), "changes its input")
        require(np.isfinite(found).all() and (found >= -1e-12).all(), "gives negative or undefined distances")
        require(_close(found, measure(values.copy())), "is not repeatable")
        reordered = squareform(squareform(found)[np.ix_(order, order)])
        require(_close(reordered, measure(values[order])), "depends on the objects' order, or is not in pdist's")
        require(abs(measure(values[[0, *range(n)]])[0]) <= 1e-7 * found.max(), "sets identical objects apart")
        for resampler in ["row", "intra-chunk"][: 1 + relative]:
            sampler = resolve_resampler(f"builtin/{resampler}").step.bind(table, None)
            batch = sampler.draw(Request(size=WIDTH + 1, width=WIDTH, relative=relative))
            singly = np.array([measure(batch.replicate(k)) for k in range(len(batch))])
            together = checked(named.step.measure(batch), singly.shape, named.title, "distances")
            require(_close(singly, together), "gives other distances for a batch than one at a time")


def check_linkage(linkage: Any) -> None:
    """The matrix is a tree with true sizes, finds two far groups, and is the same in batches."""
    named = resolve_linkage(linkage)
    points = np.random.default_rng(0).normal(size=(9, 3)) + 100 * (np.arange(9) % 2)[:, None]
    with _checking(named.title) as require:
        trees = []
        for condensed in (cases := np.array([pdist(points), pdist(points[::-1] ** 2), np.ones(36)])):
            given = condensed.copy()
            trees.append(
                tree := checked(named.step(given), (8, named.step.columns), named.title, "a SciPy linkage matrix")
            )
            require(np.array_equal(given, condensed), "changes its input")
            require(is_valid_linkage(np.abs(tree[:, :4])), "does not give a SciPy linkage matrix")
            shape = Tree(tree)
            require((shape.size[shape.children].sum(axis=1) == tree[:, 3]).all(), "gives wrong cluster sizes")
        first = Tree(trees[0])
        require(
            all(len(set(first.leaves(half) % 2)) == 1 for half in first.children[-1]),
            "mixes two groups that lie far apart",
        )
        require(_close(named.step.link(cases[:2].copy()), np.array(trees[:2])), "gives other trees for a batch")


def check_coloring(coloring: Any, metadata: pd.DataFrame) -> None:
    """Each leaf of `metadata` (indexed by label) gets a real colour, whatever order the leaves come in."""
    with _checking(resolve_coloring(coloring).title) as require:
        paintings = [
            list(paint(SimpleNamespace(labels=list(map(str, rows.index)), metadata=rows), coloring) or ())
            for rows in (metadata, metadata, metadata[::-1])
        ]
        require(paintings[0] == paintings[1], "is not repeatable")
        require(paintings[0] == paintings[2][::-1], "depends on the order of the leaves")
