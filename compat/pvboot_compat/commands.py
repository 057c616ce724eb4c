"""`pvboot check`, `pvboot r-shim` and `pvboot r-package`."""

import itertools
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pvboot import hookimpl
from pvboot.base.files import replacing, write_text
from pvboot.cli import flags
from pvboot.cli.folder import claim
from pvboot.errors import PvbootError, file_problem
from pvboot_compat.r_code import package_files, r_string, single_file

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
    path, code = folder / "trueTree.r", single_file()
    with claim(folder, [path.name], force):
        try:
            if path.exists():
                _back_up(path, unless=code.encode())
        except OSError as error:
            raise file_problem("keep a copy of", path, error) from error
        write_text(path, code)
    click.echo(f"Wrote {path}. In R: source({r_string(path.as_posix())})")


@click.command("r-package")
@click.argument("folder", metavar="DIR", type=flags.FILE)
@flags.flag("--install", is_flag=True, help="Also install it, with R CMD INSTALL.")
@flags.force
def r_package(folder: Path, install: bool, force: bool) -> None:
    """Write the R package pvboot, which runs pvclust and trueTree scripts."""
    files, r = package_files(), shutil.which("R")
    if install and not r:
        raise PvbootError("R is not on the PATH, so --install cannot run it")
    description = folder / "DESCRIPTION"
    if description.is_file() and b"Package: pvboot" not in description.read_bytes().splitlines():
        raise PvbootError(f"{folder} holds another R package; name an empty folder")
    changed = [name for name, text in files.items() if not _holds(folder / name, text)]
    with claim(folder, changed, force):
        for name in changed:
            try:
                (folder / name).parent.mkdir(exist_ok=True)
            except OSError as error:
                raise file_problem("write", folder / name, error) from error
            write_text(folder / name, files[name])
    if not (install and r):
        click.echo(f"Wrote the R package to {folder}. Install it with R CMD INSTALL, or add --install")
    elif subprocess.run([r, "CMD", "INSTALL", folder.absolute()], check=False).returncode:
        raise PvbootError(f"R could not install the package in {folder}; its reason is above")
    else:
        click.echo("Installed. In R: library(pvboot)")


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


@hookimpl
def pvboot_commands() -> Mapping[str, click.Command]:
    """Returns this package's commands by name."""
    return {"check": check, "r-shim": r_shim, "r-package": r_package}
