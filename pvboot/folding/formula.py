"""A metric as kernels see it: its methods are its numba type, and its numeric attributes are its value.

Choosing the methods by type, not by passing functions, keeps the kernels cacheable. The type holds a hash
of the methods and no reference to their class, so the cache can be read where that class does not exist.
`Any` here is numba's IR.
"""

from collections.abc import Callable
from numbers import Real
from types import FunctionType
from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, overload, register_model, unbox

from pvboot.compiled.jit import OPTIONS
from pvboot.compiled.simd import Vec
from pvboot.folding.identity import identity, names_in

METHODS = ("term", "mass", "fold", "finish")

_methods_by_identity: dict[str, dict[str, FunctionType]] = {}


class Formula:
    """The methods of `metric`, with the numbers that they read from `self`."""

    def __init__(self, metric: object) -> None:
        methods = {name: getattr(type(metric), name) for name in METHODS}
        mentioned = {name for method in methods.values() for name in names_in(method.__code__)}
        attributes = tuple(sorted(name for name in mentioned if isinstance(getattr(metric, name, None), Real)))
        self._numba_type_ = _FormulaType(identity(methods.values()), attributes)
        self.numbers = (*(float(getattr(metric, name)) for name in attributes), 0.0)  # never empty
        _methods_by_identity[self._numba_type_.identity] = methods


class _FormulaType(types.Type):
    def __init__(self, identity: str, attributes: tuple[str, ...]) -> None:
        self.identity, self.attributes = identity, attributes
        self.numbers = types.UniTuple(types.float64, len(attributes) + 1)
        super().__init__(name=f"Metric({', '.join([identity, *attributes])})")


@register_model(_FormulaType)
class _FormulaModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _FormulaType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.numbers).get_value_type())


@unbox(_FormulaType)
def _unbox(kind: _FormulaType, formula: Any, context: Any) -> Any:
    numbers = context.pyapi.object_getattr_string(formula, "numbers")
    native = context.unbox(kind.numbers, numbers)
    context.pyapi.decref(numbers)
    return native


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _FormulaType

    def generic_resolve(self, kind: _FormulaType, name: str) -> Any:
        return types.float64 if name in kind.attributes else None


@lower_getattr_generic(_FormulaType)
def _attribute(context: Any, builder: Any, kind: _FormulaType, numbers: Any, name: str) -> Any:
    return builder.extract_value(numbers, kind.attributes.index(name))


def _compiled_method(name: str) -> Callable[..., Vec]:
    """`name(formula, ...)` for kernels."""

    def call(formula: Formula, *arguments: Vec) -> Vec:
        raise NotImplementedError("only kernels can call this")

    overload(call, jit_options=OPTIONS, strict=False)(lambda kind, *_: _methods_by_identity[kind.identity][name])
    return call


term, mass, fold, finish = map(_compiled_method, METHODS)
