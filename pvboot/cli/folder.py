"""A command's output folder."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pvboot.errors import InputError, file_problem, listing

MEMBERS_LISTED = 100
LOCK_NAME, STAGE_NAME = ".pvboot.lock", ".pvboot-unfinished"


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    """Raise InputError if one of the paths exists, unless `force` allows it."""
    earlier = [] if force else [path for path in paths if path.exists()]
    if earlier:
        raise InputError(
            f"{listing(earlier, 2, quote=False)} would be overwritten. Choose another place, or add --force"
        )


def refuse_to_replace_inputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Raise InputError if an output is also an input. Not even --force allows this."""
    written = {os.path.realpath(path) for path in outputs}
    clashing = [path for path in inputs if path and os.path.realpath(path) in written]
    if clashing:
        raise InputError(f"{clashing[0]} is an input, and one of the outputs has its name. Choose another place")


@contextmanager
def claim(folder: Path | None, names: Iterable[str], force: bool) -> Iterator[None]:
    """Before any work is done: make the folder, prove it writable, and keep other runs out of it."""
    from filelock import FileLock, Timeout

    if folder is None:
        yield
        return
    is_new = not folder.exists()
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.callback(_tidy, folder, is_new)
            held.enter_context(FileLock(folder / LOCK_NAME, blocking=False))
        except Timeout:
            raise InputError(f"another run is writing to {folder}; choose another folder") from None
        except OSError as error:
            raise file_problem("write to", folder, error) from error
        held.callback(_unlink, folder / LOCK_NAME)
        refuse_to_replace((folder / name for name in names), force)
        yield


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
