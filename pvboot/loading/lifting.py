"""Turns a name or a plain function into a step of the engine, and blames the right plugin when one fails."""

import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from pvboot.base.arrays import Array, object_count, pair_count
from pvboot.batches import Batch, LazyBatch, Request
from pvboot.contracts import Distance, Linkage, Resampler, Sampler, Step
from pvboot.data.table import Table
from pvboot.errors import InputError, PluginError, PvbootError
from pvboot.loading.registry import installed

S = TypeVar("S")
_OURS = f"{Path(__file__).parents[1]}{os.sep}"


@dataclass(frozen=True)
class Named(Generic[S]):
    """An implementation, with its name for the settings and its title for messages."""

    step: S
    name: str
    title: str


@contextmanager
def blame(title: str) -> Iterator[None]:
    """Report a plugin's exception under the plugin's title."""
    try:
        yield
    except (PvbootError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = next((frame for frame in frames if not frame.filename.startswith(_OURS)), frames[-1])
        where = f"{Path(theirs.filename).name}, line {theirs.lineno}"
        raise PluginError(f"{title} raised {type(error).__name__}: {error} ({where})") from error


def checked(returned: Any, shape: tuple[int, ...], title: str, expected: str) -> Array:
    """What a plugin returned, as a float array of the promised shape."""
    try:
        array = np.asarray(returned, dtype=float, order="C")
    except (TypeError, ValueError):
        array = None
    if array is None or array.shape != shape:
        found = f"shape {array.shape}" if array is not None and array.ndim else f"a {type(returned).__name__}"
        raise PluginError(f"{title} returned {found}; expected {expected} of shape {shape}")
    return array


@dataclass
class _Lifted:
    function: Callable[..., Any]
    title: str


class _PlainResampler(_Lifted, Resampler):
    def bind(self, table: Table, clades: Sequence[int] | None) -> Sampler:
        return _PlainSampler(self.function, self.title, table)


@dataclass
class _PlainSampler(_Lifted, Sampler):
    table: Table

    def draw(self, request: Request) -> Batch:
        def make(k: int) -> Array:
            with blame(self.title):
                values = self.function(self.table.dense.copy(), request.scale, request.rng(k))
                # Row resampling changes the number of features.
                n_features = np.shape(values)[1] if np.ndim(values) == 2 else self.table.shape[1]
            return checked(values, (self.table.shape[0], n_features), self.title, "objects × features")

        return LazyBatch(request, self.table, make)


class _PlainDistance(_Lifted, Distance):
    def __call__(self, values: Array) -> Array:
        return checked(self.function(values), (pair_count(len(values)),), self.title, "condensed distances")


class _PlainLinkage(_Lifted, Linkage):
    def __call__(self, condensed: Array) -> Array:
        shape = (object_count(len(condensed)) - 1, 4)
        tree = checked(self.function(condensed.copy()), shape, self.title, "a SciPy linkage matrix")
        if not np.isfinite(tree).all():
            raise PluginError(f"{self.title} returned a linkage matrix with values that are not finite")
        return tree


_CONTRACTS: dict[str, tuple[type, type]] = {
    "resampler": (Resampler, _PlainResampler),
    "distance": (Distance, _PlainDistance),
    "linkage": (Linkage, _PlainLinkage),
}


def resolve(kind: str, choice: Any) -> Named[Any]:
    """The implementation for a plugin's name, `name:option`, a plain function or a batch object."""
    option = ""
    if isinstance(choice, str):
        name, _, option = choice.partition(":")
        offer = installed().find(kind, name)
        step, name, title = offer.implementation, choice, f"{kind} {name!r} of {offer.origin}"
    else:
        step, name = choice, getattr(choice, "__name__", type(choice).__name__)
        title = f"{kind} {name!r}"
    contract, lift = _CONTRACTS.get(kind, (None, None))
    if not (contract and isinstance(step, contract)):
        if not callable(step):
            raise InputError(f"{title} is neither a plugin's name nor a function: {step!r}")
        step = lift(step, title) if lift else step
    if option:
        try:
            step = step.with_option(option) if isinstance(step, Step) else Step().with_option(option)
        except InputError as error:
            raise InputError(f"{title}: {error}") from None
    return Named(step, name, title)
