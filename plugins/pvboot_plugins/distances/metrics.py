"""Distances that fold one term a feature. The kernels in `kernels.terms` are compiled for each class."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from pvboot.compiled.jit import OPTIONS
from pvboot.compiled.simd import Vec, absolute, any_lane, log, multiply_add, power, sqrt, where


class Metric(NamedTuple):
    """The sum of the terms. A NaN term is left out, and `used` counts the others."""

    exponent: float = 1.0

    def term(self, x: Vec, y: Vec) -> Vec:
        return x * y

    def mass(self, x: Vec, y: Vec) -> Vec:
        """What a term adds to `used`."""
        return 1.0

    def fold(self, total: Vec, term: Vec, weight: Vec) -> Vec:
        return multiply_add(term, weight, total)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return total


class Manhattan(Metric):
    def term(self, x: Vec, y: Vec) -> Vec:
        return absolute(x - y)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return total / (used / n_features)


class Euclidean(Metric):
    def term(self, x: Vec, y: Vec) -> Vec:
        return (x - y) * (x - y)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return sqrt(total / (used / n_features))


class Minkowski(Metric):
    def term(self, x: Vec, y: Vec) -> Vec:
        gap = absolute(x - y)
        if self.exponent > 16 or self.exponent != int(self.exponent):
            return power(gap, self.exponent)
        product = gap
        for _ in range(int(self.exponent) - 1):
            product *= gap
        return product

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return power(total / (used / n_features), 1 / self.exponent)


class Maximum(Manhattan):
    def fold(self, total: Vec, term: Vec, weight: Vec) -> Vec:
        return where((total < term) & (weight > 0.0), term, total)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return where(used > 0.0, total, np.nan)


class Canberra(Manhattan):
    def term(self, x: Vec, y: Vec) -> Vec:
        return absolute(x - y) / (absolute(x) + absolute(y))


class Binary(Metric):
    def term(self, x: Vec, y: Vec) -> Vec:
        # With NaN on either side, |x| + |y| > 0 fails as it does for two zeros.
        return where(absolute(x) + absolute(y) > 0.0, where((x == 0.0) | (y == 0.0), 1.0, 0.0), np.nan)

    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return where(used > 0.0, total / used, 0.0)


class MeanAbsolute(Manhattan):
    def finish(self, total: Vec, used: Vec, n_features: Vec) -> Vec:
        return total / used


class BrayCurtis(MeanAbsolute):
    def mass(self, x: Vec, y: Vec) -> Vec:
        return absolute(x + y)


class JensenShannon(Euclidean):
    def term(self, x: Vec, y: Vec) -> Vec:
        one_sided = (x + y) * (np.log(2.0) / 2)
        if not any_lane(x * y != 0.0):  # the usual case in sparse tables
            return one_sided
        inverse = 2.0 / (x + y)
        both = x * log(x * inverse) + y * log(y * inverse)
        # For nearly equal values the logarithms cancel, so their series takes over.
        gap = (x - y) * inverse * 0.5
        square = gap * gap
        series = (x - y) * gap * 0.5 * (1.0 + square * (1 / 6 + square * (1 / 15 + square * (1 / 28))))
        return where(x * y != 0.0, 0.5 * where(square < 1e-3, series, both), one_sided)


def _compiled_method(name: str) -> Any:
    """`name(metric, ...)` for kernels. Choosing by type, not by passing functions, keeps them cacheable."""

    def call(metric: Metric, *arguments: Any) -> Any:
        raise NotImplementedError("only kernels can call this")

    overload(call, jit_options=OPTIONS, strict=False)(lambda metric, *_: getattr(metric.instance_class, name))
    return call


term, mass, fold, finish = map(_compiled_method, ("term", "mass", "fold", "finish"))
