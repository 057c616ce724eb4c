"""A name for all that decides the machine code of some functions, so that edited code never meets an old cache."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType

import numpy as np
from numba.extending import is_jitted

# The cache is already keyed on pvboot's vector functions, and on numba, which implements the others.
VECTORS = "pvboot.compiled.simd"
LIBRARIES = {"numba", "numpy", "math", "builtins", "operator", "_operator"}
CONSTANTS = (bool, int, float, complex, str, bytes, np.generic, type(None))

_opaque: dict[int, tuple[object, str]] = {}


def identity(functions: Iterable[FunctionType]) -> str:
    """A hash of the functions' code, and of the constants and compiled helpers that they use."""
    seen: set[object] = set()
    facts = [fact for function in functions for fact in _of_function(function, seen)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code mentions, in nested functions too."""
    nested = [name for inner in code.co_consts if isinstance(inner, CodeType) for name in names_in(inner)]
    return [*code.co_names, *nested]


def _of_function(function: FunctionType, seen: set[object]) -> Iterator[object]:
    yield function.__module__, function.__qualname__
    if function in seen:
        return
    seen.add(function)
    names = names_in(function.__code__)
    used = [function.__code__, function.__defaults__]
    used += [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            used.append(cell.cell_contents)
    yield from _of_value(tuple(used), names, seen)


def _of_value(value: object, names: list[str], seen: set[object]) -> Iterator[object]:
    """`names` are those that the function in hand may look up on a module."""
    if isinstance(value, CONSTANTS):
        yield type(value).__name__, value
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _of_value(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _of_value(value.co_consts, names, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__ not in LIBRARIES and (value, *names) not in seen:
            seen.add((value, *names))
            yield from _of_value(tuple(vars(value).get(name) for name in names), names, seen)
    elif is_jitted(value):
        yield vars(value)["targetoptions"]
        yield from _of_function(vars(value)["py_func"], seen)
    elif hasattr(value, "__name__") and _is_covered(getattr(value, "__module__", None) or ""):
        yield value.__module__, value.__name__
    else:
        # There is no telling what this compiles to, so it gets a name that no other process will use.
        yield _opaque.setdefault(id(value), (value, uuid.uuid4().hex))[1]


def _is_covered(module: str) -> bool:
    return module == VECTORS or module.partition(".")[0] in LIBRARIES
