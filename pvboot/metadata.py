"""What is known about the objects besides their features."""

import re
from typing import Any

import pandas as pd

from pvboot.errors import InputError, listing, warn


def column_of(metadata: pd.DataFrame, name: str) -> pd.Series:
    if name not in metadata:
        have = f"there are {listing(metadata, 12)}" if metadata.shape[1] else "add some with --metadata FILE"
        raise InputError(f"no metadata column is named {name!r}; {have}")
    return metadata[name]


def joined(own: pd.DataFrame, extra: Any) -> pd.DataFrame:
    """`own` with the columns of `extra`, matched by label. Labels that do not match are reported."""
    if not isinstance(extra, pd.DataFrame | pd.Series):
        raise InputError(f"metadata must be a DataFrame indexed by label, not a {type(extra).__name__}")
    extra = pd.DataFrame(extra).rename(index=str, columns=str)
    for what, names in ("labels", extra.index), ("columns", extra.columns):
        if names.has_duplicates:
            raise InputError(f"the metadata has duplicate {what}: {listing(names[names.duplicated()].unique())}")
    absent, unknown = own.index.difference(extra.index, sort=False), extra.index.difference(own.index, sort=False)
    if len(absent) == len(own):
        raise InputError(
            f"no label of the metadata ({listing(extra.index, 2)}) is in the table ({listing(own.index, 2)})"
        )
    if len(absent):
        warn(f"the metadata has no row for {len(absent):,} objects: {listing(absent)}")
    if len(unknown):
        warn(f"{len(unknown):,} labels of the metadata are not in the table: {listing(unknown)}")
    return own.drop(columns=extra.columns, errors="ignore").join(extra)


def natural_order(name: object) -> list[str | int]:
    """A sort key under which chunk 9 comes before chunk 10."""
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"([0-9]{1,18})", str(name)))]


def value_name(value: Any) -> str:
    """A category's name. A column of whole numbers with gaps holds floats, but its categories are still 1 and 2."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
