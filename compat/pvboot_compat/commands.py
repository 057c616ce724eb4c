"""`pvboot check` and `pvboot r-shim`."""

import itertools
import sys
from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pvboot import hookimpl
from pvboot.base.files import replacing, write_text
from pvboot.cli import flags
from pvboot.cli.folder import claim
from pvboot.errors import file_problem

if TYPE_CHECKING:
    from pvboot.data.table import Table


@click.command()
@flags.table
@flags.flag("--distance", "method_dist", default="correlation", help="As pvclust's method.dist.")
@flags.flag("--linkage", "method_hclust", default="average", help="As pvclust's method.hclust.")
@flags.flag("--use-cor", default="pairwise.complete.obs", help="As pvclust's use.cor.")
@flags.flag("--our-distance", "distance", metavar="NAME", help="A plugin to test in the distance's place.")
@flags.flag("--our-linkage", "linkage", metavar="NAME", help="A plugin to test in the linkage's place.")
@flags.flag("--our-resampler", "resample", metavar="NAME", default="row", help="A plugin to test as row resampling.")
@flags.flag("--nboot", type=int, default=1000, help="Replicates at each scale, on each side.")
@flags.flag("--seed", type=int, default=1, help="For both sides.")
@flags.flag("--level", type=flags.SHARE, default=0.001, help="The chance of a false alarm.")
def check(
    table: Callable[[], "Table"],
    method_dist: str,
    method_hclust: str,
    use_cor: str,
    distance: str | None,
    linkage: str | None,
    resample: str,
    nboot: int,
    seed: int,
    level: float,
) -> None:
    """Compare pvboot with R's pvclust on TABLE, edge by edge.

    The exit status is 0 only if they agree.
    """
    from pvboot_compat.checking import check_against_pvclust

    data = table()
    click.echo(f"{data.describe()}. Running R's pvclust, which takes by far the longest.")
    outcome = check_against_pvclust(
        data,
        method_dist=method_dist,
        method_hclust=method_hclust,
        use_cor=use_cor,
        distance=distance,
        linkage=linkage,
        resample=resample,
        nboot=nboot,
        seed=seed,
        level=level,
    )
    click.echo(repr(outcome))
    sys.exit(0 if outcome.agrees else 1)


def r_string(text: str) -> str:
    """Returns an R literal in plain ASCII."""
    escaped = (c if c.isascii() and (c.isalnum() or c in "/._- :") else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(escaped)}"'


def _back_up(path: Path, unless: bytes) -> None:
    """Copy the file to the first free name, unless it is about to be written again or has a copy already."""
    content = path.read_bytes()
    if content == unless:
        return
    for number in itertools.count(1):
        backup = path.with_name("trueTree.original.r" if number == 1 else f"trueTree.original-{number}.r")
        if not backup.exists():
            with replacing(backup) as file:
                file.write(content)
        if backup.is_file() and backup.read_bytes() == content:
            click.echo(f"Kept the earlier {path.name} as {backup}")
            return


@click.command("r-shim")
@click.argument("folder", metavar="DIR", type=flags.FILE)
@flags.force
def r_shim(folder: Path, force: bool) -> None:
    """Write a trueTree.r that hands the work to pvboot."""
    template = files("pvboot_compat").joinpath("trueTree.r").read_text("ascii")
    path, code = folder / "trueTree.r", template.replace('"@PYTHON@"', r_string(sys.executable))
    with claim(folder, [path.name], force):
        try:
            if path.exists():
                _back_up(path, unless=code.encode())
        except OSError as error:
            raise file_problem("keep a copy of", path, error) from error
        write_text(path, code)
    click.echo(f"Wrote {path}. In R: source({r_string(path.as_posix())})")


@hookimpl
def pvboot_commands() -> Mapping[str, click.Command]:
    """Returns this package's commands by name."""
    return {"check": check, "r-shim": r_shim}
