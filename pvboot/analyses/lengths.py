"""Clades that the objects' unequal lengths made."""

import numpy as np

from pvboot.engine import Observed, Pipeline
from pvboot.loading.lifting import blame

EVEN = 1.1  # lengths within this ratio count as equal


def made_by_length(pipeline: Pipeline, observed: Observed) -> list[int]:
    """The edges that the tree would lack if all objects were equally long.

    Noise pushes a short chunk away from all others, so long chunks cluster, and do so in every replicate.
    """
    table, kept, lengths = pipeline.table, pipeline.transform.kept, pipeline.table.totals
    if not pipeline.transform.relative or not table.holds_counts or lengths.max() <= EVEN * lengths.min():
        return []
    counts = table.csr if kept is None else table.csr[:, kept]
    noise = (counts.sum(axis=1) / lengths - counts.power(2).sum(axis=1) / lengths**2) / np.maximum(lengths - 1, 1)
    with blame(pipeline.steps.distance.title):
        evened = pipeline.distance.at_equal_lengths(observed.distances.values, noise)
    if evened is None:
        return []
    hits = observed.count(pipeline.own_tree(evened)[None].copy())
    return (np.flatnonzero(hits == 0) + 1).tolist() if hits[-1] else []
