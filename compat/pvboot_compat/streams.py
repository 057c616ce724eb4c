"""R's uniform generators: the Mersenne Twister, and L'Ecuyer's MRG32k3a for parallel streams."""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper

BLOCK = 624
M1, M2 = 4294967087, 4294944443
STEPS = (((0, 1, 0), (0, 0, 1), (-810728, 1403580, 0)), ((0, 1, 0), (0, 0, 1), (-1370589, 0, 527612)))
STREAM_SPACING = 127  # streams begin 2^127 steps apart


class Stream(NamedTuple):
    """A generator's state, a block of its uniforms, and how many of those are used up."""

    words: Array
    uniforms: Array
    used: Array


def _stream(words: list[int]) -> Stream:
    return Stream(np.array(words, np.uint32), np.empty(BLOCK), np.array([BLOCK]))


def _scrambled(seed: int, count: int, below: int = 2**32) -> list[int]:
    """The words that set.seed fills a state with, after its 50 warm-up steps."""
    words: list[int] = []
    step = 0
    while len(words) < count:
        seed, step = (69069 * seed + 1) % 2**32, step + 1
        if step > 50 and seed < below:
            words.append(seed)
    return words


def mersenne_twister(seed: int) -> Stream:
    """Returns the stream after `set.seed(seed)`. The first word would be the position, which R resets."""
    return _stream(_scrambled(seed, BLOCK + 1)[1:])


def lecuyer_streams(seed: int, count: int) -> list[Stream]:
    """Returns the workers' streams after `clusterSetRNGStream(cluster, seed)` (L'Ecuyer and others, 2002)."""
    jumps = []
    for step, modulus in zip(STEPS, (M1, M2), strict=True):
        matrix = np.array(step, object)
        for _ in range(STREAM_SPACING):
            matrix = matrix @ matrix % modulus
        jumps.append(matrix)
    state, streams = np.array(_scrambled(seed, 6, M2), object), []
    for _ in range(count):
        streams.append(_stream(state.tolist()))
        state = np.concatenate([jumps[0] @ state[:3] % M1, jumps[1] @ state[3:] % M2])
    return streams


@helper
def _twisted(word: uint32, following: uint32, far: uint32) -> uint32:
    joined = uint32((word & 0x80000000) | (following & 0x7FFFFFFF))
    return uint32(far ^ (joined >> 1) ^ (joined & 1) * 0x9908B0DF)


@helper
def _refill(words: Array, uniforms: Array) -> None:
    if len(words) == BLOCK:  # Matsumoto and Nishimura, 1998
        for k in range(227):
            words[k] = _twisted(words[k], words[k + 1], words[k + 397])
        for k in range(227, BLOCK - 1):
            words[k] = _twisted(words[k], words[k + 1], words[k - 227])
        words[BLOCK - 1] = _twisted(words[BLOCK - 1], words[0], words[396])
        for k in range(BLOCK):
            bits = uint32(words[k] ^ (words[k] >> 11))
            bits = uint32(bits ^ ((bits << 7) & 0x9D2C5680))
            bits = uint32(bits ^ ((bits << 15) & 0xEFC60000))
            uniforms[k] = max(uint32(bits ^ (bits >> 18)) * 2.0**-32, 0.5 / (2**32 - 1))
        return
    a, b, c = np.int64(words[0]), np.int64(words[1]), np.int64(words[2])
    d, e, f = np.int64(words[3]), np.int64(words[4]), np.int64(words[5])
    for k in range(BLOCK):
        a, b, c = b, c, (1403580 * b - 810728 * a) % M1
        d, e, f = e, f, (527612 * f - 1370589 * d) % M2
        uniforms[k] = (c - f if c > f else c - f + M1) * (1 / (M1 + 1))
    words[0], words[1], words[2], words[3], words[4], words[5] = a, b, c, d, e, f


@helper
def next_uniform(stream: Stream, used: int) -> tuple[float, int]:
    """Returns the next uniform and the new count. Callers carry the count, and store it when they are done."""
    if used == BLOCK:
        _refill(stream.words, stream.uniforms)
        used = 0
    return stream.uniforms[uintp(used)], used + 1
