"""A command's output folder."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pvboot.base.files import require_replaceable, resolved
from pvboot.errors import InputError, file_problem, listing, warn

MEMBERS_LISTED = 100
LOCK_NAME, STAGE_NAME = ".pvboot.lock", ".pvboot-unfinished"
NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS)


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    """Raise InputError if one of the paths exists, unless it is a plain file and `force` allows it."""
    paths = list(paths)
    for path in paths:
        require_replaceable(path)
    earlier = [] if force else [path for path in paths if os.path.exists(resolved(path))]
    if earlier:
        raise InputError(
            f"{listing(earlier, 2, quote=False)} would be overwritten. Choose another place, or add --force"
        )


def refuse_to_replace_inputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Raise InputError if an output is also an input. Not even --force allows this."""
    written = set(map(_identity, outputs))
    clashing = [path for path in inputs if path and _identity(path) in written]
    if clashing:
        raise InputError(f"{clashing[0]} is an input, and one of the outputs has its name. Choose another place")


def _identity(path: Path) -> tuple[int, int] | str:
    """The same for every name of a file: a link, or another case on a disk that ignores case."""
    with suppress(OSError):
        status = resolved(path).stat()
        if status.st_ino:  # some network drives number no files
            return status.st_dev, status.st_ino
    return os.path.realpath(resolved(path))


@contextmanager
def claim(folder: Path | None, names: Iterable[str], force: bool, inputs: Iterable[Path | None] = ()) -> Iterator[None]:
    """Before any work is done: make the folder, prove it writable, and keep other runs out of it.

    `names` are the files that will be written. None of them may be one of the `inputs`.
    """
    if folder is None:
        yield
        return
    outputs = [folder / name for name in names]
    refuse_to_replace_inputs(outputs, inputs)
    with ExitStack() as held:
        try:
            is_new = not folder.exists()
            folder.mkdir(parents=True, exist_ok=True)
            held.callback(_tidy, folder, is_new)
            _lock(folder, held)
        except OSError as error:
            raise file_problem("write to", folder, error) from error
        held.callback(_unlink, folder / LOCK_NAME)
        refuse_to_replace(outputs, force)
        yield


def _lock(folder: Path, held: ExitStack) -> None:
    from filelock import FileLock, Timeout

    try:
        # A soft lock is a marker file. One left by a killed run would keep out its resumption on another node.
        held.enter_context(FileLock(folder / LOCK_NAME, blocking=False, fallback_to_soft=False))
    except Timeout:
        raise InputError(f"another run is writing to {folder}; choose another folder") from None
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
        warn(f"the file system of {folder} has no locks, so see that no other run writes there at the same time")


@contextmanager
def all_or_none(folder: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a place in a claimed folder to write to. Only when all is written does it replace the files there.

    `stale` names an earlier run's files, which would be taken for this one's.
    """
    stage = folder / STAGE_NAME
    try:
        shutil.rmtree(stage, ignore_errors=True)  # left by a run that was killed
        stage.mkdir()
        yield stage
        for path in stage.iterdir():
            require_replaceable(folder / path.name)
        for name in stale:
            if not (stage / name).exists():
                (folder / name).unlink(missing_ok=True)
        for path in list(stage.iterdir()):
            path.replace(folder / path.name)
    except OSError as error:
        raise file_problem("write to", folder, error) from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _tidy(folder: Path, is_new: bool) -> None:
    if is_new:
        with suppress(OSError):  # only an empty folder goes
            folder.rmdir()
