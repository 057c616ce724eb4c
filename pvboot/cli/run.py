"""`pvboot run`."""

from pathlib import Path
from typing import Any

import click

from pvboot.cli import flags
from pvboot.cli.folder import claim

FILES = ("result.pvboot", "edges.tsv", "counts.tsv", "tree.nwk", "dendrogram.png", "cophenetic.png")
MEMBERS_LISTED = 100


@click.command()
@flags.table
@flags.output
@flags.resampling
@flags.clustering
@flags.flag("--nboot", type=int, default=10_000, help="Replicates at each scale.")
@flags.running
@flags.alpha
@flags.flag("--confidence", type=flags.SHARE, default=0.95, help="The interval of the cophenetic correlations.")
def run(
    table: Any,
    output: Path,
    force: bool,
    clades: Path | None,
    alpha: float,
    confidence: float,
    **options: Any,
) -> None:
    """Cluster TABLE and measure the support for every clade."""
    from pvboot.api import bootstrap
    from pvboot.exports import write_frame
    from pvboot.files import write_text
    from pvboot.reading import read_mapping

    with claim(output, FILES, force):
        data = table()
        result = bootstrap(data, clades=clades and read_mapping(clades, data.labels), **options)
        result.save(output / "result.pvboot")
        members = [result.name_members(edge, MEMBERS_LISTED) for edge in result.edges.index]
        write_frame(output / "edges.tsv", result.edges.assign(members=members))
        write_frame(output / "counts.tsv", result.counts)
        write_text(output / "tree.nwk", result.to_newick() + "\n")
        result.plot(output / "dendrogram.png", alpha=alpha)
        result.cophenetic.plot(output / "cophenetic.png", confidence=confidence)
    click.echo(result.summary(alpha, confidence=confidence))
    click.echo(f"Wrote to {output}: {', '.join(FILES)}")
