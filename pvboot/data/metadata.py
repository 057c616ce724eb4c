"""What is known about the objects besides their features."""

import re
from collections.abc import Hashable, Iterable

import pandas as pd

from pvboot.errors import InputError, listing, warn

METADATA_PREFIX = "meta:"
"""In a file, marks a column as metadata whatever it holds."""


def text_columns(metadata: pd.DataFrame | None) -> pd.DataFrame:
    """Returns the columns that hold neither numbers nor truth values."""
    return pd.DataFrame() if metadata is None else metadata.select_dtypes(exclude=["number", "bool"])


def column_of(metadata: pd.DataFrame, name: str) -> pd.Series:
    """Returns the column of that name, in any case if that leaves no doubt."""
    alike = [own for own in metadata if str(own).casefold() == str(name).casefold()]
    name = alike[0] if len(alike) == 1 else name
    if name not in metadata:
        have = f"there are {listing(metadata, 12)}" if metadata.shape[1] else "add some with --metadata FILE"
        raise InputError(f"no metadata column is named {name!r}; {have}")
    return metadata[name]


def of_objects(labels: list[str], metadata: pd.DataFrame | None) -> pd.DataFrame:
    """Returns a row for each object: by label if the frame's index holds labels, and else by position."""
    blank = pd.DataFrame(index=labels)
    if metadata is None:
        return blank
    if not isinstance(metadata, pd.DataFrame):
        raise InputError(f"metadata must be a DataFrame, not a {type(metadata).__name__}")
    given, fits = list(map(str, metadata.index)), len(metadata) == len(labels)
    is_numbered = metadata.index.equals(pd.RangeIndex(len(labels))) and set(given) != set(labels)
    if given == labels or is_numbered or (fits and set(labels).isdisjoint(given)):
        return metadata.set_axis(labels)
    return joined(blank, metadata)


def joined(own: pd.DataFrame, extra: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Returns `own` with the columns of `extra`, matched by label or by a text column. Mismatches are reported."""
    if not isinstance(extra, pd.DataFrame | pd.Series):
        raise InputError(f"metadata must be a DataFrame indexed by label, not a {type(extra).__name__}")
    extra = pd.DataFrame(extra).rename(index=str, columns=str)
    for what, names in ("labels", extra.index), ("columns", extra.columns):
        if names.has_duplicates:
            raise InputError(f"the metadata has duplicate {what}: {listing(names[names.duplicated()].unique())}")
    # A sheet may have a row for each source, or for each value of another column, instead of each object.
    choices = [own.index, *(pd.Index(column) for _, column in text_columns(own).items())]
    keys = next((keys for keys in choices if keys.isin(extra.index).any()), None)
    if keys is None:
        raise InputError(
            f"no label of the metadata ({listing(extra.index, 2)}) is in the table ({listing(own.index, 2)})"
        )
    absent, unknown = keys.difference(extra.index, sort=False), extra.index.difference(keys, sort=False)
    if len(absent):
        warn(f"the metadata has no row for {listing(absent)}")
    if len(unknown):
        warn(f"{len(unknown):,} labels of the metadata are not in the table: {listing(unknown)}")
    extra = extra.reindex(keys).set_axis(own.index)
    replaced = [name for name in own if name in extra and not own[name].equals(extra[name])]
    if replaced:
        warn(f"the metadata's {listing(replaced)} takes the place of the table's own")
    return own.drop(columns=extra.columns, errors="ignore").join(extra)


def natural_order(name: object) -> list[str | int]:
    """Returns a sort key under which chunk 9 comes before chunk 10."""
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"([0-9]{1,18})", str(name)))]


def categories(names: Iterable[str | None]) -> list[str]:
    """Returns the distinct names, in natural order."""
    return sorted({name for name in names if name is not None}, key=lambda name: (natural_order(name), name))


def value_name(value: Hashable) -> str:
    """Returns a category's name. Whole numbers with gaps are held as floats, but their names are still 1 and 2."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
