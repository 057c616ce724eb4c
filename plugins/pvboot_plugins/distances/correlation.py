"""The distances built on R's cor, and pvclust's uncentered one."""

from typing import Self

import numpy as np
from scipy import sparse

from pvboot.base.arrays import Array, Workspace, condensed_rows, pair_count
from pvboot.batches import Batch, WeightBatch
from pvboot.compiled.simd import lane_tag
from pvboot.data.table import Table
from pvboot.errors import InputError
from pvboot.folding import layouts
from pvboot.folding.distance import LaidOutDistance, as_rows
from pvboot_plugins.distances import products
from pvboot_plugins.distances.kernels import extended, gram

USES = ("pairwise", "complete", "everything")
MOST_EXTENDED_TERMS = 2e9  # a few seconds of extended precision
PRODUCT = products.Product()


def _unit_rows(values: Array, centred: bool) -> Array:
    """Rows of length 1; NaN for a row that has no direction."""
    with np.errstate(invalid="ignore", divide="ignore"):
        if centred:
            values = values - values[:, :1]  # makes a constant row exactly 0
            values -= values.mean(axis=1, keepdims=True)
        return values / np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]


class _Standardised:
    """A table as the weighted kernels need it: near zero mean, unit range, and 0 where a value is missing."""

    def __init__(self, values: Array, use: str, centred: bool) -> None:
        present = ~np.isnan(values)
        if use == "complete":
            present &= present.all(axis=0)
        values = np.where(present, values, 0)
        if centred:
            values -= present * (values.sum(axis=1) / np.maximum(present.sum(axis=1), 1))[:, None]
        # Scaling by a power of two is exact.
        values = np.ldexp(values, -np.frexp(np.abs(values).max(axis=1, keepdims=True))[1])
        n, own = len(values), np.arange(len(values))
        self.rows = layouts.padded_rows(np.vstack([values, present]))
        self.pairs = layouts.all_pairs(n)
        # Row i holds object i and row n + i its presence, so these give its sum, its squares and its count.
        self.own_pairs = layouts.padded_pairs(np.r_[own, own, own + n], np.r_[own + n, own, own + n])
        lacking = sparse.csr_array(~present & present.any(axis=0))
        self.gaps = (lacking.indptr, lacking.indices, self.rows[n:]) if lacking.nnz else None


class Correlation(LaidOutDistance[_Standardised]):
    """1 − r. `use` treats missing values as in R's cor: by pairs, by dropping the feature, or as undefined."""

    centred, signed = True, True

    def __init__(self, use: str = "pairwise") -> None:
        if use not in USES:
            raise InputError(f"the option must be one of {', '.join(USES)}, not {use!r}")
        self.use = use

    def with_option(self, option: str) -> Self:
        return type(self)(option)

    def prepare(self, table: Table) -> _Standardised:
        return _Standardised(table.dense, self.use, self.centred)

    def _usable(self, values: Array) -> Array:
        values = as_rows(values)
        return np.ascontiguousarray(values[:, ~np.isnan(values).any(axis=0)] if self.use == "complete" else values)

    def _exact_r(self, values: Array, out: Array) -> None:
        if self.use == "pairwise":
            extended.pairwise_pearson(values, ~np.isnan(values).any(axis=1), out)
        else:
            extended.complete_pearson(values, out)
            if np.isnan(values.sum()):
                out[np.isnan(products.of_rows(values, np.empty_like(out), Workspace()))] = np.nan

    def __call__(self, values: Array) -> Array:
        values = self._usable(values)
        out = np.empty(pair_count(len(values)))
        if len(out) * values.shape[1] > MOST_EXTENDED_TERMS and not np.isnan(values.sum()):
            return self.fill(values, out, Workspace())
        self._exact_r(values, out)
        return np.subtract(1, out if self.signed else np.abs(out, out=out), out=out)

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        values = self._usable(values)
        if np.isnan(values.sum()) or not values.size:
            out[:] = self(values)
            return out
        gram.one_minus(products.of_rows(_unit_rows(values, self.centred), out, workspace), self.signed)
        return out

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        missing, cells = None, None
        # Dividing by a total leaves r as it is, unless that total can be negative.
        if isinstance(batch, WeightBatch) and batch.request.relative and batch.table.first_negative:
            return False
        if not isinstance(batch, WeightBatch) or batch.table.density < layouts.SPARSE_BELOW:
            cells = layouts.as_cells(batch, even_if_dense=True)
        if cells:
            crossed, sums, squares = products.of_cells(cells), cells.moments.sums, cells.moments.squares
            counts = np.repeat(cells.n_features, batch.n_objects, axis=1)
        elif isinstance(batch, WeightBatch) and layouts.suits_lanes(batch.n_objects):
            if self.use == "everything" and batch.table.has_missing:
                return False
            layouts.drawn_features(batch)  # checks the weights
            table, product, n = self.prepared(batch), PRODUCT.formula(batch.request.workspace), batch.n_objects
            crossed = layouts.weighted_totals(product, batch, table.rows, table.pairs, False, "totals")[0]
            own = layouts.weighted_totals(product, batch, table.rows, table.own_pairs, False, "own")[0]
            sums, squares, counts = (np.ascontiguousarray(own[:, k * n : (k + 1) * n]) for k in range(3))
            if table.gaps:
                missing = table.rows, table.gaps, batch.weights
        else:
            return False
        unsure, lanes = np.empty(len(out)), lane_tag(batch.request.width)
        gram.correlation_from_products(
            crossed, sums, squares, counts, missing, self.centred, self.signed, lanes, out, unsure
        )
        self.measure_again(batch, np.isnan(unsure), out)
        return True


class AbsoluteCorrelation(Correlation):
    """1 − |r|, with the options of correlation."""

    signed = False


class Uncentered(Correlation):
    """1 − cosine, over the features that no object lacks."""

    centred = False

    def __init__(self) -> None:
        super().__init__("complete")

    def with_option(self, option: str) -> Self:
        return LaidOutDistance.with_option(self, option)

    def _exact_r(self, values: Array, out: Array) -> None:
        PRODUCT.fill(values, out, Workspace())
        with np.errstate(all="ignore"):
            squares = np.cumsum(values * values, axis=1)[:, -1] if values.size else np.zeros(len(values))
            for i, row in enumerate(condensed_rows(out)):
                row /= np.sqrt(squares[i] * squares[i + 1 :])


class Cosine(Uncentered):
    """1 − cosine, as uncentered, but never rounded to below 0."""

    def __call__(self, values: Array) -> Array:
        distances = super().__call__(values)
        return np.maximum(distances, 0, out=distances)
