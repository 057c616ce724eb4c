"""R itself, through rpy2: running its pvclust, and handing results across in both directions."""

from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pvboot.data.table import TableLike
from pvboot.errors import InputError, PvbootError, warn
from pvboot.results.result import Result
from pvboot_compat import rds
from pvboot_compat.names import dotted
from pvboot_compat.pvclust_api import columns_as_objects
from pvboot_compat.results import FLAVOURS, RList, from_result, to_result

if TYPE_CHECKING:
    from rpy2.rinterface import Sexp, SexpVector
    from rpy2.robjects import ListVector

INSTALL = (
    "Install R with its pvclust package (on Debian: apt install r-base-dev r-cran-pvclust), "
    "then rpy2 (pip install rpy2, or pvboot's extra `r`)"
)
# Errors and warnings come back as values, so that R prints nothing of its own.
CALL = """function(name, arguments) {
    warnings <- character()
    note <- function(w) { warnings <<- c(warnings, conditionMessage(w)); invokeRestart("muffleWarning") }
    value <- tryCatch(withCallingHandlers(suppressMessages(do.call(getExportedValue("pvclust", name), arguments)),
                                          warning = note), error = conditionMessage)
    list(value, unique(warnings))
}"""


@cache
def _r() -> ModuleType:
    """rpy2's low-level interface, which does not depend on the user's conversion rules."""
    try:
        from rpy2 import rinterface, robjects  # noqa: F401 (importing robjects starts R)
    except Exception as error:
        raise PvbootError(f"R cannot be reached ({type(error).__name__}: {error}). {INSTALL}") from error
    return rinterface


def require_pvclust() -> None:
    """Raise PvbootError, saying what to install, unless R and its pvclust package can be reached."""
    if not _r().evalr('requireNamespace("pvclust", quietly = TRUE)')[0]:
        raise PvbootError(f"R lacks the pvclust package. {INSTALL}")


def _send(value: rds.Value) -> "SexpVector":
    return _r().baseenv["unserialize"](_r().ByteSexpVector(rds.serialize(value)))


def _attribute(value: "Sexp", name: str) -> Any:
    return _receive(value.do_slot(name)) if name in value.list_attrs() else None


def _receive(value: Any) -> Any:
    """An R object's Python counterpart. Only its `typeof`, at run time, tells the type of either."""
    kinds, r = _r().RTYPES, _r()
    if value.typeof == kinds.STRSXP:
        return [None if item is r.NA_Character else str(item) for item in value]
    if value.typeof in (kinds.REALSXP, kinds.INTSXP, kinds.LGLSXP):
        array, shape = np.array(list(value)), _attribute(value, "dim")
        levels = _attribute(value, "levels")
        if levels:
            return [levels[code - 1] if code > 0 else None for code in array]
        return array if shape is None else array.reshape(shape, order="F")
    if value.typeof != kinds.VECSXP:
        return None
    items, names, classes = [_receive(item) for item in value], _attribute(value, "names"), _attribute(value, "class")
    if names is None:
        return items
    if classes == ["data.frame"]:
        return pd.DataFrame(dict(zip(names, items, strict=True)), pd.RangeIndex(1, len(items[0]) + 1))
    return RList(classes[0] if classes else None, **dict(zip(names, items, strict=True)))


def _parts(value: "SexpVector") -> RList:
    x = _receive(value) if hasattr(value, "typeof") else None
    if not (isinstance(x, RList) and x.r_class in FLAVOURS):
        raise InputError("expected an R object of class pvclust or trueTree")
    for name in "method", "dist.method":
        x.hclust[name] = (x.hclust.get(name) or [None])[0]
    return x


def to_r(result: Result | RList) -> "ListVector":
    """Returns an R object of class pvclust (or trueTree, for trueTree's results), for rpy2."""
    _r()
    from rpy2.robjects import ListVector

    return ListVector(_send(from_result(result) if isinstance(result, Result) else result))


def from_r(value: "SexpVector") -> Result:
    """Returns an R result of class pvclust or trueTree as a `pvboot.Result`, with R's figures."""
    return to_result(_parts(value))


@dotted
def r_pvclust(data: TableLike, **arguments: rds.Value) -> Result:
    """Run R's own pvclust on the columns of `data`, with R's arguments. Returns a `pvboot.Result` of its figures."""
    require_pvclust()
    table = columns_as_objects(data)
    matrix = rds.Vector(table.dense.T, {"dim": np.array(table.shape[::-1]), "dimnames": [None, table.labels]})
    named = {name.replace("_", "."): value for name, value in arguments.items()}
    if "r" in named:
        named["r"] = np.asarray(named["r"], float)
    value, warnings = _r().evalr(CALL)("pvclust", _send({"data": matrix, "quiet": True} | named))
    if value.typeof == _r().RTYPES.STRSXP:
        raise PvbootError(f"R's pvclust failed: {value[0]}")
    for message in warnings:
        warn(f"R's pvclust: {message.strip()}")
    x = _parts(value)
    x.seed = named.get("iseed")
    return to_result(x)
