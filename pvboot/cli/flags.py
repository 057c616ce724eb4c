"""Options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from pvboot.base import defaults

if TYPE_CHECKING:
    from pvboot.data.table import Table

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

FILE = click.Path(path_type=Path)
SHARE = click.FloatRange(0, 1)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Command) -> Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def flag(*names: str, **settings: Any) -> Decorator:
    """`click.option`, whose own settings are untyped, with the default shown."""
    return click.option(*names, show_default=True, **settings)


def comma_list(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


def _backend(_context: click.Context, _option: click.Parameter, given: str | None) -> str:
    from pvboot.engine import mpi

    return given or ("mpi" if mpi.launched() else defaults.BACKEND)


@dataclass(frozen=True)
class TableFile:
    """TABLE, and how the flags say that it is to be read."""

    path: Path
    objects: str
    metadata_columns: str | None
    decimal: str | None
    sheet: str | None

    def __call__(self) -> "Table":
        from pvboot.data.reading import read_table

        return read_table(
            self.path, self.objects, metadata_columns=self.metadata_columns, decimal=self.decimal, sheet=self.sheet
        )


def table(command: Command) -> Command:
    """Gives the command a `table`: a `TableFile`."""

    @click.argument("table", type=FILE)
    @flag("--objects", type=click.Choice(["rows", "columns"]), default="rows", help="Where the objects lie.")
    @flag("--metadata-columns", metavar="A,B|'last N'", help="Columns of numbers that are not features.")
    @flag("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where it cannot be told.")
    @flag("--sheet", help="A workbook's sheet.  [default: the largest]")
    @functools.wraps(command)
    def with_table(
        table: Path,
        objects: str,
        metadata_columns: str | None,
        decimal: str | None,
        sheet: str | None,
        **others: object,
    ) -> None:
        command(table=TableFile(table, objects, metadata_columns, decimal, sheet), **others)

    return with_table


force = flag("--force", "--overwrite", is_flag=True, help="Replace what an earlier run wrote.")
output = together(
    flag("-o", "--output", type=FILE, metavar="DIR", required=True, help="Folder for the results."),
    force,
)
clustering = together(
    flag("--distance", default=defaults.DISTANCE, help="See `pvboot plugins`."),
    flag("--linkage", default=defaults.LINKAGE, help="See `pvboot plugins`."),
    flag("--transform", type=click.Choice(["relative", "none"]), help="[default: relative for counts]"),
    flag("--mfw", type=int, metavar="N", help="Keep the N most frequent features."),
    flag("--culling", type=float, metavar="PERCENT", help="Keep the features that this share of the objects has."),
)
resampling = together(
    flag("--resample", default=defaults.RESAMPLE, help="See `pvboot plugins`."),
    flag(
        "--clades",
        type=FILE,
        metavar="FILE",
        help="For a resampler that takes clades: a label and its clade on each line.",
    ),
    flag("--scales", callback=comma_list, metavar="R,R,…", help="[default: 0.5,0.6 … 1.4]"),
)
running = together(
    flag("--seed", type=int, help="Repeats a run exactly."),
    flag("--jobs", "--n-jobs", "n_jobs", type=int, default=defaults.N_JOBS, help="Workers; -1 uses all cores."),
    flag("--backend", callback=_backend, help="joblib, serial or mpi.  [default: joblib; mpi under mpi4py.futures]"),
    flag("--batch-size", type=int, help="Replicates a plugin call; never changes the result."),
    flag("--progress/--no-progress", default=None, help="[default: on a terminal]"),
)
alpha = flag("--alpha", type=SHARE, default=defaults.ALPHA, help="The support from which a clade counts as supported.")
metadata = flag("--metadata", type=FILE, metavar="FILE", help="More about each object, joined by label.")
confidence = flag(
    "--confidence", type=SHARE, default=defaults.CONFIDENCE, help="The interval of the cophenetic correlations."
)
