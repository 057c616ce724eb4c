"""Checks on options. Each message names the argument and the rule."""

import math
import numbers
import secrets
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeAlias

from pvboot.base import defaults
from pvboot.errors import InputError, listing

ByLabel: TypeAlias = Mapping[str, Hashable] | Iterable[Hashable]
"""A name or number for each object: in the table's order, or by label in a mapping or a Series."""


def whole_number(name: str, value: float, least: int | None = 1) -> int:
    """Returns `value` as an int. Raises InputError unless it is whole, and at least `least` if that is given."""
    is_whole = isinstance(value, numbers.Integral) or (isinstance(value, numbers.Real) and value % 1 == 0)
    if isinstance(value, bool) or not is_whole or (least is not None and value < least):
        rule = "a whole number" if least is None else f"a whole number from {least} up"
        raise InputError(f"{name} must be {rule}, not {value!r}")
    return int(value)


def require_share(name: str, value: float, *, example: float = 0.95, above_zero: bool = False) -> None:
    """Raise InputError unless `value` is a number from 0 to 1."""
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1) or (above_zero and not value):
        raise InputError(f"{name} must lie between 0 and 1, such as {example}, not {value!r}")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    """Raise InputError unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def as_seed(seed: int | None) -> int:
    """Returns the seed, checked, or a random one for None."""
    return secrets.randbits(48) if seed is None else whole_number("seed", seed, 0)


def as_workers(n_jobs: int | None) -> int:
    """Returns the number of workers, checked: 1 for None, and negative to count back from all cores."""
    if n_jobs == 0:
        raise InputError("n_jobs must be a number of workers, or -1 for all cores, not 0")
    return 1 if n_jobs is None else whole_number("n_jobs", n_jobs, None)


def as_scales(scales: Iterable[float | str] | float | None) -> list[float]:
    """Returns the scales as a list of positive numbers: the default ones for None."""
    if scales is None:
        return list(defaults.SCALES)
    several = scales if isinstance(scales, Iterable) and not isinstance(scales, str) else [scales]
    try:
        values = [float(scale) for scale in several]
    except (TypeError, ValueError):
        values = []
    if not values or not all(0 < scale < math.inf for scale in values):
        raise InputError(f"scales must be positive numbers, such as 0.5, 1, 1.5, not {scales!r}")
    return values


def by_label(name: str, given: ByLabel, labels: list[str]) -> list[Hashable]:
    """Returns one value an object, from a sequence or a mapping (or Series) by label; None where there is none."""
    import pandas as pd

    if isinstance(given, pd.Series):
        by_position = isinstance(given.index, pd.RangeIndex) and len(given) == len(labels)
        given = given.tolist() if by_position and set(map(str, given.index)) != set(labels) else given.to_dict()
    if isinstance(given, Mapping):
        mapping, known = {str(label): value for label, value in given.items()}, set(labels)
        unknown = [label for label in mapping if label not in known]
        if unknown:
            raise InputError(f"{name} names objects that are not in the table: {listing(unknown)}")
        given = [mapping.get(label) for label in labels]
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a sequence or a mapping from label, not {given!r}")
    values = list(given)
    if len(values) != len(labels):
        raise InputError(f"{name} must have one entry an object ({len(labels):,}), not {len(values):,}")
    if not all(pd.api.types.is_scalar(value) or value is None for value in values):
        raise InputError(f"{name} must give each object one name or number")
    return [None if pd.isna(value) or value == "" else value for value in values]


def as_clades(clades: ByLabel, labels: list[str]) -> list[int]:
    """Returns each object's clade, numbered from 0 in order of appearance."""
    values = by_label("clades", clades, labels)
    absent = [label for label, value in zip(labels, values, strict=True) if value is None]
    if absent:
        raise InputError(f"clades gives no clade for {listing(absent)}")
    number = {value: position for position, value in enumerate(dict.fromkeys(values))}
    return [number[value] for value in values]
