"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FILE = click.Path(path_type=Path)
SHARE = click.FloatRange(0, 1)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def flag(*names: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(*names, show_default=True, **settings)


def comma_list(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


def _backend(_context: click.Context, _option: click.Parameter, given: str | None) -> str:
    from pvboot.engine import mpi

    return given or ("mpi" if mpi.launched() else "joblib")


def table(command: Callable[..., None]) -> Any:
    """Gives the command a `table`: a function that reads TABLE as the flags say."""

    @click.argument("table", type=FILE)
    @flag("--objects", type=click.Choice(["rows", "columns"]), default="rows", help="Where the objects lie.")
    @flag("--metadata-columns", metavar="A,B|'last N'", help="Columns of numbers that are not features.")
    @flag("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where it cannot be told.")
    @flag("--sheet", help="A workbook's sheet.  [default: the largest]")
    @functools.wraps(command)
    def with_table(table: Path, **others: Any) -> None:
        from pvboot.data.reading import read_table

        how = {name: others.pop(name) for name in ("objects", "metadata_columns", "decimal", "sheet")}
        command(table=functools.partial(read_table, table, **how), **others)

    return with_table


force = flag("--force", "--overwrite", is_flag=True, help="Replace what an earlier run wrote.")
output = together(
    flag("-o", "--output", type=FILE, metavar="DIR", required=True, help="Folder for the results."),
    force,
)
clustering = together(
    flag("--distance", default="euclidean", help="See `pvboot plugins`."),
    flag("--linkage", default="average", help="See `pvboot plugins`."),
    flag("--transform", type=click.Choice(["relative", "none"]), help="[default: relative for counts]"),
    flag("--mfw", type=int, metavar="N", help="Keep the N most frequent features."),
    flag("--culling", type=float, metavar="PERCENT", help="Keep the features that this share of the objects has."),
)
resampling = together(
    flag("--resample", default="intra-chunk", help="intra-chunk, intra-clade, row or a plugin."),
    flag("--clades", type=FILE, metavar="FILE", help="For intra-clade: a label and its clade on each line."),
    flag("--scales", callback=comma_list, metavar="R,R,…", help="[default: 0.5,0.6 … 1.4]"),
)
running = together(
    flag("--seed", type=int, help="Repeats a run exactly."),
    flag("--jobs", "--n-jobs", "n_jobs", type=int, default=-1, help="Workers; -1 uses all cores."),
    flag("--backend", callback=_backend, help="joblib, serial or mpi.  [default: joblib; mpi under mpi4py.futures]"),
    flag("--batch-size", type=int, help="Replicates a plugin call; never changes the result."),
    flag("--progress/--no-progress", default=None, help="[default: on a terminal]"),
)
alpha = flag("--alpha", type=SHARE, default=0.95, help="The AU from which a clade counts as supported.")
metadata = flag("--metadata", type=FILE, metavar="FILE", help="More about each object, joined by label.")
confidence = flag("--confidence", type=SHARE, default=0.95, help="The interval of the cophenetic correlations.")
