"""Keeping only the commonest features of a counted table, without losing the length of its chunks."""

from scipy import sparse

from pvboot.data.table import Table

REST = "(all the rest)"
"""The feature that stands for those that were cut. It adds to an object's total, and no distance sees it."""


def commonest(table: Table, n_features: int) -> Table:
    """Returns the first `n_features` of a table whose features come commonest first, and then `REST`."""
    n_cut = table.shape[1] - n_features
    if n_cut <= 0:
        return table
    kept = table.csr[:, :n_features]
    rest = table.totals - kept.sum(axis=1)
    note = (
        f"kept the {n_features:,} commonest features; the other {n_cut:,}, which make up "
        f"{rest.sum() / table.totals.sum():.1%} of the counts, are summed in {REST!r}"
    )
    return Table(
        sparse.hstack([kept, sparse.csr_array(rest[:, None])]),
        table.labels,
        [*table.features[:n_features], REST],
        metadata=table.metadata,
        notes=[*table.notes, note],
        kind="counts",
    )
