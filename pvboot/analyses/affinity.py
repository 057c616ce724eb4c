"""Group affinity: with which known group each object keeps company, replicate after replicate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pvboot.analyses.companion import Companion
from pvboot.base.arrays import Array
from pvboot.base.options import ByLabel
from pvboot.compiled.jit import kernel
from pvboot.data.metadata import categories
from pvboot.data.table import Table
from pvboot.engine import Observed, Replicates
from pvboot.errors import InputError
from pvboot.results.result import Result
from pvboot.trees.matching import place_nodes

UNIT = 2**30  # shares are summed as whole numbers, so that the order of the tallies cannot matter
NOBODY, SEVERAL = -1, -2


@kernel
def _add_shares(trees: Array, group: Array, source: Array, by_source: Array, starts: Array, sums: Array) -> None:
    """`by_source[starts[s] : starts[s + 1]]` are the labelled objects of source s."""
    n, n_groups = sums.shape
    begin, size, order = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64), np.empty(n, np.int64)
    parent, only_source = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64)
    members, others = np.zeros((2 * n, n_groups), np.int32), np.empty(n_groups, np.int64)
    for i in range(n):
        only_source[i] = source[i] if group[i] >= 0 else NOBODY
        members[i, group[i]] = group[i] >= 0
    for k in range(len(trees)):
        place_nodes(trees, k, begin, size, order)
        for merge in range(n - 1):
            left, right = int(trees[k, merge, 0]), int(trees[k, merge, 1])
            parent[left] = parent[right] = n + merge
            a, b = only_source[left], only_source[right]
            only_source[n + merge] = b if a in (NOBODY, b) else a if b == NOBODY else SEVERAL
            for g in range(n_groups):
                members[n + merge, g] = members[left, g] + members[right, g]
        for i in range(n):
            node = i
            while node < 2 * n - 2 and only_source[node] in (NOBODY, source[i]):
                node = parent[node]
            for g in range(n_groups):
                others[g] = members[node, g]
            for at in range(starts[source[i]], starts[source[i] + 1]):
                others[group[by_source[at]]] -= 0 <= begin[by_source[at]] - begin[node] < size[node]
            total = max(others.sum(), 1)
            for g in range(n_groups):
                sums[i, g] += others[g] * UNIT // total


class Affinity(Companion):
    """In each tree, the smallest clade round an object that holds a labelled one from another source."""

    name = "affinity"

    def __init__(self, table: Table, groups: ByLabel | str, sources: ByLabel | str | None) -> None:
        self.groups = table.names_from("groups", groups)
        self.sources = None if sources is None else table.names_from("sources", sources)
        self.names = categories(self.groups)
        if len(self.names) < 2:
            raise InputError(f"groups must name at least two groups, not {len(self.names)}")
        self._group = pd.Index(self.names).get_indexer(self.groups).astype(np.int64)
        # An object with no source is a source of its own.
        own = [row if name is None else name for row, name in enumerate(self.sources or [None] * len(self.groups))]
        self._source = pd.factorize(np.array(own, object))[0].astype(np.int64)
        labelled = np.flatnonzero(self._group >= 0)
        if len(set(self._source[labelled])) < 2:
            raise InputError("all labelled objects have one source, so none has a neighbour that counts")
        self._by_source = labelled[np.argsort(self._source[labelled])]
        self._starts = np.searchsorted(self._source[self._by_source], np.arange(self._source.max() + 2))

    def blank(self, observed: Observed) -> Array:
        return np.zeros((len(self.groups), len(self.names)), np.int64)

    def score(self, replicates: Replicates) -> Array:
        trees, sums = replicates.trees[replicates.defined], self.blank(replicates.observed)
        _add_shares(trees, self._group, self._source, self._by_source, self._starts, sums)
        return sums

    def add_to(self, result: Result, score: Array) -> Result:
        shares = pd.DataFrame(score, result.labels, pd.Index(self.names, name="group"))
        return replace(result, affinity=shares.div(shares.sum(axis=1), axis=0))
