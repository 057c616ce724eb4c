"""The `pvboot` command. Numerical libraries are imported inside the commands, so help is instant."""

import atexit
import gc
import logging
import os
import signal
import sys
import warnings

import click

from pvboot.cli.count import count
from pvboot.cli.permute import permute
from pvboot.cli.plot import plot
from pvboot.cli.plugins import plugins
from pvboot.cli.run import run
from pvboot.cli.variance import variance
from pvboot.errors import PvbootError
from pvboot.loading.registry import installed

INTERRUPTED = 130


class _Commands(click.Group):
    """The core's commands, then those of plugins."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*self.commands, *(offer.name for offer in installed().offers("command"))]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name.rpartition("/")[2] not in self.list_commands(ctx):
            return self.commands.get(cmd_name)
        try:
            return installed().find("command", cmd_name).implementation
        except PvbootError as clash:
            problem = str(clash)

            def refuse() -> None:
                raise PvbootError(problem)

            return click.Command(cmd_name, callback=refuse, help=problem)


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage())


@click.group(
    cls=_Commands,
    commands=[run, plot, count, permute, variance, plugins],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="pvboot")
def command() -> None:
    """Which clades of a hierarchical clustering are real? AU and BP by multiscale bootstrap."""


def prepare_process() -> None:
    """For a process that is pvboot's own."""
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Searching the libraries' many objects for cycles would take a good part of a short run.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)


def main() -> None:
    """Run the command line and exit. A failure that is the user's to mend prints no traceback."""
    prepare_process()
    log = logging.getLogger("pvboot")
    log.addHandler(_Echo())
    log.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's time limit is a Ctrl-C
    try:
        sys.exit(command.main(prog_name="pvboot", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except PvbootError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory")
    except click.Abort:
        click.echo("Interrupted.", err=True)
        sys.stdout.flush()
        os._exit(INTERRUPTED)  # a normal exit would wait for kernels that are still running
