"""Writes results in R's serialisation format, which readRDS and unserialize turn into real R objects.

The format is version 2 of "Serialization Formats" in the R Internals manual.
"""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pvboot_compat.results import Distances, Numbers, RList

SYMBOL, PAIR, TEXT, LOGICAL, INTEGER, REAL, STRINGS, LIST, NULL = 1, 2, 9, 10, 13, 14, 16, 19, 254
IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG, IS_UTF8, IS_ASCII = 1 << 8, 1 << 9, 1 << 10, 1 << 15, 1 << 18
NA_REAL = 0x7FF00000000007A2


@dataclass
class Vector:
    """A list or an array, with R attributes."""

    items: Any
    attributes: dict[str, Any] = field(default_factory=dict)


def serialize(value: Any) -> bytes:
    parts = [b"X\n", _integers(2, 0x040000, 0x020300)]
    _write(value, parts)
    return b"".join(parts)


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def _text(text: Any) -> bytes:
    if pd.isna(text):
        return _integers(TEXT, -1)
    data = str(text).encode()
    return _integers(TEXT | (IS_ASCII if data.isascii() else IS_UTF8), len(data)) + data


def _as_vector(value: Any) -> Vector:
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
        r_class = value.r_class if isinstance(value, RList) else None
        return Vector(list(parts.values()), {"names": list(parts)} | ({"class": r_class} if r_class else {}))
    if isinstance(value, pd.DataFrame):
        rows = np.arange(1, len(value) + 1) if isinstance(value.index, pd.RangeIndex) else list(map(str, value.index))
        columns = [column.to_numpy() for _, column in value.items()]
        return Vector(columns, {"names": list(map(str, value.columns)), "class": "data.frame", "row.names": rows})
    if isinstance(value, Distances):
        shape = {"Size": value.size, "Labels": value.labels, "Diag": False, "Upper": False}
        return Vector(value.values, shape | {"method": value.method, "class": "dist"})
    if isinstance(value, list) and not (value and all(isinstance(item, str) for item in value)):
        return Vector(value)
    array = np.array(value, object) if isinstance(value, str | list) else np.asarray(value)
    return Vector(array, {"dim": np.array(array.shape)} if array.ndim > 1 else {})


def _write(value: Any, parts: list[bytes]) -> None:
    if value is None:
        parts.append(_integers(NULL))
        return
    vector = _as_vector(value)
    flags = HAS_ATTRIBUTES * bool(vector.attributes) | IS_OBJECT * ("class" in vector.attributes)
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
