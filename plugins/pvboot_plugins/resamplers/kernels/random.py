"""Random numbers for the fast streams: SplitMix64 for one replicate, xoshiro128++ across lanes."""

import math
from typing import TypeAlias

from numpy import uint64

from pvboot.compiled.jit import helper
from pvboot.compiled.simd import Vec, absolute, any_lane, convert, floor, log, multiply_add, sqrt, where

State: TypeAlias = tuple[Vec, Vec, Vec, Vec]

GOLDEN = uint64(0x9E3779B97F4A7C15)
REJECTION_FROM = 10.0  # the least mean for which transformed rejection is valid


@helper
def mix(bits: uint64) -> uint64:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@helper
def uniform(state: uint64) -> tuple[float, uint64]:
    """A number in [0, 1), and the next state."""
    state += GOLDEN
    return int(mix(state) >> uint64(11)) * 2.0**-53, state


@helper
def lane_bits(state: State) -> tuple[Vec, State]:
    """32 bits a lane, and the next state (Blackman and Vigna, 2021)."""
    a, b, c, d = state
    total = a + d
    c, d = c ^ a, d ^ b
    return ((total << 7) | (total >> 25)) + a, (a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21))


@helper
def _lane_uniforms(state: State, wanted: Vec) -> tuple[Vec, State]:
    """Numbers in (0, 1). Only the `wanted` lanes advance, so that no lane depends on its neighbours."""
    bits, new = lane_bits(state)
    a, b = where(wanted, new[0], state[0]), where(wanted, new[1], state[1])
    c, d = where(wanted, new[2], state[2]), where(wanted, new[3], state[3])
    return (convert(bits, 0.0) + 0.5) * 2.0**-32, (a, b, c, d)


@helper
def _by_inversion(mean: Vec, u: Vec) -> Vec:
    mass = mean * 0.0 + 1.0
    for order in range(12, 0, -1):  # Taylor's series for exp(−mean/32), then five squarings
        mass = multiply_add(mass, mean * (-1 / (32 * order)), 1.0)
    for _ in range(5):
        mass *= mass
    count, left, k = mean * 0.0, u - mass, 0.0
    while any_lane(left > 0.0):
        k += 1
        count, mass = where(left > 0.0, k, count), mass * (mean * (1 / k))
        left -= mass
    return count


@helper
def poisson(mean: Vec, state: State) -> tuple[Vec, State]:
    """A Poisson count a lane: by inversion for small means, else by transformed rejection (Hörmann, 1993)."""
    result, small, waiting = mean * 0.0, (mean > 0.0) & (mean < REJECTION_FROM), mean >= REJECTION_FROM
    if any_lane(small):
        u, state = _lane_uniforms(state, small)
        result = _by_inversion(where(small, mean, 0.0), u)
    if not any_lane(waiting):
        return result, state
    b = 0.931 + 2.53 * sqrt(mean)
    a = -0.059 + 0.02483 * b
    while any_lane(waiting):
        u, state = _lane_uniforms(state, waiting)
        v, state = _lane_uniforms(state, waiting)
        edge = 0.5 - absolute(u - 0.5)
        count = floor((2.0 * a / edge + b) * (u - 0.5) + mean + 0.43)
        accepted = waiting & (edge >= 0.07) & (v * (b - 2.0) <= 0.9277 * (b - 2.0) - 3.6224)
        if any_lane(waiting ^ accepted):
            # Against Stirling's series, arranged so that huge means lose few digits.
            hat = v * (1.1239 * (b - 3.4) + 1.1328) * edge * edge / ((a + b * edge * edge) * (b - 3.4))
            z = count + 1.0
            inverse = 1.0 / z
            series = inverse * (1 / 12 - inverse * inverse * (1 / 360 - inverse * inverse * (1 / 1260)))
            limit = z - mean - count * log(z / mean) - series
            accepted |= waiting & (count >= 0.0) & (0.5 * log(hat * hat * z * math.tau) <= limit)
        result, waiting = where(accepted, count, result), waiting ^ accepted
    return result, state
