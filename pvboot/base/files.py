"""Writing files so that a failure leaves the old one whole."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from pvboot.errors import InputError, file_problem

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Yields a binary file that takes the place of `path` once the block ends well."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    draft = target.parent / f".pvboot-{secrets.token_hex(6)}.part"
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise file_problem("write", path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: PathLike) -> None:
    """Find out before the work, not after it, that `path` cannot be written."""
    if Path(path).is_dir():
        raise InputError(f"cannot write {os.fspath(path)}: it is a folder")
    try:
        tempfile.TemporaryFile(dir=Path(path).parent).close()
    except OSError as error:
        raise file_problem("write", path, error) from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode())
