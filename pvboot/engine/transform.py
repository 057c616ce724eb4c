"""What a distance sees of the table: shares or the values as given, and all features or the most frequent.

Where features are left out, shares and resampling stay those of the whole object.
"""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from pvboot.base.arrays import Array
from pvboot.base.options import require_choice, whole_number
from pvboot.batches import Batch, CellBatch, LazyBatch, Request
from pvboot.contracts import Resampler, Sampler
from pvboot.data.counting.vocabulary import REST
from pvboot.data.pattern import Pattern
from pvboot.data.table import Table
from pvboot.errors import InputError


def _most_frequent(table: Table, mfw: int | None, culling: float | None) -> Array:
    """The `mfw` commonest features, among those in at least `culling` percent of the objects."""
    if table.first_negative or table.has_missing:
        raise InputError("mfw and culling need counts or frequencies, with none negative or missing")
    culling = culling or 0
    if not (isinstance(culling, numbers.Real) and (culling == 0 or 1 <= float(culling) <= 100)):
        raise InputError(f"culling is a percentage of the objects, from 1 to 100, not {culling!r}")
    holders = np.bincount(table.csr.indices, minlength=table.shape[1])
    if REST in table.features:  # it only keeps the objects' lengths
        holders[table.features.index(REST)] = 0
    eligible = np.flatnonzero((holders > 0) & (100 * holders >= float(culling) * table.shape[0]))
    if not len(eligible):
        raise InputError(f"no feature occurs in {culling}% of the objects; lower culling")
    ranked = eligible if table.ranked else eligible[np.argsort(-table.csr.sum(axis=0)[eligible], kind="stable")]
    return np.sort(ranked[: None if mfw is None else whole_number("mfw", mfw)])


@dataclass(frozen=True)
class Transform:
    relative: bool = False
    """Whether each object is divided by its total."""
    kept: Array | None = None
    """The features that the distance sees; None for all."""

    @classmethod
    def choose(cls, table: Table, name: str, mfw: int | None, culling: float | None) -> Self:
        """The transform that the options ask for."""
        require_choice("transform", name, ("relative", "none"))
        if name == "relative" and table.first_negative:
            raise InputError(f"relative frequencies need values from 0 up, but {table.first_negative}")
        keeps_all = mfw is None and not culling and REST not in table.features
        return cls(name == "relative", None if keeps_all else _most_frequent(table, mfw, culling))

    @property
    def name(self) -> str:
        return "relative" if self.relative else "none"

    @property
    def left_to_batch(self) -> bool:
        """Whether a batch is asked to divide. Once features are left out, the dividing has been seen to."""
        return self.relative and self.kept is None

    def describe(self) -> str:
        values = "relative frequencies" if self.relative else "values as given"
        return values if self.kept is None else f"{values} of the {len(self.kept):,} most frequent"

    def view(self, table: Table) -> Table:
        """The table that the distance is bound to."""
        if self.relative:
            table.refuse_empty(table.totals == 0, "its values sum to 0, so it has no relative frequencies")
        if self.kept is None:
            return table
        values = table.csr[:, self.kept]
        if self.relative:
            values.data /= np.repeat(table.totals, np.diff(values.indptr))
        return Table(
            values, table.labels, [table.features[at] for at in self.kept], metadata=table.metadata, ranked=table.ranked
        )

    def sampler(self, resampler: Resampler, table: Table, view: Table, clades: Sequence[int] | None) -> Sampler:
        """A sampler whose batches hold only the kept features."""
        if self.kept is None or resampler.draws == "features":
            return resampler.bind(view, clades)
        kept = self.kept
        if resampler.draws == "tokens" and table.holds_counts:  # the other features can then be drawn as one
            part = table.csr[:, kept]
            rest = sparse.csr_array((table.totals - part.sum(axis=1))[:, None])
            table, kept = Table(sparse.hstack([part, rest]), table.labels), np.arange(len(kept))
        return _Selecting(resampler.bind(table, clades), table, kept, self.relative)


@dataclass
class _Selecting(Sampler):
    inner: Sampler
    table: Table
    kept: Array
    relative: bool

    def __post_init__(self) -> None:
        self.bytes_per_replicate = 2 * self.inner.bytes_per_replicate

    def effective_scale(self, scale: float) -> float:
        return self.inner.effective_scale(scale)

    def resized(self, tokens: Array) -> Sampler | None:
        inner = self.inner.resized(tokens)
        return None if inner is None else replace(self, inner=inner)

    def draw(self, request: Request) -> Batch:
        whole = self.inner.draw(replace(request, relative=self.relative))
        if not isinstance(whole, CellBatch):
            return LazyBatch(replace(request, relative=False), self.table, lambda k: self._columns(whole.replicate(k)))
        pattern, cells, summer = request.workspace.keep("selected", lambda: self._cells(whole.pattern))
        counts = request.lanes("selected", len(cells), whole.counts.dtype)
        np.take(whole.counts, cells, axis=1, out=counts, mode="clip")
        totals = np.array([summer @ group for group in whole.counts], float) if self.relative else None
        return CellBatch(whole.request, pattern, counts, totals)

    def _cells(self, pattern: Pattern) -> tuple[Pattern, Array, sparse.csr_array]:
        cells = np.arange(len(pattern))
        numbered = sparse.csr_array((cells, pattern.features, pattern.starts), pattern.shape)[:, self.kept]
        return Pattern(numbered), numbered.data, sparse.csr_array((np.ones(len(cells), "f4"), cells, pattern.starts))

    def _columns(self, values: Array) -> Array:
        if values.shape[1] != self.table.shape[1]:
            raise InputError("mfw cannot be used with a resampler that changes the number of features")
        return values[:, self.kept]
