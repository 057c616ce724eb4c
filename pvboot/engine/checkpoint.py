"""Keeping a run's progress on disk, and taking it up again."""

import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pvboot.base.archive import read_archive, write_archive
from pvboot.base.files import PathLike, require_writable
from pvboot.engine.job import Job, Task
from pvboot.engine.totals import Totals
from pvboot.errors import InputError, warn

VERSION = 1
SAVE_SECONDS = 2.0
SAVE_SHARE = 0.02  # of the run's time, at most
DESCRIPTIVE = ("pvboot_version", "nboot")
"""Settings that may differ between a checkpoint and the run that takes it up."""


class CheckpointError(InputError):
    """The checkpoint is damaged, or belongs to another run."""


@dataclass
class Checkpoint:
    """`temporary` is for one that the user did not ask for: a run that ends soon never writes it."""

    path: Path
    temporary: bool = False
    replace_other: bool = False

    def __post_init__(self) -> None:
        require_writable(self.path)
        self._due = time.monotonic() + SAVE_SECONDS
        self._header: dict[str, Any] = {}
        self._stored: Any = self._read() if self.path.exists() else None

    def _refuse(self, cause: str) -> None:
        if not self.replace_other:
            remedy = "add --force" if self.temporary else "name another file"
            raise CheckpointError(f"{cause}. To start afresh, delete it or {remedy}")
        self._stored = None

    def _read(self) -> Any:
        try:
            with read_archive(self.path, "checkpoint", VERSION) as (header, arrays):
                totals = Totals(0, 0, 0)
                totals.hits, totals.defined = arrays["counts"], arrays["replicates"]
                totals.cophenetic, totals.done = arrays["cophenetic"], arrays["done"]
                for name, array in arrays.items():
                    kind, _, key = name.partition("/")
                    totals.extras |= {key: array} if kind == "sums" else {key: [array]} if kind == "rows" else {}
                return dict(header["settings"]), arrays["linkage"], totals
        except InputError as error:
            self._refuse(str(error))

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the stored run, if there is one."""
        return dict(self._stored[0]) if self._stored else {}

    @property
    def nboot(self) -> int:
        """How far the stored run is complete."""
        done = self._stored[2].done.all(axis=0)
        return len(done) if done.all() else int(done.argmin())

    def require_same(self, settings: dict[str, Any], most_nboot: int) -> None:
        """The checks that need no clustering."""
        self._header = {"settings": settings}
        if not self._stored:
            return
        stored, _, totals = self._stored
        if found := differences(stored, settings):
            self._refuse(f"the checkpoint {self.path} is of another run: {'; '.join(found)}")
        elif totals.done[:, most_nboot:].any():
            self._refuse(f"the checkpoint {self.path} has gone past nboot {most_nboot:,}: it was for {totals.nboot:,}")

    def resume(self, job: Job) -> Totals | None:
        """The stored totals, once the observed tree and one replicate have come out as they did then."""
        self._tree = job.tree
        if self._stored:
            _, tree, totals = self._stored
            scale, replicate = map(int, np.unravel_index(totals.done.argmax(), totals.done.shape))
            again = job.run(Task(scale, replicate, replicate + 1)).cophenetic[0]
            then = totals.cophenetic[scale, replicate]
            if not (np.allclose(tree, job.tree, 1e-9, 1e-14) and np.isclose(again, then, 0, 1e-9, equal_nan=True)):
                self._refuse(
                    f"the checkpoint {self.path} is of another run: a plugin of the same name behaves otherwise"
                )
        if not self._stored:
            return None
        logging.getLogger("pvboot").info(
            "Resuming from %s: %s replicates are done", self.path, f"{totals.done.sum():,}"
        )
        self._stored = None
        return totals

    def save_if_due(self, totals: Totals) -> None:
        if time.monotonic() >= self._due:
            self.save(totals)

    def close(self, totals: Totals, finished: bool) -> None:
        """A temporary checkpoint is brought up to date only if the run was long enough to have one."""
        if (
            not self.temporary
            or self.path.exists()
            or (not finished and time.monotonic() > self._due - SAVE_SECONDS / 2)
        ):
            self.save(totals)

    def save(self, totals: Totals) -> None:
        if not (totals.whole and totals.done.any()):
            return
        began = time.monotonic()
        arrays = {"linkage": self._tree, "counts": totals.hits, "replicates": totals.defined}
        arrays |= {"cophenetic": totals.cophenetic, "done": totals.done}
        for name, extra in totals.extras.items():
            arrays |= {f"rows/{name}": np.concatenate(extra)} if isinstance(extra, list) else {f"sums/{name}": extra}
        try:
            write_archive(self.path, "checkpoint", VERSION, self._header, arrays)
        except InputError as error:  # losing the run as well would not help
            warn(f"the checkpoint is not up to date: {error}")
        now = time.monotonic()
        self._due = now + max(SAVE_SECONDS, (now - began) / SAVE_SHARE)


def as_checkpoint(given: PathLike | Checkpoint | None) -> Checkpoint | None:
    if isinstance(given, str | os.PathLike):
        return Checkpoint(Path(given).expanduser())
    if given is None or isinstance(given, Checkpoint):
        return given
    raise InputError(f"checkpoint must be the path of a file, not {given!r}")


def differences(stored: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    found = []
    for name in dict.fromkeys([*settings, *stored]):
        then, now = stored.get(name), settings.get(name)
        if name in DESCRIPTIVE or then == now:
            continue
        is_short = name != "data" and len(f"{then}{now}") < 150
        found.append(f"{name} was {then}, and is now {now}" if is_short else f"the {name} differ")
    return found
