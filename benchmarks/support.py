"""How many false clades a tree pass 0.95, and how many true ones do, on tables with a known tree.

Prints the Markdown table of docs/trust.md. Usage: support.py [TABLES A ROW]
"""

import sys
import warnings
from dataclasses import dataclass

import joblib
import numpy as np

import pvboot
from known_trees import ROWS, TRIAL_ROWS, Row
from pvboot.stats.fit import FitRule, fit_curves
from pvboot.stats.support import Evidence, support

NBOOT = 500
FIRST = {"tune": 0, "report": 1000}  # the weights have seen the first tables of both halves


@dataclass(frozen=True)
class Run:
    """One table's result. The arrays have an entry for each edge."""

    evidence: Evidence
    au: np.ndarray
    is_true: np.ndarray
    n_true: int


def run(row: Row, half: str, number: int, **options) -> Run:
    warnings.simplefilter("ignore", pvboot.PvbootWarning)
    values, true = row.draw(half, number)
    result = pvboot.bootstrap(values, seed=number, n_jobs=1, **options, **row.options)
    clades = [frozenset(map(int, result.members(edge))) for edge in result.edges.index]
    if result.tree.unrooted:  # either side names a split, and the root's two children name the same one
        everything = clades[-1]
        side = {clade: clade if 0 in clade else everything - clade for clade in [*clades, *true]}
        true = {side[clade] for clade in true if len(clade) < len(values) - 1}
        clades = [side[clade] for clade in clades]
    is_true = np.array([clade in true for clade in clades])
    return Run(result.support.evidence, result.edges["au"].to_numpy(), is_true, len(true) + _twice(clades, true))


def _twice(clades, true) -> int:
    found = [clade for clade in clades if clade in true]
    return len(found) - len(set(found))


def runs(row: Row, half: str, tables: int, **options) -> list[Run]:
    numbers = range(FIRST[half], FIRST[half] + tables)
    return joblib.Parallel(-1)(joblib.delayed(run)(row, half, number, **options) for number in numbers)


def selective(evidence: Evidence) -> np.ndarray:
    """The simpler method that support is compared with: the SI of the evened and rescaled replicates."""
    drawn = evidence.counts[-1]
    return fit_curves(evidence.counts / drawn, evidence.scales, drawn, FitRule(0.001, 2)).columns["si"]


def rates(done: list[Run], figure, least: float = 0.95) -> tuple[float, float]:
    """False clades a tree, and the share of the true ones that pass; NaN if there are none."""
    passed = np.concatenate([each.is_true[:-1][figure(each)[:-1] >= least] for each in done])
    n_true = sum(each.n_true for each in done)
    return np.sum(~passed) / len(done), passed.sum() / n_true if n_true else np.nan


def main(tables: int) -> None:
    columns = {
        "trueTree's AU": (lambda each: each.au, 0.95),
        "Rescaled SI": (lambda each: selective(each.evidence), 0.95),
        "**Support**": (lambda each: support(each.evidence), 0.95),
        "Suggestive or better": (lambda each: support(each.evidence), 0.8),
    }
    print(f"| Data | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    measured = []
    for row in ROWS:
        done = runs(row, "report", tables, nboot=NBOOT)
        measured.append([rates(done, *column) for column in columns.values()])
        cells = [f"{false:.2f}" + ("" if np.isnan(found) else f" / {found:.0%}") for false, found in measured[-1]]
        print(f"| {row.name} | {' | '.join(cells)} |", flush=True)
    for name, part in (f"the first {len(TRIAL_ROWS)} rows", measured[: len(TRIAL_ROWS)]), ("all rows", measured):
        cells = [f"{false:.2f} / {found:.1%}" for false, found in np.nanmean(part, axis=0)]
        print(f"| **Mean of {name}** | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
