"""Turns a name or a plain function into a step of the engine, and blames the right plugin when one fails."""

import inspect
import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pvboot.base.arrays import Array, object_count, pair_count
from pvboot.batches import Batch, LazyBatch, Request
from pvboot.contracts import Builder, Distance, Linkage, Resampler, Sampler, Step
from pvboot.data.table import Table
from pvboot.errors import InputError, PluginError, PvbootError
from pvboot.loading.registry import installed

S = TypeVar("S", covariant=True)
StepT = TypeVar("StepT", bound=Step)
ResamplerChoice: TypeAlias = str | Resampler | Callable[[Array, float, np.random.Generator], ArrayLike]
DistanceChoice: TypeAlias = str | Distance | Callable[[Array], ArrayLike] | Callable[[Array, Array], float]
LinkageChoice: TypeAlias = str | Linkage | Builder | Callable[[Array], ArrayLike]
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


def checked(returned: object, shape: tuple[int, ...], title: str, expected: str) -> Array:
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
    function: Callable[..., object]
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
                shape = np.asarray(values).shape
            # Row resampling changes the number of features.
            n_features = shape[1] if len(shape) == 2 else self.table.shape[1]
            return checked(values, (self.table.shape[0], n_features), self.title, "objects × features")

        return LazyBatch(request, self.table, make)


class _PlainDistance(_Lifted, Distance):
    def __call__(self, values: Array) -> Array:
        return checked(self.function(values), (pair_count(len(values)),), self.title, "condensed distances")


class _PairwiseDistance(_Lifted, Distance):
    def __call__(self, values: Array) -> Array:
        distances = [self.function(x, y) for x, y in combinations(values, 2)]
        return checked(distances, (pair_count(len(values)),), self.title, "one number for each pair,")


def _lifted_distance(function: Callable[..., object], title: str) -> Distance:
    """A function that cannot be called with one argument but can with two is `f(x, y)`, as for SciPy's pdist."""
    is_pairwise = not _takes(function, 1) and _takes(function, 2)
    return _PairwiseDistance(function, title) if is_pairwise else _PlainDistance(function, title)


def _takes(function: Callable[..., object], n_arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * n_arguments)
    except (TypeError, ValueError):  # the latter if it does not tell its signature
        return False
    return True


class _PlainLinkage(_Lifted, Linkage):
    def __call__(self, condensed: Array) -> Array:
        shape = (object_count(len(condensed)) - 1, 4)
        tree = checked(self.function(condensed.copy()), shape, self.title, "a SciPy linkage matrix")
        if not np.isfinite(tree).all():
            raise PluginError(f"{self.title} returned a linkage matrix with values that are not finite")
        return tree


def _find(kind: str, choice: object) -> Named[object]:
    """What a plugin's name stands for, or the object that was given in place of a name."""
    if isinstance(choice, str):
        name = choice.partition(":")[0]
        offer = installed().find(kind, name)
        return Named(offer.implementation, choice, f"{kind} {name!r} of {offer.origin}")
    name = getattr(choice, "__name__", type(choice).__name__)
    return Named(choice, name, f"{kind} {name!r}")


def _function(found: Named[object]) -> Callable[..., object]:
    if isinstance(found.step, type) and issubclass(found.step, Step):
        raise InputError(f"{found.title} is a class; give an instance of it: {found.step.__name__}()")
    if not callable(found.step):
        raise InputError(f"{found.title} is neither a plugin's name nor a function: {found.step!r}")
    return found.step


def _with_option(step: StepT, found: Named[object]) -> Named[StepT]:
    option = found.name.partition(":")[2]
    try:
        return Named(step.with_option(option) if option else step, found.name, found.title)
    except InputError as error:
        raise InputError(f"{found.title}: {error}") from None


def resolve_resampler(choice: ResamplerChoice) -> Named[Resampler]:
    """The resampler for a plugin's name, `name:option`, a plain function or a batch object."""
    found = _find("resampler", choice)
    step = found.step if isinstance(found.step, Resampler) else _PlainResampler(_function(found), found.title)
    return _with_option(step, found)


def resolve_distance(choice: DistanceChoice) -> Named[Distance]:
    """The distance for a plugin's name, `name:option`, a plain function or a batch object."""
    found = _find("distance", choice)
    step = found.step if isinstance(found.step, Distance) else _lifted_distance(_function(found), found.title)
    return _with_option(step, found)


def resolve_linkage(choice: LinkageChoice) -> Named[Linkage | Builder]:
    """The linkage or builder for a plugin's name, `name:option`, a plain function or a batch object."""
    found = _find("linkage", choice)
    step = found.step if isinstance(found.step, Linkage | Builder) else _PlainLinkage(_function(found), found.title)
    return _with_option(step, found)


def resolve_coloring(choice: str | Callable[..., object]) -> Named[Callable[..., object]]:
    """The function for a plugin's name, or the one that was given."""
    found = _find("coloring", choice)
    _with_option(Step(), found)  # refuses an option
    return Named(_function(found), found.name, found.title)
