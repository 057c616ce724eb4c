"""A bootstrap's result in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pvboot.errors import listing
from pvboot.results.record import Record

NEARLY_RECURS = 0.7


def headline(result: Record) -> str:
    settings = result.settings
    return (
        f"pvboot result: {len(result.labels):,} objects, {settings.resample} resampling, {settings.distance} "
        f"distance, {settings.linkage} linkage, {len(settings.scales)} scales × {settings.nboot:,} replicates, "
        f"seed {settings.seed}"
    )


def summary(result: Record, alpha: float, confidence: float, limit: int) -> str:
    lines = [
        *_supported(result, alpha, limit),
        *_by_reason("Held back despite their AU", result.held_back(alpha)),
        *_unreliable(result),
        *_placements(result, limit),
        *_wandering(result),
        *_replicates(result),
        result.cophenetic.describe(confidence),
    ]
    return "\n".join(lines)


def _supported(result: Record, alpha: float, limit: int) -> Iterator[str]:
    picked, edges = result.pick(alpha, nested=True), result.edges
    count = f"{len(picked):,} of {len(edges) - 1:,} clades are supported (AU ≥ {alpha:g})"
    if not picked:
        yield count
        return
    yield f"{count}:"
    yield "   edge     AU     BP  members"
    largest = sorted(picked, key=lambda edge: -edges.at[edge, "size"])[:limit]
    for edge in sorted(largest):
        au, bp = edges.loc[edge, ["au", "bp"]]
        yield f"{edge:7}  {au:.3f}  {bp:.3f}  {_sketch(result, edge)}"
    if len(picked) > limit:
        yield f"    and {len(picked) - limit:,} smaller ones"


def _sketch(result: Record, edge: int) -> str:
    """The members or, for a large clade of counted chunks, how many each source gives."""
    leaves = result.tree.leaves(result.node(edge))
    if "source" not in result.metadata or len(leaves) <= result.labels_on_a_line:
        return result.name_members(edge)
    shares = result.metadata["source"].iloc[leaves].value_counts()
    return listing((f"{count:,} of {source}" for source, count in shares.items()), 4, quote=False)


def _by_reason(title: str, reasons: pd.Series) -> Iterator[str]:
    if len(reasons):
        yield f"{title} ({len(reasons):,}):"
    for reason, group in reasons.groupby(reasons):
        yield f"    {reason}: edge {listing(group.index, 12, quote=False)}"


def _unreliable(result: Record) -> Iterator[str]:
    yield from _by_reason("Unreliable", result.doubts)
    if any(doubt.needs_replicates for doubt in result.doubts):
        yield "    more replicates (nboot, or precision=0.01) would settle many of these"


def _placements(result: Record, limit: int) -> Iterator[str]:
    if result.affinity is None:
        return
    placed = result.placements()
    for title, rows in placed.groupby(np.where(placed["group"].isna(), "With no group", "Against their group")):
        yield f"{title}, {len(rows):,} objects side with:"
        for label, row in rows[:limit].iterrows():
            own = "" if pd.isna(row["group"]) else f" ({row['group']})"
            yield f"    {label}{own}: {row['sides_with']} {row['affinity']:.2f}"
        if len(rows) > limit:
            yield f"    and {len(rows) - limit:,} more"


def _wandering(result: Record) -> Iterator[str]:
    if result.wandering is None:
        return
    near = (result.edges["transfer"] >= NEARLY_RECURS) & ~result.edges.index.isin(result.pick(nested=True))
    yield f"{near[:-1].sum():,} other clades nearly recur (transfer support ≥ {NEARLY_RECURS:g})"
    most = result.wandering[result.wandering > 0].nlargest(5)
    if len(most):
        yield "Wandering most: " + ", ".join(f"{label} {moves:.2f}" for label, moves in most.items())


def _replicates(result: Record) -> Iterator[str]:
    if precision := result.settings.precision:
        left = f"edge {listing(result.open_edges, 12, quote=False)}" if result.open_edges else "none"
        yield f"Precision {precision:g} after {result.nboot:,} replicates a scale; left open: {left}"
    if result.undefined:
        yield f"Left out: {result.undefined:,} replicates with an undefined distance"
