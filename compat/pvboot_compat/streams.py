"""R's uniform generators: the Mersenne Twister, and L'Ecuyer's MRG32k3a for parallel streams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint32, uintp

from pvboot.base.arrays import Array
from pvboot.base.options import require_choice
from pvboot.compiled.jit import helper

BLOCK = 624
M1, M2 = 4294967087, 4294944443
STEPS = (((0, 1, 0), (0, 0, 1), (-810728, 1403580, 0)), ((0, 1, 0), (0, 0, 1), (-1370589, 0, 527612)))
STREAM_SPACING = 2**127
LEAST_UNIFORM = 0.5 / (2**32 - 1)
TWISTER, LECUYER = "Mersenne-Twister", "L'Ecuyer-CMRG"


@dataclass(frozen=True)
class Kinds:
    """R's RNGkind(), as far as it matters here."""

    rng_kind: str = TWISTER
    sample_kind: str = "Rejection"
    binom_kind: str = "Buggy BTPE"

    def __post_init__(self) -> None:
        require_choice("rng_kind", self.rng_kind, (TWISTER, LECUYER))
        require_choice("sample_kind", self.sample_kind, ("Rejection", "Rounding"))
        require_choice("binom_kind", self.binom_kind, ("Buggy BTPE", "BTPE"))


USUAL = Kinds()


class Stream(NamedTuple):
    """A generator's state, a block of its uniforms, and how many of those are used up."""

    words: Array
    """The state at the end of the block. L'Ecuyer's six words are followed by those at its start."""
    uniforms: Array
    used: Array
    rounds: bool
    """Whether `sample` is that of R before 3.6."""
    corrected: bool
    """Whether `rbinom` is that of R from 4.7."""


def _stream(words: Sequence[int], kinds: Kinds) -> Stream:
    state = np.array(words if len(words) == BLOCK else [*words, *words], np.uint32)
    return Stream(
        state, np.empty(BLOCK), np.array([BLOCK]), kinds.sample_kind == "Rounding", kinds.binom_kind == "BTPE"
    )


def from_random_seed(numbers: Array, kinds: Kinds) -> Stream:
    """Returns the stream that R's `.Random.seed[-1]` describes, in which NA stands for −2³¹."""
    words = (np.nan_to_num(numbers, nan=-(2**31)).astype(np.int64) % 2**32).tolist()
    if kinds.rng_kind == LECUYER:
        return _stream(words, kinds)
    stream, twister = _stream(words[1:], kinds), np.random.MT19937(0)
    twister.state = {"bit_generator": "MT19937", "state": {"key": stream.words, "pos": 0}}
    stream.uniforms[:] = np.maximum(twister.random_raw(BLOCK) * 2.0**-32, LEAST_UNIFORM)
    stream.used[0] = min(words[0], BLOCK)
    return stream


def as_random_seed(stream: Stream) -> Array:
    """Returns `.Random.seed[-1]` as R would have it after the same draws."""
    used = int(stream.used[0])
    if len(stream.words) == BLOCK:
        words = [used, *stream.words.tolist()]
    else:
        words = (stream.words[:6] if used == BLOCK else _stepped(stream.words[6:].tolist(), used)).tolist()
    return np.array(words, np.uint32).view(np.int32)


def _scrambled(seed: int, count: int, below: int = 2**32) -> list[int]:
    """The words that set.seed fills a state with, after its 50 warm-up steps."""
    words: list[int] = []
    step = 0
    while len(words) < count:
        seed, step = (69069 * seed + 1) % 2**32, step + 1
        if step > 50 and seed < below:
            words.append(seed)
    return words


def seeded(seed: int, kinds: Kinds = USUAL) -> Stream:
    """Returns the stream after `set.seed(seed)`."""
    if kinds.rng_kind == LECUYER:
        return _stream(_scrambled(seed, 6, M2), kinds)
    return _stream(_scrambled(seed, BLOCK + 1)[1:], kinds)  # the first word would be the position, which R resets


def _stepped(state: list[int], steps: int) -> Array:
    """L'Ecuyer's state so many steps on, by repeated squaring."""
    halves = []
    for half, step, modulus in zip((state[:3], state[3:]), STEPS, (M1, M2), strict=True):
        words, matrix = np.array(half, object), np.array(step, object)
        for bit in reversed(f"{steps:b}"):
            if bit == "1":
                words = matrix @ words % modulus
            matrix = matrix @ matrix % modulus
        halves.append(words)
    return np.concatenate(halves)


def lecuyer_streams(seed: int, count: int, kinds: Kinds = USUAL) -> list[Stream]:
    """Returns the workers' streams after `clusterSetRNGStream(cluster, seed)` (L'Ecuyer and others, 2002)."""
    first = _scrambled(seed, 6, M2)
    return [_stream(_stepped(first, number * STREAM_SPACING).tolist(), kinds) for number in range(count)]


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
            uniforms[k] = max(uint32(bits ^ (bits >> 18)) * 2.0**-32, LEAST_UNIFORM)
        return
    for k in range(6):
        words[6 + k] = words[k]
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
