"""Rows and columns of totals and averages, as Lexos and spreadsheets add them."""

from itertools import product

import numpy as np

from pvboot.base.arrays import Array

TOTALS = {"total", "totals", "total:", "sum", "grand total", "total result", "row total", "column total"}
TOTALS |= {"total words", "total count", "summe", "gesamt", "totaal", "totale", "all", ""}
AVERAGES = {"average", "averages", "average:", "mean", "avg"}
MOST_CANDIDATES = 12


def _candidates(names: list[str]) -> tuple[list[int], list[int]]:
    either = TOTALS | AVERAGES
    found = [at for at, name in enumerate(map(str.lower, names)) if name in either]
    if len(found) > MOST_CANDIDATES:
        found = found[: MOST_CANDIDATES // 2] + found[-MOST_CANDIDATES // 2 :]
    totals = [at for at in found if names[at].lower() in TOTALS]
    return totals, [at for at in found if at not in totals]


def _rounding(values: Array) -> float:
    """Half of the last decimal that the values were written with; 0 for whole numbers."""
    decimals = next(
        (d for d in range(8) if np.allclose(values, values.round(d), rtol=1e-14, atol=0, equal_nan=True)), 8
    )
    return 0.5 * 10.0**-decimals if decimals else 0.0


def _agree(claimed: Array, actual: Array, slack: float) -> bool:
    """A margin may be left empty where it would have had to add up a missing value."""
    given = ~np.isnan(claimed)
    return bool(actual[given].any()) and np.allclose(claimed[given], actual[given], rtol=1e-9, atol=slack)


def find_margins(values: Array, labels: list[str], features: list[str]) -> tuple[list[int], list[int], list[str]]:
    """Returns the rows and the columns that are named like a total or an average and really hold the others'.

    Also the names of those that look like totals, being as large as the rest together, but are not their sum.
    """
    rows, columns = _candidates(labels), _candidates(features)
    found, suspects = [], []
    for lines, names, own, crossing in (values, labels, rows, columns), (values.T, features, columns, rows):
        found.append(_margin_rows(lines, *own, [*crossing[0], *crossing[1]]))
        if own[0] and not found[-1] and len(lines) > 4:
            half = 0.45 * _sums(lines)[0].sum()
            suspects += [names[row] for row in own[0] if np.nansum(lines[row]) > half]
    return found[0], found[1], suspects


def _sums(values: Array) -> tuple[Array, Array]:
    """Each column's sum, and its number of missing values."""
    sums = values.sum(axis=0)
    if np.isnan(sums).any():
        return np.nansum(values, axis=0), np.isnan(values).sum(axis=0)
    return sums, np.zeros(len(sums))


def _margin_rows(values: Array, totals: list[int], averages: list[int], crossing: list[int]) -> list[int]:
    """The `crossing` columns may be margins themselves, so they are no evidence."""
    if not (totals or averages) or len(crossing) == values.shape[1]:
        return []
    evidence = np.delete(np.arange(values.shape[1]), crossing)
    everything, lacking = (column[evidence] for column in _sums(values))
    for total, average in product([*totals, None], [*averages, None]):
        margins = [row for row in (total, average) if row is not None]
        if not margins or len(values) - len(margins) < 2:
            continue
        claimed, n_others = values[margins][:, evidence], len(values) - len(margins)
        sums = everything - np.nansum(claimed, axis=0)
        # Each of the summed cells may have been rounded too.
        slack = min(_rounding(claimed[0]) * n_others, 0.02 * abs(sums).max())
        holds = total is None or _agree(claimed[0], sums, slack)
        if holds and average is not None:
            beside_total = total is not None and abs(total - average) == 1
            slack = 2 * (_rounding(claimed[-1]) or 0.25 * beside_total)
            present = n_others - (lacking - np.isnan(claimed).sum(axis=0))
            holds = _agree(claimed[-1], sums / np.maximum(present, 1), slack)
        if holds:
            return sorted(margins)
    return []
