"""Fast distances from a term of a line or two. The built-in distances are written this way.

    class Chord(Metric):
        def term(self, x, y):
            return (sqrt(x) - sqrt(y)) ** 2

The methods are compiled by numba and run on vectors, which hold several numbers at once. Vectors take
`+ - * / **`, `abs`, comparisons, `&` and `|`, and the functions of this module. Choose with `where`, not `if`.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from pvboot.base.arrays import Array, Workspace
from pvboot.batches import Batch, WeightBatch
from pvboot.compiled import simd
from pvboot.compiled.jit import helper
from pvboot.compiled.simd import Vec, lane_tag, multiply_add, sqrt, where
from pvboot.data.table import Table
from pvboot.folding import layouts, terms
from pvboot.folding.distance import LaidOutDistance
from pvboot.folding.formula import Formula

__all__ = ["Metric", "Vec", "log", "maximum", "minimum", "sqrt", "where"]


@helper
def log(x: Vec) -> Vec:
    """The natural logarithm: −∞ at 0, and NaN below 0 or for NaN."""
    return where((x > 0.0) & (x < np.inf), simd.log(x), where(x == 0.0, -np.inf, x * np.inf + np.inf))


@helper
def minimum(x: Vec, y: Vec) -> Vec:
    """The smaller of the two; NaN if either is."""
    return where((x < y) | (x != x), x, y)


@helper
def maximum(x: Vec, y: Vec) -> Vec:
    """The larger of the two; NaN if either is."""
    return where((x > y) | (x != x), x, y)


@dataclass(frozen=True)
class _Compiled:
    formula: Formula
    counts_terms: bool
    """Whether `used` can differ from the number of features though no value is missing."""
    skips_zeros: bool
    """Whether a feature that neither object has may be passed over."""


class Metric(LaidOutDistance[tuple[Array, Array]]):
    """A distance that adds up one term a feature. Define `term`, and `finish` unless the sum is the distance.

    These methods may read numeric attributes of `self`, which reach them as floats, but not call its methods.
    """

    @abstractmethod
    def term(self, x: Vec, y: Vec) -> Vec:
        """What one feature adds, given two objects' values.

        NaN leaves the feature out. That is for a missing value, which comes as NaN, and for 0/0 at two zeros.
        """

    def mass(self, x: Vec, y: Vec) -> Vec:
        """What a feature that is not left out adds to `used`."""
        return 1.0

    def fold(self, total: Vec, term: Vec, weight: Vec) -> Vec:
        """The total, which starts at 0, with a term taken `weight` times. A feature left out comes as a term of 0."""
        return multiply_add(term, weight, total)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        """The distance, from the total of the terms. `used` of the `n_features` were not left out."""
        return total

    def formula(self, workspace: Workspace) -> Formula:
        """This metric as an argument for kernels."""
        return self._compiled(workspace).formula

    def _compiled(self, workspace: Workspace) -> _Compiled:
        return layouts.derived(workspace, (Formula, type(self)), (self,), self._compile)

    def _compile(self) -> _Compiled:
        formula, has_mass = Formula(self), type(self).mass is not Metric.mass
        term, mass, leaves_total = terms.at_zeros(formula)
        left_out = bool(np.isnan(term))
        leaves_used = left_out or not has_mass or mass == 0
        return _Compiled(formula, left_out or has_mass, leaves_total and leaves_used)

    def prepare(self, table: Table) -> tuple[Array, Array]:
        return layouts.padded_rows(table.dense), layouts.all_pairs(table.shape[0])

    def fill(self, values: Array, out: Array, workspace: Workspace) -> Array:
        compiled = self._compiled(workspace)
        gaps = compiled.counts_terms or bool(np.isnan(values.sum()))
        return layouts.fold_dense(compiled.formula, values, gaps, out, workspace)

    def fill_batch(self, batch: Batch, out: Array) -> bool:
        request, compiled = batch.request, self._compiled(batch.request.workspace)
        cells = layouts.as_cells(batch) if compiled.skips_zeros else None
        if cells:
            cells.fold(compiled.formula, cells.transformed(), compiled.counts_terms, out)
            return True
        if isinstance(batch, WeightBatch) and layouts.suits_lanes(batch.n_objects) and not request.relative:
            n_features, gaps = layouts.drawn_features(batch), compiled.counts_terms or batch.table.has_missing
            totals = layouts.weighted_totals(compiled.formula, batch, *self.prepared(batch), gaps, "totals")
            terms.finish_weighted(compiled.formula, totals, n_features, lane_tag(request.width), out)
            return True
        return False
