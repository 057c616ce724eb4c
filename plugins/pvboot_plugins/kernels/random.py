"""Random numbers for the fast streams: SplitMix64 for one replicate, xoshiro128++ across lanes."""

import math

from numpy import uint64

from pvboot.jit import helper
from pvboot.simd import Vec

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
def lane_bits(a: Vec, b: Vec, c: Vec, d: Vec) -> tuple[Vec, Vec, Vec, Vec, Vec]:
    """32 bits a lane, and the next state (Blackman and Vigna, 2021)."""
    total = a + d
    bits = ((total << 7) | (total >> 25)) + a
    c, d = c ^ a, d ^ b
    return bits, a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21)


@helper
def poisson(mean: float, state: uint64) -> tuple[float, uint64]:
    """One Poisson count: by inversion for small means, else by transformed rejection (Hörmann, 1993)."""
    if mean < REJECTION_FROM:
        left, state = uniform(state)
        count, mass = 0.0, math.exp(-mean)
        while left >= mass > 0:
            left -= mass
            count += 1
            mass *= mean / count
        return count, state
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u, state = uniform(state)
        v, state = uniform(state)
        u -= 0.5
        edge = 0.5 - abs(u)
        if edge < 0.013 and v >= edge:
            continue
        count = float(math.floor((2 * a / edge + b) * u + mean + 0.43))
        if edge >= 0.07 and v * (b - 2) <= 0.9277 * (b - 2) - 3.6224:
            return count, state
        if count < 0:
            continue
        hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)
        if count < 10:
            accept = math.log(hat) <= count * math.log(mean) - mean - math.lgamma(count + 1)
        else:  # Stirling's series, arranged so that huge means lose no digits
            inverse = 1 / count
            series = inverse * (1 / 12 - inverse * inverse * (1 / 360 - inverse * inverse / 1260))
            gap = count - mean
            limit = gap - count * math.log1p(gap / mean) - series
            accept = math.log(hat * math.sqrt(2 * math.pi * count)) <= limit
        if accept:
            return count, state
