"""`pvboot plot`."""

from pathlib import Path

import click

from pvboot.base.files import require_writable
from pvboot.cli import flags
from pvboot.cli.flags import flag
from pvboot.cli.folder import refuse_to_replace, refuse_to_replace_inputs
from pvboot.cli.looks import Looks, looks, with_metadata
from pvboot.errors import InputError

KINDS = ("tree", "fit", "errors", "cophenetic", "consensus")


@click.command()
@click.argument("saved", metavar="RESULT", type=flags.FILE)
@flag("-o", "--output", type=flags.FILE, metavar="FILE", default="plot.png", help=".png, .svg, .pdf, or .html.")
@flags.force
@flag("--kind", type=click.Choice(KINDS), help="What to draw.  [default: tree, or fit with --edge]")
@flag("--edge", type=int, help="The edge whose fit is drawn.")
@flags.metadata
@flags.alpha
@flags.confidence
@looks
def plot(
    saved: Path,
    output: Path,
    force: bool,
    kind: str | None,
    edge: int | None,
    metadata: Path | None,
    alpha: float,
    confidence: float,
    looks: Looks,
) -> None:
    """Draw a saved RESULT (the file, or its folder) again, or write its report."""
    from pvboot.results.looks import FigureOptions
    from pvboot.results.result import load
    from pvboot.results.storage import result_file

    refuse_to_replace_inputs([output], [result_file(saved), metadata, *looks.files])
    refuse_to_replace([output], force)
    require_writable(output)
    result = with_metadata(load(saved), metadata)
    options = looks.for_plot(result)
    named = result.with_labels(options["labels"])
    simple = FigureOptions(title=options["title"] or None, size=options["size"])
    kind = kind or ("tree" if edge is None else "fit")
    if output.suffix.lower() in (".html", ".htm"):
        named.report(output, alpha=alpha, confidence=confidence, coloring=options["coloring"], title=options["title"])
    elif kind == "tree":
        options["alpha"] = alpha
        result.plot(output, **options)
    elif kind == "fit":
        if edge is None:
            raise InputError("--kind fit needs --edge")
        result.plot_fit(edge, output, **simple)
    elif kind == "consensus":
        if named.consensus is None:
            raise InputError("this run has no consensus tree; run it with --consensus")
        named.consensus.plot(output, sideways=options["sideways"], **simple)
    elif kind == "errors":
        result.plot_errors(output, **simple)
    else:
        result.cophenetic.plot(output, confidence=confidence, **simple)
    click.echo(f"Wrote {output}")
