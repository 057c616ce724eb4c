"""Evening the objects' lengths.

Sampling noise pushes a short object away from all others, so long ones cluster, and do so in every replicate.
"""

from dataclasses import replace

from pvboot.base import defaults
from pvboot.base.arrays import Array
from pvboot.engine import Pipeline
from pvboot.errors import PluginError
from pvboot.loading.lifting import resolve_resampler

EQUAL = 1.01  # lengths within this ratio need no evening
ENDLESS = 100.0  # the scale at which evening adds next to no noise of its own


def are_unequal(pipeline: Pipeline) -> bool:
    """Whether the distance sees shares of counts whose totals differ."""
    table = pipeline.table
    are_counts = table.holds_counts and table.kind != "measurements"
    return pipeline.transform.relative and are_counts and table.totals.max() > EQUAL * table.totals.min()


def from_own_tokens(pipeline: Pipeline) -> Pipeline:
    """The pipeline that redraws each object from its own counts."""
    resampler = resolve_resampler(defaults.RESAMPLE)
    sampler = pipeline.transform.sampler(resampler.step, pipeline.table, pipeline.view, None)
    return replace(pipeline, steps=replace(pipeline.steps, resampler=resampler), sampler=sampler, clades=None)


def evened(pipeline: Pipeline, scale: float) -> Pipeline:
    """A pipeline in whose replicates each object is as noisy, in all, as the shortest is at `scale`.

    An object of L tokens already has noise 1/L, and drawing m tokens from it adds 1/m.
    """
    lengths = pipeline.table.totals
    tokens: Array = 1 / ((1 + 1 / scale) / lengths.min() - 1 / lengths)
    sampler = pipeline.sampler.resized(tokens)
    if sampler is None:
        pipeline = from_own_tokens(pipeline)
        sampler = pipeline.sampler.resized(tokens)
    if sampler is None:
        raise PluginError(f"{pipeline.steps.resampler.title} cannot even the objects' lengths")
    return replace(pipeline, sampler=sampler, scales=[1.0])
