"""Pearson's r in the x87 extended precision that R's cor uses, so that rounding breaks ties as in R.

Other processors get doubles.
"""

import platform
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.simd import ONE, Vec, Vector, convert, full, lane, sqrt


class _Float80(types.Float):
    pass


class _IrFloat80(ir.Type):
    def _to_string(self) -> str:
        return "x86_fp80"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _IrFloat80)

    def __hash__(self) -> int:
        return hash(_IrFloat80)


register_model(_Float80)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IrFloat80()))
EXTENDED = _Float80("float80") if platform.machine().lower() in ("x86_64", "amd64") else types.float64


@intrinsic
def _widen(_: Any, vector: Any) -> Any:
    result = Vector(EXTENDED, vector.count)
    return result(vector), lambda context, builder, s, values: builder.fpext(values[0], context.get_value_type(result))


@helper
def _wide(value: float) -> Vec:
    return _widen(full(value, ONE))


@helper
def _narrow(value: Vec) -> float:
    return lane(convert(value, 0.0), 0)


@helper
def _clamped(r: float) -> float:
    return 1.0 if r > 1 else -1.0 if r < -1 else r


@helper
def _shared_moments(values: Array, i: int, j: int) -> tuple[int, Vec, Vec]:
    """Over the features that objects i and j both have: their number, i's mean and i's sum of squares."""
    total, squares, count = _wide(0.0), _wide(0.0), 0
    for f in range(values.shape[1]):
        if values[uintp(i), f] == values[uintp(i), f] and values[uintp(j), f] == values[uintp(j), f]:
            total += values[uintp(i), f]
            count += 1
    mean = total / count
    for f in range(values.shape[1]):
        if values[uintp(i), f] == values[uintp(i), f] and values[uintp(j), f] == values[uintp(j), f]:
            squares += (values[uintp(i), f] - mean) * (values[uintp(i), f] - mean)
    return count, mean, squares


@helper
def _co_moment(values: Array, i: int, j: int, mean_i: Vec, mean_j: Vec) -> Vec:
    total = _wide(0.0)
    for f in range(values.shape[1]):
        if values[uintp(i), f] == values[uintp(i), f] and values[uintp(j), f] == values[uintp(j), f]:
            total += (values[uintp(i), f] - mean_i) * (values[uintp(j), f] - mean_j)
    return total


@kernel
def pairwise_pearson(values: Array, whole: Array, out: Array) -> None:
    """Condensed r over the features that each pair shares. `whole` marks the objects that lack none."""
    n = len(values)
    own = np.empty((n, 4), np.float64)  # mean and sum of squares, each as the sum of two doubles
    for i in range(n):
        _, mean, squares = _shared_moments(values, i, i)
        own[i, 0], own[i, 2] = _narrow(mean), _narrow(squares)
        own[i, 1], own[i, 3] = _narrow(mean - own[i, 0]), _narrow(squares - own[i, 2])
    pair = 0
    for i in range(n - 1):
        for j in range(i + 1, n):
            if whole[i] and whole[j]:
                count, mean_i, xx = (
                    values.shape[1],
                    _wide(own[i, 0]) + own[i, 1],
                    _wide(own[i, 2]) + own[i, 3],
                )
                mean_j, yy = _wide(own[j, 0]) + own[j, 1], _wide(own[j, 2]) + own[j, 3]
            else:
                count, mean_i, xx = _shared_moments(values, i, j)
                count, mean_j, yy = _shared_moments(values, j, i)
            xy = _co_moment(values, i, j, mean_i, mean_j)
            r = _narrow(xy / (count - 1) / (sqrt(xx / (count - 1)) * sqrt(yy / (count - 1))))
            out[pair] = _clamped(r) if lane(xx > 0.0, 0) and lane(yy > 0.0, 0) else np.nan
            pair += 1


@kernel
def complete_pearson(values: Array, out: Array) -> None:
    """Condensed r where nothing is missing. R rounds means and covariances to doubles along this route."""
    n, p = values.shape
    means, spreads = np.empty(n, np.float64), np.empty(n, np.float64)
    for i in range(n):
        mean, drift = _shared_moments(values, i, i)[1], _wide(0.0)
        for f in range(p):
            drift += values[i, f] - mean
        means[i] = _narrow(mean + drift / p)
        spreads[i] = np.sqrt(_narrow(_co_moment(values, i, i, _wide(means[i]), _wide(means[i])) / (p - 1)))
    pair = 0
    for i in range(n - 1):
        for j in range(i + 1, n):
            covariance = _narrow(_co_moment(values, i, j, _wide(means[i]), _wide(means[j])) / (p - 1))
            defined = spreads[i] > 0 and spreads[j] > 0
            out[pair] = _clamped(covariance / (spreads[i] * spreads[j])) if defined else np.nan
            pair += 1
