"""What counting texts and genomes share: finding the files, naming them and cutting them up."""

import os
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from pvboot.base.files import PathLike
from pvboot.base.options import require_choice, require_share
from pvboot.data.metadata import natural_order
from pvboot.errors import InputError, listing

SHORT_LAST = ("merge", "keep", "drop")


def _stem(path: Path) -> Path:
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return plain.with_suffix("") if re.fullmatch(r"\.[A-Za-z]\w{0,4}", plain.suffix) else plain


def sources(given: PathLike | Iterable[PathLike], suffixes: tuple[str, ...]) -> dict[str, Path]:
    """Returns each file under a short name. A folder stands for the files in and below it with these suffixes."""
    paths: list[Path] = []
    for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given):
        if not path.is_dir():
            paths.append(path)
            continue
        inside = [
            file
            for file in path.rglob("*")
            if file.name.lower().removesuffix(".gz").endswith(suffixes)
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and file.is_file()
        ]
        if not inside:
            raise InputError(f"the folder {path} holds no {' or '.join(suffixes)} files")
        paths += sorted(inside, key=natural_order)
    paths = list({os.path.abspath(path): path for path in paths}.values())
    if not paths:
        raise InputError("no files were given")
    root = os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in paths])
    relative = [Path(os.path.relpath(path, root)) for path in paths]
    namings = ([_stem(path).name for path in relative], [_stem(path).as_posix() for path in relative])
    names = next((names for names in namings if len(set(names)) == len(names)), [path.as_posix() for path in relative])
    # A file name need not be valid text.
    return {os.fsencode(name).decode(errors="backslashreplace"): path for name, path in zip(names, paths, strict=True)}


def cut(length: int, size: int, short_last: str, last_proportion: float) -> list[tuple[int, int]]:
    """Returns (start, end) spans of `size`.

    A last one under `last_proportion` of that is merged into the one before, kept or dropped.
    """
    require_choice("short_last", short_last, SHORT_LAST)
    require_share("last_proportion", last_proportion)
    bounds = [*range(0, length, size), length]
    if 0 < length % size < last_proportion * size:
        if short_last == "drop":
            del bounds[-1]
        elif short_last == "merge" and length > size:
            del bounds[-2]
    return list(pairwise(bounds))


def left_out(what: str, names: list[str]) -> list[str]:
    """Returns a note on what was left out, as a list that is empty if nothing was."""
    return [f"left out {what}: {listing(names)}"] if names else []
