"""Runs in which rounding decides ties. Prints a hash of each, for test_processors. The argument is the lane width."""

import hashlib
import sys
import warnings

import numpy as np

from pvboot.compiled import simd

simd.WIDTH = int(sys.argv[1])  # before any other module reads it

import pvboot  # noqa: E402
from pvboot.folding import layouts  # noqa: E402


def show(name, values, **options):
    result = pvboot.bootstrap(values, nboot=20, seed=1, backend="serial", **options)
    bits = result.linkage.tobytes() + result.counts.to_numpy().tobytes()
    print(name, hashlib.sha256(bits).hexdigest())


warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
tenths, counts = rng.integers(1, 4, (20, 9)) / 10, rng.poisson(2, (20, 12)) + 1
show("weighted terms", tenths, resample="row", distance="manhattan")
show("between the widths", np.vstack([counts, counts[:, ::-1]])[:27], distance="delta")
show("products of counts", counts, distance="euclidean")
layouts.MOST_OBJECTS_IN_LANES = 0  # as for a thousand objects
show("dense products", np.tile(tenths, 30), resample="row", distance="cosine")
show("counts by BLAS", counts, distance="euclidean")
