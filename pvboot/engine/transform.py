"""Keeping only the most frequent features, while frequencies and resampling stay those of the whole object."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from pvboot.base.arrays import Array
from pvboot.base.options import whole_number
from pvboot.batches import Batch, CellBatch, LazyBatch, Request
from pvboot.contracts import Resampler, Sampler
from pvboot.data.pattern import Pattern
from pvboot.data.table import Table
from pvboot.errors import InputError


def most_frequent(table: Table, mfw: Any, culling: Any) -> Array:
    """The `mfw` features with the largest totals, among those in at least `culling` percent of the objects."""
    if table.first_negative or table.has_missing:
        raise InputError("mfw and culling need counts or frequencies, with none negative or missing")
    culling = culling or 0
    if not (isinstance(culling, numbers.Real) and (culling == 0 or 1 <= float(culling) <= 100)):
        raise InputError(f"culling is a percentage of the objects, from 1 to 100, not {culling!r}")
    holders = np.bincount(table.csr.indices, minlength=table.shape[1])
    eligible = np.flatnonzero((holders > 0) & (100 * holders >= float(culling) * table.shape[0]))
    if not len(eligible):
        raise InputError(f"no feature occurs in {culling}% of the objects; lower culling")
    ranked = eligible[np.argsort(-table.csr.sum(axis=0)[eligible], kind="stable")]
    return np.sort(ranked[: None if mfw is None else whole_number("mfw", mfw)])


def bind_selected(
    resampler: Resampler, table: Table, clades: Sequence[int] | None, kept: Array, relative: bool
) -> tuple[Table, Sampler]:
    """The kept features, already transformed, and a sampler whose batches hold only those."""
    part, features = table.csr[:, kept], [table.features[at] for at in kept]
    values = part.copy()
    if relative:
        values.data /= np.repeat(table.totals, np.diff(part.indptr))
    seen = Table(values, table.labels, features, metadata=table.metadata)
    if resampler.draws == "features":
        return seen, resampler.bind(seen, clades)
    if resampler.draws == "tokens":  # the other features can then be drawn as one
        table.require_counts("token")
        rest = sparse.csr_array((table.totals - part.sum(axis=1))[:, None])
        table, kept = Table(sparse.hstack([part, rest]), table.labels), np.arange(len(kept))
    return seen, _Selecting(resampler.bind(table, clades), table, kept, relative)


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
