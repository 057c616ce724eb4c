"""`sample`, `rbinom` and `rmultinom`, consuming a stream's uniforms exactly as R does."""

import math

import numpy as np
from numpy import uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot_compat.streams import Stream, next_uniform

INVERSION_BELOW = 30.0
LONGEST_SEARCH = 110


@kernel
def sample_indices(stream: Stream, n: int, picks: Array, weights: Array) -> None:
    """Fill `picks[replicate, draw]` with indices below n, and count them in `weights[group, index, lane]`."""
    bits, used, width = 0, stream.used[0], weights.shape[2]
    while 1 << bits < n:
        bits += 1
    for k in range(len(picks)):
        drawn = 0
        while stream.rounds and drawn < picks.shape[1]:
            u, used = next_uniform(stream, used)
            picks[uintp(k), uintp(drawn)] = int(n * u)
            drawn += 1
        while drawn < picks.shape[1]:
            index = 0
            for _ in range(bits // 16 + 1):
                u, used = next_uniform(stream, used)
                index = (index << 16) + int(u * 65536)
            index &= (1 << bits) - 1
            picks[uintp(k), uintp(drawn)] = index  # overwritten if it is out of range
            drawn += index < n
        for drawn in range(picks.shape[1]):
            weights[uintp(k // width), uintp(picks[k, drawn]), uintp(k % width)] += 1
    stream.used[0] = used


@helper
def _by_inversion(stream: Stream, used: int, n: int, p: float) -> tuple[int, int]:
    q = 1 - p
    none, square, rest = 1.0, q, n
    while rest:
        none *= square if rest & 1 else 1.0
        square, rest = square * square, rest >> 1
    odds = p / q
    lead = odds * (n + 1)
    while True:
        u, used = next_uniform(stream, used)
        mass = none
        for count in range(LONGEST_SEARCH + 2):
            if u < mass:
                return count, used
            u -= mass
            mass *= lead / (count + 1) - odds


@helper
def _stirling(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


@helper
def _under_density(count: int, v: float, n: int, p: float, mode: int, corrected: bool) -> bool:
    """BTPE's step 5: whether v lies below the probability of `count` relative to the mode's."""
    q = 1 - p
    gap, variance = abs(count - mode), n * p * q
    if gap <= 20 or gap >= variance / 2 - 1:
        odds, ratio = p / q, 1.0
        for i in range(min(count, mode) + 1, max(count, mode) + 1):
            step = odds * (n + 1) / i - odds
            ratio = ratio * step if count > mode else ratio / step
        return v <= ratio
    sixth = 1 / 6 if corrected else 0.1666666666666
    slack = gap / variance * ((gap * (gap / 3 + 0.625) + sixth) / variance + 0.5)
    # R squares the gap in 32 bits, which wraps round for chunks of 10^9 tokens.
    normal, height = float(np.int32(-gap * gap)) / (2 * variance), math.log(v)
    if abs(height - normal) > slack:
        return height < normal
    x, f, z, w = count + 1.0, mode + 1.0, n + 1.0 - mode, n + 1.0 - count
    bound = (mode + 0.5) * math.log(f / x) + (n - mode + 0.5) * math.log(z / w)
    bound += (count - mode) * math.log(w * p / (x * q))
    if corrected:
        return height <= bound + _stirling(f) + _stirling(z) - _stirling(x) - _stirling(w)
    return height <= bound + _stirling(f) + _stirling(z) + _stirling(x) + _stirling(w)


@helper
def _by_btpe(stream: Stream, used: int, n: int, p: float) -> tuple[int, int]:
    """Kachitvichyanukul and Schmeiser (1988): a triangle, two parallelograms and two exponential tails."""
    q = 1 - p
    peak = n * p + p
    mode = int(peak)
    triangle = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right = middle - triangle, middle + triangle
    rise = 0.134 + 20.5 / (15.3 + mode)
    left_rate, right_rate = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = left_rate * (1 + left_rate / 2), right_rate * (1 + right_rate / 2)
    body = triangle * (1 + rise + rise)
    with_left = body + rise / left_rate
    area = with_left + rise / right_rate
    while True:
        u, used = next_uniform(stream, used)
        v, used = next_uniform(stream, used)
        u *= area
        if u <= triangle:
            return int(middle - triangle * v + u), used
        if u <= body:
            x = left + (u - triangle) / rise
            count, v = int(x), v * rise + 1 - abs(middle - x) / triangle
        elif u <= with_left:
            count, v = int(left + math.log(v) / left_rate), v * (u - body) * left_rate
        else:
            count, v = int(right - math.log(v) / right_rate), v * (u - with_left) * right_rate
        if 0 <= count <= n and (u > body or 0 < v <= 1) and _under_density(count, v, n, p, mode, stream.corrected):
            return count, used


@helper
def binomial(stream: Stream, used: int, n: int, p: float) -> tuple[int, int]:
    """Returns R's `rbinom(1, n, p)`, and the new count of used uniforms."""
    if n == 0 or p >= 1:
        return n, used
    lesser = min(p, 1 - p)
    if n * lesser < INVERSION_BELOW:
        count, used = _by_inversion(stream, used, n, lesser)
    else:
        count, used = _by_btpe(stream, used, n, lesser)
    return (n - count if p > 0.5 else count), used


def conditional_chances(weights: Array, ends_the_row: bool) -> Array:
    """Returns, for each non-zero weight of a multinomial, its chance given that the earlier ones were missed.

    R sums in order, in long double for the remaining mass. The row's very last category takes what is left.
    """
    shares = weights / np.cumsum(weights)[-1]
    wide = shares.astype(np.longdouble)
    remaining = np.subtract.accumulate(np.concatenate([np.cumsum(wide)[-1:], wide[:-1]]))
    chances = (wide / remaining).astype(float)
    if ends_the_row:
        chances[-1] = 1
    return chances


@kernel
def multinomials(stream: Stream, starts: Array, chances: Array, tokens: Array, size: int, out: Array) -> None:
    """`size` replicates into `out[group, cell, lane]`, each drawing its objects in order."""
    used, width = stream.used[0], out.shape[2]
    for k in range(size):
        group, lane = uintp(k // width), uintp(k % width)
        for i in range(len(tokens)):
            left = tokens[i]
            for cell in range(starts[i], starts[i + 1]):
                count, used = binomial(stream, used, left, chances[uintp(cell)])
                left -= count
                out[group, uintp(cell), lane] = count
            out[group, starts[i + 1] - 1, lane] += left
    stream.used[0] = used
