"""`pvboot run`."""

from pathlib import Path
from typing import Any

import click

from pvboot.cli import flags
from pvboot.cli.folder import claim
from pvboot.cli.looks import Looks, looks, with_metadata

FILES = ("result.pvboot", "edges.tsv", "counts.tsv", "tree.nwk", "dendrogram.png", "cophenetic.png", "report.html")
MEMBERS_LISTED = 100


@click.command()
@flags.table
@flags.metadata
@flags.output
@flags.resampling
@flags.clustering
@flags.flag("--nboot", type=int, default=10_000, help="Replicates at each scale.")
@flags.running
@flags.alpha
@flags.confidence
@looks
def run(
    table: Any,
    metadata: Path | None,
    output: Path,
    force: bool,
    clades: Path | None,
    alpha: float,
    confidence: float,
    looks: Looks,
    **options: Any,
) -> None:
    """Cluster TABLE and measure the support for every clade."""
    from pvboot.api import bootstrap
    from pvboot.exports import write_frame
    from pvboot.files import write_text
    from pvboot.reading import read_mapping

    with claim(output, FILES, force):
        data = with_metadata(table(), metadata)
        picture = looks.for_plot(data)
        result = bootstrap(data, clades=clades and read_mapping(clades, data.labels), **options)
        result.save(output / "result.pvboot")
        members = [result.name_members(edge, MEMBERS_LISTED) for edge in result.edges.index]
        write_frame(output / "edges.tsv", result.edges.assign(members=members))
        write_frame(output / "counts.tsv", result.counts)
        write_text(output / "tree.nwk", result.to_newick() + "\n")
        result.plot(output / "dendrogram.png", alpha=alpha, **picture)
        result.cophenetic.plot(output / "cophenetic.png", confidence=confidence)
        shared = {name: picture[name] for name in ("coloring", "title")}
        result.report(output / "report.html", alpha=alpha, confidence=confidence, **shared)
    click.echo(result.summary(alpha, confidence=confidence))
    click.echo(f"Wrote to {output}: {', '.join(FILES)}")
