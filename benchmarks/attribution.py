"""How often `attribute` is right, and how honest its probabilities are, on the Federalist Papers and the novels.

Each work is hidden in turn, and so is each author, so no verdict has seen the label that judges it.
"""

from itertools import combinations

import numpy as np
import pandas as pd

import pvboot
from common import reference, workload
from pvboot.data.counting.authors import author_of

FIRM = 0.9


def nearest_neighbour_errors(table: pvboot.Table, works: np.ndarray, authors: np.ndarray) -> int:
    """The baseline: cosine Delta on 1,000 words."""
    counts = pd.DataFrame(table.csr[:, np.argsort(-table.csr.sum(axis=0))[:1000]].toarray()).groupby(works).sum()
    shares = counts.div(pd.Series(table.totals).groupby(works).sum(), axis=0)
    scores = ((shares - shares.mean()) / shares.std()).fillna(0).to_numpy()
    scores = scores / np.linalg.norm(scores, axis=1, keepdims=True)
    own = pd.Series(authors).groupby(works).first()
    nearest = own.to_numpy()[(scores @ scores.T - 9 * np.eye(len(own))).argmax(axis=1)]
    return int(((nearest != own) & own.duplicated(keep=False)).sum())


def hiding(table, works, authors, hidden: np.ndarray, known=True) -> pd.DataFrame:
    return pvboot.attribute(table, groups=np.where(hidden | ~np.asarray(known), None, authors), sources=works).verdicts


def study(name: str, tables: list[tuple[pvboot.Table, np.ndarray, np.ndarray]]) -> None:
    held, strangers, baseline = [], [], 0
    for table, works, authors in tables:
        own = pd.Series(authors).groupby(works).first()
        for work in own.index[own.duplicated(keep=False)]:
            held.append(hiding(table, works, authors, works == work).assign(truth=own[work]))
        strangers += [hiding(table, works, authors, authors == author) for author in set(authors)]
        baseline += nearest_neighbour_errors(table, works, authors)
    held, strangers = pd.concat(held), pd.concat(strangers)
    firm = held[(held.probability >= FIRM) & held.group.notna()]
    cells = [
        f"{(held.nearest != held.truth).sum()} of {len(held)}",
        str(baseline),
        f"{(firm.group == firm.truth).sum()} of {len(firm)}",
        str(held.group.isna().sum()),
        f"{(strangers.group.notna() & (strangers.probability >= FIRM)).sum()} of {len(strangers)}",
        str(strangers.group.isna().sum()),
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def rows_of(table: pvboot.Table, rows) -> pvboot.Table:
    return pvboot.Table(table.csr[rows], np.array(table.labels)[rows], table.features, kind="counts")


def main() -> None:
    papers = workload("Federalist")
    labels, letters = np.array(papers.labels), np.array([label.split("_")[2][0] for label in papers.labels])
    known = np.isin(letters, list("HJM"))
    disputed = hiding(papers, labels, letters, ~known).loc[labels[letters == "D"]]
    print(disputed.round(2).to_string())
    chunks = pvboot.count_text(reference("novels"), chunk_words=10_000, max_features=5000)
    works = chunks.metadata["source"].to_numpy(str)
    authors = np.array(list(map(author_of, works)))
    print(hiding(chunks, works, authors, authors == "EBronte").round(2).to_string())

    print(
        "| Texts | Errors | Baseline's | Firm verdicts right | Wrongly none | Strangers named firmly | Rightly none |"
    )
    study("Federalist Papers", [(rows_of(papers, np.flatnonzero(known)), labels[known], letters[known])])
    whole = pvboot.count_text(reference("novels"), max_features=5000)
    study("Whole novels", [(whole, np.array(whole.labels), np.array(list(map(author_of, whole.labels))))])
    names, own = np.array(whole.labels), np.array(list(map(author_of, whole.labels)))
    verdicts = []
    for three in combinations(sorted(set(own[pd.Series(own).duplicated()])), 3):
        verdicts.append(hiding(whole, names, own, ~np.isin(own, three)))
    verdicts = pd.concat(verdicts)
    fooled = (verdicts.group.notna() & (verdicts.probability >= FIRM)).sum()
    print(f"| Whole novels, any three candidates | | | | | {fooled} of {len(verdicts)} | |")
    rng = np.random.default_rng(0)
    samples = [[rng.choice(np.flatnonzero(works == work)) for work in np.unique(works)] for _ in range(5)]
    study("10,000 words of each", [(rows_of(chunks, rows), works[rows], authors[rows]) for rows in samples])


if __name__ == "__main__":
    main()
