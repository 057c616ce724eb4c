"""Writes results in R's serialisation format, which readRDS and unserialize turn into real R objects.

The format is version 2 of "Serialization Formats" in the R Internals manual.
"""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot_compat.results import Distances, Numbers, RList

SYMBOL, PAIR, TEXT, LOGICAL, INTEGER, REAL, STRINGS, LIST, NULL = 1, 2, 9, 10, 13, 14, 16, 19, 254
IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG, IS_UTF8, IS_ASCII = 1 << 8, 1 << 9, 1 << 10, 1 << 15, 1 << 18
NA_REAL = 0x7FF00000000007A2


@dataclass
class Vector:
    """A list or an array, with R attributes."""

    items: "Array | list[Value]"
    attributes: "Mapping[str, Value]" = field(default_factory=dict)


Value: TypeAlias = (
    Vector | Distances | pd.DataFrame | Array | Mapping[str, "Value"] | Sequence["Value"] | str | float | None
)
"""What has a counterpart in R."""


def serialize(value: Value) -> bytes:
    """Returns the bytes of an uncompressed .rds file that holds `value`."""
    parts = [b"X\n", _integers(2, 0x040000, 0x020300)]
    _write(value, parts)
    return b"".join(parts)


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def _text(text: str | None) -> bytes:
    if pd.isna(text):
        return _integers(TEXT, -1)
    data = str(text).encode()
    return _integers(TEXT | (IS_ASCII if data.isascii() else IS_UTF8), len(data)) + data


def _as_vector(value: Value) -> Vector:
    if isinstance(value, Vector):
        return value
    if isinstance(value, Numbers):
        return Vector(np.array(list(value.values())), {"names": list(value)})
    if isinstance(value, dict):
        parts = dict(value)
        if "msfit" in parts:
            parts["msfit"] = Vector(parts["msfit"], {"class": "mslist"})
        if "version" in parts:
            parts["version"] = Vector([np.array(parts["version"])], {"class": ["package_version", "numeric_version"]})
        if "seed" in parts:
            parts["seed"] = np.array(parts["seed"], float)
        attributes: dict[str, Value] = {"names": list(parts)}
        if isinstance(value, RList) and value.r_class:
            attributes["class"] = value.r_class
        return Vector(list(parts.values()), attributes)
    if isinstance(value, pd.DataFrame):
        rows = np.arange(1, len(value) + 1) if isinstance(value.index, pd.RangeIndex) else list(map(str, value.index))
        columns = [column.to_numpy() for _, column in value.items()]
        return Vector(columns, {"names": list(map(str, value.columns)), "class": "data.frame", "row.names": rows})
    if isinstance(value, Distances):
        shape: dict[str, Value] = {"Size": value.size, "Labels": value.labels, "Diag": False, "Upper": False}
        return Vector(value.values, shape | {"method": value.method, "class": "dist"})
    if isinstance(value, list) and not (value and all(isinstance(item, str) for item in value)):
        return Vector(value)
    array = np.array(value, object) if isinstance(value, str | list) else np.asarray(value)
    return Vector(array, {"dim": np.array(array.shape)} if array.ndim > 1 else {})


def _write(value: Value, parts: list[bytes]) -> None:
    if value is None:
        parts.append(_integers(NULL))
        return
    vector = _as_vector(value)
    flags = HAS_ATTRIBUTES if vector.attributes else 0
    if "class" in vector.attributes:
        flags |= IS_OBJECT
    if isinstance(vector.items, list):
        parts.append(_integers(LIST | flags, len(vector.items)))
        for item in vector.items:
            _write(item, parts)
    else:
        items = vector.items.reshape(-1, order="F")
        kind = {"b": LOGICAL, "i": INTEGER, "u": INTEGER, "f": REAL}.get(items.dtype.kind, STRINGS)
        if kind == INTEGER and np.abs(items).max(initial=0) >= 2**31:
            kind = REAL
        parts.append(_integers(kind | flags, len(items)))
        if kind == STRINGS:
            parts.extend(map(_text, items))
        elif kind == REAL:
            reals = items.astype(">f8")
            reals.view(">u8")[np.isnan(reals)] = NA_REAL
            parts.append(reals.tobytes())
        else:
            parts.append(items.astype(">i4").tobytes())
    for name, attribute in vector.attributes.items():
        parts += [_integers(PAIR | HAS_TAG, SYMBOL), _text(name)]
        _write(attribute, parts)
    if vector.attributes:
        parts.append(_integers(NULL))
