"""Tables of very different shapes. Nothing was tuned to their values."""

import numpy as np
from scipy import sparse

import pvboot
from genomes import simulate


def _texts(n: int, p: int, tokens: int) -> np.ndarray:
    rng = np.random.default_rng(n)
    styles = rng.gamma(3, size=(4, p)) / np.arange(1, p + 1)
    counts = np.array([rng.multinomial(tokens + i, styles[i % 4] / styles[i % 4].sum()) for i in range(n)])
    return counts[:, counts.any(axis=0)]


def _expression() -> np.ndarray:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 50_000)) + rng.normal(size=(4, 50_000))[np.arange(60) % 4]
    return np.where(rng.random(values.shape) < 0.01, np.nan, values.round(3))


def _very_wide() -> sparse.csr_array:
    rng = np.random.default_rng(0)
    cells = sparse.random_array(
        (20, 1_000_000), density=0.02, rng=rng, data_sampler=lambda size: rng.geometric(0.5, size)
    )
    return sparse.csr_array(cells)


SHAPES = {
    "5 objects": lambda: pvboot.Table(_texts(5, 300, 800)),
    "300 short texts": lambda: pvboot.Table(_texts(300, 5000, 120)),
    "24 samples of 10⁸": lambda: pvboot.Table(_texts(24, 1000, 10**8)),
    "1,500 × 136": lambda: simulate(1500),
    "60 × 50,000 with gaps": lambda: pvboot.Table(_expression()),
    "a million features": lambda: pvboot.Table(_very_wide()),
}
