"""How often a clade that reaches 0.95 is false, and how many true clades reach it, on data with a known tree.

A clade is true if endless data would give it: the generating tree's for sites, and that of the authors' true
word distributions for texts. No grouping among one author's chunks is true.
 Prints Markdown tables. Usage: calibration.py [TRIALS]
"""

import sys
import warnings

import joblib
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage

import pvboot

N_WORDS, NBOOT = 500, 2000


def evolve(rng, n_tips: int, root, mutate):
    """Tips of a random ultrametric tree of depth 1, and its clades. `mutate(state, time)` follows a branch."""
    tips, clades, waiting = {}, set(), [(list(range(n_tips)), root, 1.0)]
    while waiting:
        members, state, height = waiting.pop()
        clades.add(frozenset(members))
        cut = rng.integers(1, len(members))
        for part in members[:cut], members[cut:]:
            lower = height * rng.uniform(0.5, 0.95) if len(part) > 1 else 0
            child = mutate(state, height - lower)
            waiting += [(part, child, lower)] * (len(part) > 1)
            tips |= {part[0]: child} if len(part) == 1 else {}
    return np.array([tips[tip] for tip in range(n_tips)]), clades


def cavender_farris(rng, sites: int, n: int = 16, star: bool = False):
    def mutate(state, time):
        return state ^ (rng.random(sites) < (1 - np.exp(-2 * 0.3 * time)) / 2)

    root = np.zeros(sites, bool)
    tips, clades = (np.array([mutate(root, 1) for _ in range(n)]), set()) if star else evolve(rng, n, root, mutate)
    return tips.astype(float), clades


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


SITES = {"resample": "row", "distance": "manhattan", "transform": "none"}
SETTINGS = {
    "Cavender–Farris, 100 sites": (lambda rng: cavender_farris(rng, 100), SITES),
    "Cavender–Farris, 1,000 sites": (lambda rng: cavender_farris(rng, 1000), SITES),
    "Cavender–Farris, no tree": (lambda rng: cavender_farris(rng, 1000, star=True), SITES),
    "12 authors, 5,000 words": (lambda rng: texts(rng, 12, 1, (5000, 5000)), {}),
    "4 authors × 5 chunks of 2,000": (lambda rng: texts(rng, 4, 5, (2000, 2000)), {}),
    "The same, 500 to 8,000 words": (lambda rng: texts(rng, 4, 5, (500, 8000)), {}),
    "The same, with topics": (lambda rng: texts(rng, 4, 5, (2000, 2000), 0.15), {}),
    "With topics, row resampling": (lambda rng: texts(rng, 4, 5, (2000, 2000), 0.15), {"resample": "row"}),
    "One author, 20 chunks": (lambda rng: texts(rng, 1, 20, (2000, 2000)), {}),
}


def support_trial(name: str, seed: int) -> pd.DataFrame:
    make, options = SETTINGS[name]
    values, true = make(np.random.default_rng(seed))
    result = pvboot.bootstrap(values, nboot=NBOOT, seed=seed, n_jobs=1, **options)
    edges = result.edges[:-1]
    return edges.assign(
        true=[frozenset(map(int, result.members(edge))) in true for edge in edges.index],
        picked=edges.index.isin(result.pick(nested=True)),
        existing=sum(1 < len(clade) < len(values) for clade in true) / len(edges),
        trial=seed,
    )


def support(trials: int) -> None:
    rules = {
        "AU": lambda e: e.au >= 0.95,
        "SI": lambda e: e.si >= 0.95,
        "BP": lambda e: e.bp >= 0.95,
        "pick": lambda e: e.picked,
    }
    print(
        "| Data | False clades with AU ≥ 0.95 | "
        + " | ".join(f"{rule}: false | found" for rule in rules)
        + " |\n"
        + "|---" * 10
        + "|"
    )
    for name in SETTINGS:
        edges = pd.concat(joblib.Parallel(-1)(joblib.delayed(support_trial)(name, seed) for seed in range(trials)))
        cells = [f"{(edges.au[~edges.true] >= 0.95).mean():.1%}"]
        for rule in rules.values():
            passed, existing = edges[rule(edges)], edges.existing.sum()
            false = f"{(~passed.true).mean():.1%}" if existing and len(passed) else f"{len(passed) / trials:.2f} a tree"
            cells += [false, f"{passed.true.sum() / existing:.0%}" if existing else "–"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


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
    print("\n| Data | `p_value` ≤ 0.05 | Cophenetic p ≤ 0.05 | Any false clade test |\n|---|---|---|---|")
    for name in NULLS:
        rates = np.mean(joblib.Parallel(-1)(joblib.delayed(permutation_trial)(name, seed) for seed in range(trials)), 0)
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pvboot.PvbootWarning)
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    support(count)
    permutation(2 * count)
