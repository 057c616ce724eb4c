"""Group affinity: with which known group each object keeps company, replicate after replicate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.base.options import by_label
from pvboot.compiled.jit import kernel
from pvboot.data.metadata import categories, column_of, value_name
from pvboot.data.table import Table
from pvboot.errors import InputError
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


def _names(what: str, given: Any, table: Table) -> list[str | None]:
    values = column_of(table.metadata, given).tolist() if isinstance(given, str) else given
    return [None if value is None else value_name(value) for value in by_label(what, values, table.labels)]


@dataclass
class Affinity:
    """In each tree, the smallest clade round an object that holds a labelled one from another source."""

    groups: list[str | None]
    sources: list[str | None] | None

    @classmethod
    def of(cls, table: Table, groups: Any, sources: Any) -> "Affinity":
        return cls(_names("groups", groups, table), None if sources is None else _names("sources", sources, table))

    def __post_init__(self) -> None:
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

    def __call__(self, trees: Array) -> dict[str, Any]:
        sums = np.zeros((len(self.groups), len(self.names)), np.int64)
        _add_shares(trees, self._group, self._source, self._by_source, self._starts, sums)
        return {"affinity": sums}

    def table(self, sums: Array, labels: list[str]) -> pd.DataFrame:
        shares = pd.DataFrame(sums, labels, pd.Index(self.names, name="group"))
        return shares.div(shares.sum(axis=1), axis=0)


def placements(affinity: pd.DataFrame, groups: list[str | None], sources: list[str | None] | None) -> pd.DataFrame:
    """The objects with no group, then those whose highest affinity is with a group not their own.

    A group with one member, or one source, has nobody to side with at home, so its members are not listed.
    """
    origins = pd.Series([name or str(row) for row, name in enumerate(sources or [None] * len(groups))], affinity.index)
    at_home = origins.groupby(pd.Series(groups, affinity.index)).transform("nunique") > 1
    known = affinity.notna().any(axis=1)
    table = pd.DataFrame({"group": groups}, affinity.index)[known]
    table = table.assign(sides_with=affinity[known].idxmax(axis=1), affinity=affinity[known].max(axis=1))
    unlabelled = table["group"].isna()
    own = affinity[known].to_numpy()[np.arange(len(table)), affinity.columns.get_indexer(table["group"])]
    dissenting = table[~unlabelled & at_home[known] & (own < table["affinity"])].sort_values(
        "affinity", ascending=False, kind="stable"
    )
    return pd.concat([table[unlabelled], dissenting])
