"""Scoring a text against each candidate group, and turning scores into probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from pvboot.base.arrays import Array

PENALTY = 0.3
FULL_WEIGHT = 100  # features; the rarer ones count less, by their rank, as they follow the topic more
STRANGERS = 0.15
"""The share of unlabelled texts that is expected, before looking, to be by none of the groups."""
SLIPS = 0.05


@dataclass(frozen=True, eq=False)
class Classifier:
    """Ridge regression on standardised values, in which every group counts the same."""

    centre: Array
    spread: Array
    coefficients: Array
    groups: Array

    @classmethod
    def fit(cls, values: Array, groups: Array) -> Self:
        """The columns of `values` come commonest first. `groups` numbers each row's group."""
        present = np.unique(groups)
        weights = 1 / (np.bincount(groups)[groups] * len(present))
        centre = weights @ values
        variance = weights @ (values - centre) ** 2
        ranks = np.maximum(np.arange(1, values.shape[1] + 1), FULL_WEIGHT)
        spread = np.sqrt((variance + np.median(variance) / 10) * ranks)
        spread[spread == 0] = np.inf
        rows = _directions(values, centre, spread)
        gram = rows @ rows.T + np.diag(PENALTY / (weights * len(weights)))
        targets = (groups[:, None] == present) - 1 / len(present)
        return cls(centre, spread, rows.T @ solve(gram, targets, assume_a="pos"), present)

    def scores(self, values: Array) -> Array:
        """`[row, group]`, for the `groups` that were learned."""
        return _directions(values, self.centre, self.spread) @ self.coefficients


def _directions(values: Array, centre: Array, spread: Array) -> Array:
    scores = (values - centre) / spread
    return scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), np.finfo(float).tiny)


@dataclass(frozen=True)
class Calibration:
    """A group's odds are exp(slope · score), and those of "none of these" exp(slope · threshold).

    The threshold rises with the second best score, as a text that resembles two groups is often by a third.
    """

    slope: float
    threshold: float | None
    """None if it could not be learned."""
    rise: float = 0.0

    @classmethod
    def fit(cls, held_out: Array, truth: Array, strangers: Array, stranger_groups: Array) -> "Calibration":
        """From the scores of sources that were left out alone, and of those left out with their whole group."""
        scores = np.concatenate([held_out, strangers])
        right = np.concatenate([truth, np.full(len(strangers), scores.shape[1])])
        weights = np.concatenate([(1 - STRANGERS) * _by_group(truth), STRANGERS * _by_group(stranger_groups)])
        # Tests without an error would give an endless slope. As in Platt's method, a few are taken to be wrong.
        slip = SLIPS / (len(held_out) + 2)

        def of(guess: Array) -> "Calibration":
            slope, threshold, rise = guess.tolist()
            return cls(slope, threshold if len(strangers) else None, rise)

        def loss(guess: Array) -> float:
            logs = log_softmax(of(guess)._logits(scores), axis=1)
            possible = np.isfinite(logs)
            anywhere = np.where(possible, logs, 0).sum(axis=1) / possible.sum(axis=1)
            return -float(weights @ ((1 - slip) * logs[np.arange(len(right)), right] + slip * anywhere))

        return of(minimize(loss, [10.0, 0.1, 0.5], bounds=[(0, 1000), (-1, 1), (0, 1)]).x)

    def _logits(self, scores: Array) -> Array:
        second = np.maximum(np.sort(np.nan_to_num(scores), axis=1)[:, -2], 0)
        nobody = (np.nan if self.threshold is None else self.threshold) + self.rise * second
        return np.nan_to_num(self.slope * np.column_stack([scores, nobody]), nan=-np.inf, neginf=-np.inf)

    def probabilities(self, scores: Array) -> Array:
        """`[source, group]`, with a last column for "none of these"."""
        return softmax(self._logits(scores), axis=1)


def is_below_usual(scores: Array, held_out: Array, truth: Array) -> Array:
    """Whether each source's best score is under those of all that group's own works, or those are untested."""
    usual = np.full(scores.shape[1], np.inf)
    for group in np.unique(truth):
        usual[group] = held_out[truth == group, group].min()
    return scores.max(axis=1) < usual[scores.argmax(axis=1)]


def with_doubt(probabilities: Array, doubted: Array) -> Array:
    """The probabilities, with "none of these" no less likely for the doubted sources than it was before looking."""
    named = probabilities[:, :-1].sum(axis=1)
    kept = np.where(doubted, (1 - STRANGERS) / np.maximum(named, 1 - STRANGERS), 1)
    return np.column_stack([probabilities[:, :-1] * kept[:, None], 1 - named * kept])


def _by_group(groups: Array) -> Array:
    """Weights that add up to 1. A group with many sources counts for more, but not in proportion."""
    weights = np.bincount(groups)[groups] ** -0.5
    return weights / weights.sum()
