"""The container of stored files: a zip of one JSON header and NumPy arrays. It holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from pvboot.base.arrays import Array
from pvboot.base.files import PathLike, replacing, resolved
from pvboot.errors import InputError, file_problem

Header: TypeAlias = dict[str, Any]
"""Whatever JSON holds."""


def write_archive(path: PathLike, kind: str, version: int, header: Header, arrays: dict[str, Array]) -> None:
    """Write a file that `read_archive` opens under the same `kind`."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        text = json.dumps({"format": f"pvboot {kind}", "version": version} | header)
        archive.writestr(zipfile.ZipInfo("header.json"), text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


@contextmanager
def read_archive(path: PathLike, kind: str, version: int) -> Iterator[tuple[Header, dict[str, Array]]]:
    """Yields the header and the arrays. A part that the block finds missing or misshapen is reported as damage."""
    try:
        with open(resolved(path), "rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    header = json.loads(archive.read("header.json"))
                    if header["format"] != f"pvboot {kind}":
                        raise InputError(f"{path} is a {header['format']}, not a pvboot {kind}")
                    if header["version"] > version:
                        raise InputError(f"{path} has format {header['version']}; upgrade pvboot to open it")
                    damaged = archive.testzip()
                    if damaged:
                        raise ValueError(f"{damaged} fails its checksum")
                    names = [name for name in archive.namelist() if name.endswith(".npy")]
                    arrays = {
                        name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False) for name in names
                    }
                yield header, arrays
            except InputError:
                raise
            except (
                zipfile.BadZipFile,
                zlib.error,
                LookupError,
                ValueError,
                TypeError,
                EOFError,
                RuntimeError,
            ) as error:
                raise InputError(f"{path} is damaged or is not a pvboot {kind} ({error})") from error
    except OSError as error:
        raise file_problem("read", path, error) from error
