"""R's ways with names: dotted arguments, abbreviated methods and make.names."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from pvboot.contracts import Builder, Distance, Linkage
from pvboot.errors import InputError
from pvboot.loading.lifting import Named, resolve_distance, resolve_linkage
from pvboot.loading.registry import installed

P = ParamSpec("P")
R = TypeVar("R")

COR_DISTANCES = ("correlation", "abscor", "uncentered")
DIST_METHODS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
LINKAGES = ("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2")
USES = {
    "all.obs": "everything",
    "complete.obs": "complete",
    "pairwise.complete.obs": "pairwise",
    "everything": "everything",
    "na.or.complete": "complete",
}
RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|character|complex)_)?"
)


def dotted(function: Callable[P, R]) -> Callable[P, R]:
    """Returns a function that takes R's dotted spelling of its arguments too."""

    @functools.wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> R:
        spelt = {name.replace(".", "_"): value for name, value in named.items()}
        if len(spelt) < len(named):
            raise TypeError(f"{function.__name__}() got one argument under two spellings")
        return function(*arguments, **spelt)  # type: ignore[arg-type]

    return call


def matching(given: str, choices: Sequence[str]) -> list[str]:
    """As R's pmatch: returns the exact name, else those that it begins."""
    if given in choices:
        return [given]
    return [choice for choice in choices if isinstance(given, str) and given and choice.startswith(given)]


def match(what: str, given: str, choices: Sequence[str], plugin_kind: str | None = None) -> str:
    """Returns the one choice that `given` abbreviates, or `given` if it names a plugin of `plugin_kind`."""
    found = matching(given, choices)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{what} {given!r} is ambiguous: it could be {' or '.join(found)}")
    if plugin_kind and str(given).partition(":")[0] in (offer.name for offer in installed().offers(plugin_kind)):
        return str(given)
    raise InputError(f"{what} must be one of {', '.join(choices)}, or the start of one, not {given!r}")


def r_distance(method: str, use_cor: str, has_missing: bool) -> Named[Distance]:
    """Returns the distance that pvclust would take `method` for. Other plugins' names work in full."""
    if matching(method, ["euclidian"]):
        method = "euclidean"
    correlations = matching(method, COR_DISTANCES)  # pvclust tries these first, so "c" is not ambiguous
    name = correlations[0] if correlations else match("the distance", method, DIST_METHODS + COR_DISTANCES, "distance")
    option = ""
    if name in ("correlation", "abscor"):
        use = match("use.cor", use_cor, list(USES))
        if use == "all.obs" and has_missing:
            raise InputError('use.cor = "all.obs" allows no missing values, and the table has some')
        option = f":{USES[use]}"
    named = resolve_distance(f"builtin/{name}{option}" if name in DIST_METHODS + COR_DISTANCES else name)
    return Named(named.step, name, f"distance {name!r}")


def r_linkage(method: str) -> Named[Linkage | Builder]:
    """Returns the linkage that hclust would take `method` for. Other plugins' names work in full."""
    name = "ward.D" if method == "ward" else match("the clustering method", method, LINKAGES, "linkage")
    return Named(resolve_linkage(f"builtin/{name}" if name in LINKAGES else name).step, name, f"linkage {name!r}")


def make_names(names: list[str]) -> list[str]:
    """Returns R's make.names(names, unique=TRUE), which read.table applies to a header."""
    valid = []
    for name in names:
        if name.isascii() and name.isalnum() and name[0].isalpha() and not RESERVED.fullmatch(name):
            valid.append(name)
            continue
        starts_well = name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
        kept = "".join(c if c.isalpha() or c.isdecimal() or c == "_" else "." for c in name)
        kept = kept if starts_well else f"X{kept}"
        valid.append(f"{kept}." if RESERVED.fullmatch(kept) else kept)
    if len(set(valid)) == len(valid):
        return valid
    # Names that needed no change have the first claim on a spelling.
    taken, seen, suffixes = set(valid), set(), dict.fromkeys(valid, 0)
    for position in sorted(range(len(names)), key=lambda position: valid[position] != names[position]):
        stem = valid[position]
        if stem in seen:
            while valid[position] in taken:
                suffixes[stem] += 1
                valid[position] = f"{stem}.{suffixes[stem]}"
            taken.add(valid[position])
        seen.add(stem)
    return valid
