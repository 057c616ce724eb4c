"""How often the permutation test is wrong, on data with known groups. Usage: permutation.py [TABLES A ROW]"""

import sys
import warnings

import joblib
import numpy as np
from scipy.cluster.hierarchy import linkage

import pvboot
from known_trees import evolve

N_WORDS = 500


def texts(rng, authors: int, each: int, lengths: tuple[int, int], burst: float = 0):
    """Each author mixes the word distribution that they inherit with a new one. `burst` does so for each chunk."""
    zipf = 1 / np.arange(1, N_WORDS + 1)

    def mix(shares, time):
        new = zipf * rng.gamma(2, size=N_WORDS)
        weight = 0.3 * np.sqrt(time)
        return (1 - weight) * shares + weight * new / new.sum()

    styles = evolve(rng, authors, zipf / zipf.sum(), mix)[0] if authors > 1 else [zipf / zipf.sum()]
    shares = [mix(style, burst) for style in styles for _ in range(each)]
    tokens = np.exp(rng.uniform(*np.log(lengths), authors * each)).astype(int)
    clades = [frozenset([author]) for author in range(authors)]
    for left, right in linkage(styles, "average")[:, :2].astype(int) if authors > 1 else ():
        clades.append(clades[left] | clades[right])
    true = {frozenset(author * each + k for author in clade for k in range(each)) for clade in clades}
    return rng.multinomial(tokens, np.array(shares)), true


def measurements(rng, effect: float):
    values = rng.normal(size=(12, 100)) + effect * np.repeat(rng.normal(size=(2, 100)), 6, axis=0)
    return values, {frozenset(range(6)), frozenset(range(6, 12))} if effect else {frozenset(range(12))}


def authors(rng, number: int, lengths: tuple[int, int]):
    values, _ = texts(rng, number, 12 // number, lengths)
    return values, {frozenset(group.tolist()) for group in np.split(np.arange(12), number)}


NULLS = {
    "One author, 500 words": (lambda rng: authors(rng, 1, (500, 500)), None),
    "One author, 50 to 5,000 words": (lambda rng: authors(rng, 1, (50, 5000)), None),
    "The same, shuffling values": (lambda rng: authors(rng, 1, (50, 5000)), "values"),
    "Two authors, 200 words": (lambda rng: authors(rng, 2, (200, 200)), None),
    "Two authors, 500 words": (lambda rng: authors(rng, 2, (500, 500)), None),
    "Two authors, 50 to 5,000 words": (lambda rng: authors(rng, 2, (50, 5000)), None),
    "Three authors, 3,000 words": (lambda rng: authors(rng, 3, (3000, 3000)), None),
    "Normal noise": (lambda rng: measurements(rng, 0), None),
    "Two groups, shifted by 0.4 SD": (lambda rng: measurements(rng, 0.4), None),
    "Two groups, shifted by 1 SD": (lambda rng: measurements(rng, 1), None),
}


def permutation_trial(name: str, seed: int) -> tuple[bool, bool, bool]:
    make, null = NULLS[name]
    values, alike = make(np.random.default_rng(seed))
    test = pvboot.permutation_test(values, null=null, nperm=199, seed=seed, n_jobs=1)
    split = [set(map(int, test.members(edge))) for edge in test.edges.index[test.edges.significant]]
    return test.p_value <= 0.05, test.cophenetic_p_value <= 0.05, any(s <= group for s in split for group in alike)


def permutation(trials: int) -> None:
    print("| Data | `p_value` ≤ 0.05 | Cophenetic p ≤ 0.05 | Any false clade test |\n|---|---|---|---|")
    for name in NULLS:
        rates = np.mean(joblib.Parallel(-1)(joblib.delayed(permutation_trial)(name, seed) for seed in range(trials)), 0)
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pvboot.PvbootWarning)
    permutation(int(sys.argv[1]) if len(sys.argv) > 1 else 600)
