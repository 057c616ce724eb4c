"""Tables whose true clades are known, for the study of support.

A clade is true if the sources' own distributions give it, so no grouping among one source's objects is. The novels,
the lung samples and the seeds come in two halves: one to tune a method on, and one to report it on.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

import pvboot
from common import reference, workload
from pvboot.data.counting.text import split_words

N_WORDS = 150
FIVES = (5, 5, 5, 5)
HALVES = ("tune", "report")


@dataclass(frozen=True)
class Drawn:
    values: np.ndarray
    ideal: np.ndarray | None = None
    """The table that endless data would give, a row for each object."""
    clades: set[frozenset[int]] | None = None
    """In its place, the true clades themselves."""


@cache
def novels(half: str) -> list[np.ndarray]:
    """Every other novel, as the ranks of its words. All words beyond the commonest share the last rank."""
    paths = sorted(reference("novels").glob("*.txt"))[HALVES.index(half) :: 2]
    texts = [split_words(path.read_text("utf-8", "replace")) for path in paths]
    commonest = Counter(word for text in texts for word in text).most_common(N_WORDS)
    ranks = {word: rank for rank, (word, _) in enumerate(commonest)}
    return [np.array([ranks.get(word, N_WORDS) for word in text], np.uint8) for text in texts]


def _count(words):
    return np.bincount(words.ravel(), minlength=N_WORDS + 1)[:N_WORDS]


def _lengths(rng, n, least, most):
    return np.exp(rng.uniform(np.log(least), np.log(most), n)).astype(int)


def chunks(rng, half, sizes=FIVES, words=(2000, 2000), passage=100):
    """Chunks of some novels, made of random passages; with no `passage`, unbroken stretches that do not overlap."""
    texts = [text for text in novels(half) if passage or len(text) >= words[1] * max(sizes)]
    values, ideal = [], []
    for number, size in zip(rng.choice(len(texts), len(sizes), replace=False), sizes, strict=True):
        text = texts[number]
        if passage:
            counts = np.maximum(_lengths(rng, size, *words) / passage + 0.5, 1).astype(int)
            starts = [rng.integers(len(text) - passage, size=(count, 1)) for count in counts]
            values += [_count(text[start + np.arange(passage)]) for start in starts]
        else:
            stretches = text[: len(text) // words[1] * words[1]].reshape(-1, words[1])
            values += [_count(stretch) for stretch in rng.choice(stretches, size, replace=False)]
        ideal += [_count(text)] * size
    return Drawn(np.array(values), np.array(ideal))


def one_long_novel(rng, half):
    """100 chunks of five 400-word passages. No passage is used twice, as chunks that share one are truly related."""
    texts = [text for text in novels(half) if len(text) >= 200_000]
    text = texts[rng.integers(len(texts))]
    passages = rng.choice(text[: len(text) // 400 * 400].reshape(-1, 400), (100, 5), replace=False)
    return Drawn(np.array(list(map(_count, passages))), clades=set())


def reads(rng, half, sizes=FIVES, depth=(20_000, 100_000), taxa=200, effect=0.35):
    """Read counts. Each sample's abundances stray from its group's by a gamma factor of shape 4."""
    common = rng.lognormal(0, 1.5, taxa)
    ideal = np.repeat(common * rng.lognormal(0, effect, (len(sizes), taxa)), sizes, axis=0)
    shares = ideal * rng.gamma(4, size=ideal.shape)
    return Drawn(rng.multinomial(_lengths(rng, len(ideal), *depth), shares / shares.sum(axis=1)[:, None]), ideal)


def genes(rng, half, sizes=FIVES, features=200, effect=0.5, module=1):
    """Normal measurements. The genes of a module share half of their noise."""
    ideal = np.repeat(effect * rng.normal(size=(len(sizes), features)), sizes, axis=0)
    shared = rng.normal(size=(len(ideal), features // module)).repeat(module, axis=1)
    values = ideal + (shared + rng.normal(size=ideal.shape)) / np.sqrt(2)
    return Drawn(values, ideal)


def noise(rng, half, features, objects=25, dominant=0):
    """No groups. The first `dominant` features are ten times as wide as the others."""
    widths = np.where(np.arange(features) < dominant, 10, 1)
    return Drawn(rng.normal(size=(objects, features)) * widths, clades=set())


def ratings(rng, half):
    """No groups, and many ties: 25 objects with 12 answers of yes or no."""
    return Drawn(1.0 * (rng.random((25, 12)) < 0.5), clades=set())


def skewed(rng, half):
    """No groups. The features' sizes differ as genes' do before taking logarithms."""
    return Drawn(rng.lognormal(0, 2, 300) * rng.lognormal(0, 0.5, (25, 300)), clades=set())


def presence(rng, half, features=300):
    """Which of some species each site has. A group of sites has its own odds for each."""
    odds = np.exp(np.repeat(rng.normal(-0.5, 1, features) + rng.normal(0, 1, (4, features)), 5, axis=0))
    chances = odds / (1 + odds)
    endless = rng.random((20, 100 * features)) < np.tile(chances, 100)
    between = np.repeat(endless[::5], 5, axis=0)
    return Drawn(1.0 * (rng.random(chances.shape) < chances), 1.0 * between)


def unequal_rates(rng, half):
    """Long branches attract each other even with endless sites, so the true tree is the one that those give."""
    endless = cavender_farris(rng, half, 200_000, unequal_rates=0.5).values
    return Drawn(endless[:, :1000], endless)


def lung(rng, half):
    """25 of the samples, on 200 genes drawn from all. All the genes give the true tree."""
    samples = workload("lung").dense[HALVES.index(half) :: 2]
    ideal = rng.choice(samples, 25, replace=False)
    return Drawn(rng.choice(ideal, 200, axis=1), ideal)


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


def cavender_farris(rng, half, sites=1000, tips=16, unequal_rates=0.0):
    """Two-state sites that evolve down a random tree. A branch's rate may stray from the usual."""

    def mutate(state, time):
        changes = 0.3 * time * rng.lognormal(0, unequal_rates)
        return state ^ (rng.random(sites) < (1 - np.exp(-2 * changes)) / 2)

    values, clades = evolve(rng, tips, np.zeros(sites, bool), mutate)
    return Drawn(values.astype(float), clades=clades)


@dataclass(frozen=True)
class Row:
    name: str
    make: Callable[..., Drawn]
    options: dict[str, str] = field(default_factory=dict)

    def draw(self, half: str, number: int) -> tuple[np.ndarray, set[frozenset[int]]]:
        """A table, and its true clades other than the whole."""
        drawn = self.make(np.random.default_rng([HALVES.index(half), number, *self.name.encode()]), half)
        clades = self._clades_of(drawn.ideal) if drawn.clades is None else drawn.clades
        return drawn.values, {clade for clade in clades if len(clade) < len(drawn.values)}

    def _clades_of(self, ideal: np.ndarray) -> set[frozenset[int]]:
        transform = self.options.get("transform", "relative")
        options = self.options | {"resample": "row", "transform": transform}
        _, source = np.unique([row.tobytes() for row in ideal], return_inverse=True)
        if source.max() == 0:
            return set()
        result = pvboot.bootstrap(ideal, nboot=1, n_jobs=1, support=False, **options)
        clades = [frozenset(map(int, result.members(edge))) for edge in result.edges.index]
        return {clade for clade in clades if np.isin(source, source[list(clade)]).sum() == len(clade)}


COSINE, DELTA, BRAY = {"distance": "cosine-delta"}, {"distance": "delta"}, {"distance": "bray-curtis"}
ROW = {"resample": "row", "transform": "none"}
CORRELATION = ROW | {"distance": "correlation"}
unequal = partial(chunks, words=(1000, 8000))
hundredfold = partial(chunks, words=(500, 50_000))

TRIAL_ROWS = [
    Row("4 novels × 5 chunks of 2,000 words", chunks),
    Row("1,000 to 8,000 words", unequal),
    Row("1,000 to 8,000 words; cosine Delta", unequal, COSINE),
    Row("4,000 words in long passages; cosine Delta", partial(chunks, words=(4000, 4000), passage=400), COSINE),
    Row("Unbroken stretches of 5,000 words; cosine Delta", partial(chunks, words=(5000, 5000), passage=0), COSINE),
    Row("20 stretches of one novel", partial(chunks, sizes=[20], words=(5000, 5000), passage=0)),
    Row("20,000 to 100,000 reads, no groups", partial(reads, sizes=[20])),
    Row("Reads, 4 groups; cosine Delta", reads, COSINE),
    Row("200 genes, 4 groups; correlation", genes, CORRELATION),
    Row("400 genes in modules of 20; correlation", partial(genes, features=400, effect=0.6, module=20), CORRELATION),
    Row("25 lung samples, 200 genes; correlation", lung, CORRELATION),
    Row("Cavender–Farris, 1,000 sites; Manhattan", cavender_farris, ROW | {"distance": "manhattan"}),
    Row("30 genes, 4 groups", partial(genes, features=30, effect=1), ROW),
    *(Row(f"Noise, {features} features", partial(noise, features=features), ROW) for features in (4, 8, 12, 20)),
]
FURTHER_ROWS = [
    Row("1,000 to 8,000 words; Delta", unequal, DELTA),
    Row("1,000 to 8,000 words; Delta, Ward", unequal, DELTA | {"linkage": "ward.D2"}),
    Row("2,000 words; cosine Delta, Ward", chunks, COSINE | {"linkage": "ward"}),
    Row("1,000 to 8,000 words; complete linkage", unequal, {"linkage": "complete"}),
    Row("500 to 50,000 words", hundredfold),
    Row("500 to 50,000 words; cosine Delta", hundredfold, COSINE),
    Row("8 chunks of 2 novels; cosine Delta", partial(unequal, sizes=(4, 4)), COSINE),
    Row("100 chunks of 10 novels; cosine Delta", partial(chunks, sizes=[10] * 10, words=(4000, 8000)), COSINE),
    Row("10 novels × 2 chunks; cosine Delta", partial(chunks, sizes=[2] * 10, words=(4000, 4000)), COSINE),
    Row("Groups of 1 to 8 chunks; Delta", partial(chunks, sizes=(1, 1, 2, 2, 3, 4, 8), words=(4000, 8000)), DELTA),
    Row("Reads, 4 groups; Bray–Curtis", partial(reads, effect=0.5), BRAY),
    Row("1,000 to 100,000 reads; Bray–Curtis", partial(reads, depth=(1000, 100_000), effect=0.5), BRAY),
    Row("300 species, 4 groups; Jaccard", presence, ROW | {"distance": "jaccard"}),
    Row("Noise, 100 objects, 200 features", partial(noise, features=200, objects=100), ROW),
    Row("Noise, 8 objects, 50 features", partial(noise, features=50, objects=8), ROW),
    Row("Noise, 3 wide features among 100", partial(noise, features=100, dominant=3), ROW),
    Row("Noise, 300 skewed features", skewed, ROW),
    Row("Noise, 2 features", partial(noise, features=2), ROW),
    Row("Noise, 12 yes-or-no features; Manhattan", ratings, ROW | {"distance": "manhattan"}),
    Row("Reads, 4 objects, no groups", partial(reads, sizes=[4]), BRAY),
    Row("6 stretches of one novel; cosine Delta", partial(chunks, sizes=[6], words=(5000, 5000), passage=0), COSINE),
    Row("100 chunks of one novel; cosine Delta", one_long_novel, COSINE),
    Row("7 novels × 3 chunks", partial(chunks, sizes=[3] * 7, words=(5000, 5000))),
    Row("200 genes, 2 groups of 10", partial(genes, sizes=(10, 10), effect=0.6), ROW),
    Row("1,000 to 8,000 words; row resampling", unequal, ROW | {"distance": "manhattan", "transform": "relative"}),
    Row("4,000 words; cosine Delta, single", partial(chunks, words=(4000, 4000)), COSINE | {"linkage": "single"}),
    Row(
        "Cavender–Farris, unequal rates; nj",
        unequal_rates,
        ROW | {"distance": "manhattan", "linkage": "nj"},
    ),
]
ROWS = TRIAL_ROWS + FURTHER_ROWS
