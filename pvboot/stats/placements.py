"""Reading group affinities: which objects are worth listing."""

import numpy as np
import pandas as pd


def placements(affinity: pd.DataFrame, groups: list[str | None], sources: list[str | None] | None) -> pd.DataFrame:
    """The objects with no group, then those whose highest affinity is with a group not their own.

    A group with one member, or one source, has nobody to side with at home, so its members are not listed.
    """
    origins = pd.Series([name or str(row) for row, name in enumerate(sources or [None] * len(groups))], affinity.index)
    at_home = origins.groupby(pd.Series(groups, affinity.index)).transform("nunique") > 1
    known = affinity.notna().any(axis=1)
    table = pd.DataFrame({"group": groups}, affinity.index)[known]
    table = table.assign(sides_with=affinity[known].idxmax(axis=1), affinity=affinity[known].max(axis=1))
    unlabelled = table["group"].isna()
    own = affinity[known].to_numpy()[np.arange(len(table)), affinity.columns.get_indexer(table["group"])]
    dissenting = table[~unlabelled & at_home[known] & (own < table["affinity"])].sort_values(
        "affinity", ascending=False, kind="stable"
    )
    return pd.concat([table[unlabelled], dissenting])
