"""Multinomial draws whose cost follows the number of cells, not the number of tokens.

Independent Poisson counts, given their sum, are multinomial. So each cell gets a Poisson count with a mean
a little short of its share, and the few tokens still missing are drawn one by one. If the sum overshoots,
the counts are thrown away and all tokens are missing. Either way the result is exactly multinomial.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64, uintp

from pvboot.base.arrays import Array
from pvboot.compiled.jit import helper, kernel
from pvboot.compiled.simd import Lanes, Vec, any_lane, convert, full, lane, load, sqrt, store, where
from pvboot_plugins.resamplers.kernels.random import GOLDEN, State, lane_bits, mix, poisson, uniform

SHORTFALL = 2.3  # standard deviations; one sum in a hundred overshoots
WIDE_SHORTFALL = 2.9
TABLE_BELOW = 32.0  # smaller means are drawn by comparing with a table of the distribution
TOKENS_A_CELL = 4  # up to here, single tokens are cheaper than another round of Poisson counts
FEW_TOKENS = 32
TOP = 2**32 - 1


class Profiles(NamedTuple):
    """Distributions over cells, one a row as in a CSR array, each sorted by share."""

    starts: Array
    shares: Array
    places: Array
    """Where each sorted cell lies in its row."""
    cutoffs: Array
    aliases: Array
    """Walker's table, by place."""


@kernel
def build_aliases(profiles: Profiles) -> None:
    """Fill in Walker's table. The shares are sorted, so two cursors replace Vose's stacks."""
    starts, shares, places, cutoffs, aliases = profiles
    for row in range(len(starts) - 1):
        first, end = starts[row], starts[row + 1]
        small, large = first, end - 1
        spare = shares[large] * (end - first)
        while small < large:
            if spare < 1:
                taker, mass = large, spare
                large -= 1
                spare = shares[large] * (end - first)
            else:
                taker, mass = small, shares[small] * (end - first)
                small += 1
            cutoffs[first + places[taker]], aliases[first + places[taker]] = mass, places[large]
            spare -= 1 - mass
        cutoffs[first + places[large]], aliases[first + places[large]] = 1.0, places[large]


@helper
def _few(n_cells: int) -> int:
    return TOKENS_A_CELL * n_cells + FEW_TOKENS


@helper
def _aim(tokens: Vec, n_cells: int) -> Vec:
    """The mean of the Poisson counts' sum. Where an overshoot would cost whole rounds, it stays further off."""
    short = tokens - where(tokens > 8.0 * _few(n_cells), WIDE_SHORTFALL, SHORTFALL) * sqrt(tokens)
    return where(short > 0.0, short, 0.0)


@helper
def _tabulate(mean: float, limits: Array) -> int:
    """Poisson's distribution function in 32 bits; returns how many entries most draws stay within."""
    mass = math.exp(-mean) * 2.0**32
    below, usual, count = mass, 0, 0
    while below < TOP:
        limits[count] = uint32(below)
        count += 1
        if below < 0.998 * TOP:
            usual = count
        mass *= mean / count
        below += mass
    limits[count] = TOP
    return usual


@helper
def _add_rounds(
    profiles: Profiles, row: int, missing: Vec, lanes: Lanes, out: Array, at: int, state: State, extra: Array
) -> tuple[Vec, State]:
    """Add further Poisson counts to the object whose cells begin at `at`, until few tokens are missing."""
    first, width = profiles.starts[row], len(lanes)
    n_cells = profiles.starts[row + 1] - first
    few = float(_few(n_cells))
    while any_lane(missing > few):
        aim, drawn = where(missing > few, _aim(missing, n_cells), 0.0), full(0.0, lanes)
        for cell in range(n_cells):
            count, state = poisson(aim * profiles.shares[uintp(first + cell)], state)
            store(extra, cell * width, count)
            drawn += count
        for cell in range(n_cells):
            place = at + profiles.places[uintp(first + cell)] * width
            more = where(drawn <= missing, load(extra, cell * width, lanes), 0.0)
            store(out, place, convert(load(out, place, lanes), 0.0) + more)
        missing = where(drawn <= missing, missing - drawn, missing)
    return missing, state


@helper
def _pick_tokens(
    profiles: Profiles,
    row: int,
    tokens: int,
    lane_number: int,
    width: int,
    state: uint64,
    picks: Array,
    at: int,
) -> uint64:
    """Write each token's offset among its object's `[cell, lane]` to `picks`, from `at`."""
    first = profiles.starts[row]
    n_cells = profiles.starts[row + 1] - first
    for token in range(tokens):
        spot = uniform(state + uint64(token) * GOLDEN)[0] * n_cells
        place = int(spot)
        alias = profiles.aliases[uintp(first + place)]
        moved = spot - place >= profiles.cutoffs[uintp(first + place)]
        picks[uintp(at + token)] = (place + moved * (alias - place)) * width + lane_number
    return state + uint64(tokens) * GOLDEN


@helper
def _add_picks(picks: Array, count: int, out: Array, at: int) -> None:
    """Apart from the picking, and four at a time: a load may have to wait for the addresses of earlier stores."""
    one = np.float32(1)
    for k in range(0, count - 3, 4):
        for pick in (picks[uintp(k)], picks[uintp(k + 1)], picks[uintp(k + 2)], picks[uintp(k + 3)]):
            out[uintp(at + pick)] += one
    for k in range(count - count % 4, count):
        out[uintp(at + picks[uintp(k)])] += one


@kernel
def draw_counts(
    profiles: Profiles, rows: Array, tokens: Array, key: Array, start: int, lanes: Lanes, out: Array
) -> None:
    """Fill `out[group, cell, lane]`, flattened: object i gets `tokens[i]` draws from profile `rows[i]`."""
    width = len(lanes)
    starts, shares, places = profiles.starts, profiles.shares, profiles.places
    longest = 0
    for row in range(len(starts) - 1):
        longest = max(longest, starts[row + 1] - starts[row])
    extra, limits = np.empty(longest * width, np.float64), np.empty(256, np.uint32)
    words, states = np.empty(4 * width, np.uint32), np.empty(width, np.uint64)
    most_picks = _few(longest)
    picks = np.empty(2 * most_picks, np.int64)
    at = 0
    while at < len(out):
        for k in range(width):
            step = uint64(start + k) * GOLDEN
            low, high, states[k] = mix(key[0] + step), mix(key[1] + step), mix(key[2] + step)
            words[k], words[width + k] = uint32(low), uint32(low >> uint64(32))
            words[2 * width + k], words[3 * width + k] = uint32(high), uint32(high >> uint64(32))
        a, b = load(words, 0, lanes), load(words, width, lanes)
        state = a, b, load(words, 2 * width, lanes), load(words, 3 * width, lanes)
        for i in range(len(rows)):
            row = rows[i]
            cell, end = starts[row], starts[row + 1]
            aim = lane(_aim(full(tokens[i], lanes), end - cell), 0)
            tabled, usual = -1.0, 0
            small = full(uint32(0), lanes)
            while cell < end and aim * shares[uintp(cell)] < TABLE_BELOW:
                if shares[uintp(cell)] != tabled:
                    tabled = shares[uintp(cell)]
                    usual = _tabulate(aim * tabled, limits)
                bits, state = lane_bits(state)
                count = full(uint32(0), lanes)
                for entry in range(usual):
                    count = where(bits > limits[uintp(entry)], count + 1, count)
                entry = usual
                while any_lane(bits > limits[uintp(entry)]):
                    count = where(bits > limits[uintp(entry)], count + 1, count)
                    entry += 1
                store(out, at + places[uintp(cell)] * width, count)
                small += count
                cell += 1
            drawn, n_cells, picked = convert(small, 0.0), end - starts[row], 0
            for large in range(cell, end):
                many, state = poisson(full(aim * shares[uintp(large)], lanes), state)
                store(out, at + places[uintp(large)] * width, many)
                drawn += many
            over = drawn > tokens[i]
            for place in range(at, at + n_cells * width * any_lane(over), width):
                store(out, place, where(over, 0.0, load(out, place, lanes)))
            missing, state = _add_rounds(
                profiles, row, tokens[i] - where(over, 0.0, drawn), lanes, out, at, state, extra
            )
            for k in range(width):
                states[k] = _pick_tokens(profiles, row, int(lane(missing, k)), k, width, states[k], picks, picked)
                picked += int(lane(missing, k))
                if picked > most_picks or k == width - 1:
                    _add_picks(picks, picked, out, at)
                    picked = 0
            at += n_cells * width
        start += width
