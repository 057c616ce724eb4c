"""Searches for the weights of the support score, on the tuning half of the tables with a known tree.

It seeks the most true clades, while no row passes more than MOST_FALSE false ones a tree or finds fewer true ones
than the rescaled SI, and four real tables keep the clades that are known to be in them.
Usage: tune_support.py [TABLES A ROW]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import stdtrit

import pvboot
from common import reference, workload
from known_trees import BRAY, CORRELATION, COSINE, ROWS, TRIAL_ROWS
from pvboot.stats.support import WEIGHTS, Signs, Weights, freedom, score, signs
from support import NBOOT, rates, runs, selective

MOST_FALSE = 0.075  # leaves room for other tables to do worse


def known_clades():
    """The evidence about each real table, and which of its edges are known to be real."""
    kjv = pvboot.read_table(Path(__file__).parents[1] / "examples/kjv.tsv")
    qiime = pvboot.read_table(reference("exports/qiime_otu_table.txt.gz"), "columns")
    for table, options, edges in (
        (kjv, COSINE | {"mfw": 100}, [1, 2, 3]),  # the chapters that Kings and Isaiah share
        (workload("Federalist"), COSINE | {"mfw": 300}, [3, 5, 12]),  # papers 47–48, 3–5 and 18–20
        (workload("lung"), CORRELATION, [3, 4, 5, 7, 9, 12, 13, 15, 18]),  # one patient's; normal; small-cell
        (qiime, BRAY, [9, 10]),  # mock communities; faeces
    ):
        result = pvboot.bootstrap(table, seed=1, **options)
        yield result.support.evidence, result.edges.index.isin(edges)


def pooled(pairs) -> tuple[Signs, np.ndarray]:
    """The signs of the chosen edges of many tables, and the score at which each has a support of 0.95."""
    columns = [np.column_stack(np.broadcast_arrays(*signs(evidence)))[chosen] for evidence, chosen in pairs]
    together = Signs(*np.concatenate(columns).T)
    return together, stdtrit(freedom(together.n_objects), 0.95)


def main(tables: int) -> None:
    done = [runs(row, "tune", tables, nboot=NBOOT) for row in ROWS]
    hopeful = [[each.evidence.gap > 0.3 for each in row] for row in done]
    pairs = [pair for row, chosen in zip(done, hopeful, strict=True) for pair in zip(row, chosen, strict=True)]
    simulated, needed = pooled((each.evidence, chosen) for each, chosen in pairs)
    is_true = np.concatenate([each.is_true[chosen] for each, chosen in pairs])
    rows = np.repeat(range(len(ROWS)), [sum(map(np.sum, chosen)) for chosen in hopeful])
    real, real_needed = pooled(known_clades())
    n_true = np.array([sum(each.n_true for each in row) for row in done])
    least_found = np.nan_to_num([rates(row, lambda each: selective(each.evidence))[1] for row in done])
    importance = np.where(np.arange(len(ROWS)) < len(TRIAL_ROWS), 2, 1) * (n_true > 0)

    def loss(numbers) -> float:
        weights = Weights(*numbers)
        passes = np.clip(5 * (score(simulated, weights) - needed) + 0.5, 0, 1)  # a soft edge, for the search
        false = np.bincount(rows, passes * ~is_true, len(ROWS)) / tables
        found = np.bincount(rows, passes * is_true, len(ROWS)) / np.maximum(n_true, 1)
        excess, shortfall = np.maximum(false - MOST_FALSE, 0), np.maximum(least_found - found, 0)
        lost = np.clip(real_needed + 0.06 - score(real, weights), 0, 0.5)
        costs = 40 * excess @ excess + excess.sum() + 0.3 * false.mean() + 0.15 * shortfall.sum() + 0.3 * lost.sum()
        return costs - np.average(found, weights=importance)

    best = differential_evolution(loss, [(0.5 * each, 1.5 * each) for each in WEIGHTS], seed=1, maxiter=150)
    print(f"{Weights(*best.x.round(2).tolist())}: loss {best.fun:.3f}; the present weights' is {loss(WEIGHTS):.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
