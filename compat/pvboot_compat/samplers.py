"""The resamplers again, fed by R's streams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pvboot.base.arrays import Array
from pvboot.batches import Batch, CellBatch, Request, WeightBatch
from pvboot.contracts import Resampler, Sampler
from pvboot.data.table import Table
from pvboot.errors import InputError
from pvboot_compat.variates import conditional_chances, multinomials, sample_indices
from pvboot_plugins.resamplers.multinomial import USE_ROW, FeatureSampler, TokenLayout

R_INTEGER_MAX = 2**31 - 1
WEIGHT_ABOVE = 10


def _fill_last_group(lanes: Array, request: Request) -> Array:
    """Spare lanes copy a real one, so that they hold a valid replicate without using up the stream."""
    lanes[-1, :, (request.size - 1) % request.width + 1 :] = lanes[-1, :, :1]
    return lanes


class RTokenSampler(TokenLayout):
    """One rmultinom an object, of trunc(total · scale) tokens."""

    def __init__(self, table: Table, clades: Sequence[int] | None) -> None:
        super().__init__(table, clades)
        pooled, last_feature = self.pooled, table.shape[1] - 1
        rows = np.split(pooled.data, pooled.indptr[1:-1])
        ends = pooled.indices[pooled.indptr[1:] - 1] == last_feature
        chances = [conditional_chances(row / row.sum(), end) for row, end in zip(rows, ends, strict=True)]
        self.chances = np.concatenate([chances[row] for row in self.rows])

    def draw(self, request: Request) -> Batch:
        tokens = np.trunc(self.totals * request.scale)
        if tokens.max() >= R_INTEGER_MAX:
            raise InputError(f"R's generator cannot draw {tokens.max():,.0f} tokens for one chunk; leave out the seed")
        counts = self.blank(request, tokens)
        multinomials(request.stream, self.pattern.starts, self.chances, tokens.astype(np.int64), request.size, counts)
        return CellBatch(request, self.pattern, _fill_last_group(counts, request))


@dataclass
class OrderedBatch(WeightBatch):
    """Remembers the order of the draws, which is the order in which R sums."""

    picks: Array

    def drawn(self, k: int) -> Array:
        return self.table.dense.take(self.picks[k], axis=1)


class RFeatureSampler(FeatureSampler):
    def __init__(self, table: Table, by_weight: bool) -> None:
        super().__init__(table)
        self.by_weight = by_weight
        self.chances = conditional_chances(np.full(self.n_features, 1 / self.n_features), True)

    def draw(self, request: Request) -> Batch:
        n, size = self.n_features, round(self.n_features * request.scale)
        weights = request.lanes("weights", n)
        if self.by_weight and request.scale > WEIGHT_ABOVE:
            multinomials(request.stream, np.array([0, n]), self.chances, np.array([size]), request.size, weights)
            return WeightBatch(request, self.table, _fill_last_group(weights, request))
        weights[:] = 0
        picks = request.workspace.empty("picks", (request.size, size), np.uint32)
        sample_indices(request.stream, n, picks, weights)
        return OrderedBatch(request, self.table, _fill_last_group(weights, request), picks)


@dataclass
class RResampler(Resampler):
    """Stands in for the built-in resampler of the same name."""

    name: str
    by_weight: bool = False
    releases_gil = True

    def bind(self, table: Table, clades: Sequence[int] | None) -> Sampler:
        if self.name == "row":
            return RFeatureSampler(table, self.by_weight)
        table.require_counts(self.name, USE_ROW)
        return RTokenSampler(table, clades)
