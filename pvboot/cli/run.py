"""`pvboot run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from pvboot.base import defaults
from pvboot.cli import flags
from pvboot.cli.folder import MEMBERS_LISTED, all_or_none, claim, refuse_to_replace, refuse_to_replace_inputs
from pvboot.cli.looks import NAMES, Looks, looks, with_metadata
from pvboot.cli.permute import FILES as PERMUTATION_FILES
from pvboot.cli.permute import report as report_permutation
from pvboot.errors import InputError, warn

if TYPE_CHECKING:
    from pvboot.engine.checkpoint import Checkpoint
    from pvboot.results.looks import DendrogramOptions
    from pvboot.results.permutation import PermutationResult
    from pvboot.results.result import Result

NBOOT_HELP = f"Replicates at each scale.  [default: {defaults.NBOOT}; with --precision, a cap of {defaults.NBOOT_CAP}]"
FILES = ("result.pvboot", "edges.tsv", "counts.tsv", "tree.nwk", "dendrogram.png", "cophenetic.png", "report.html")
GIVEN = click.core.ParameterSource.COMMANDLINE
OWN_CHECKPOINT = "checkpoint.pvboot"
SOMETIMES = ("affinity.tsv", "wandering.tsv", "consensus.nwk", "consensus.png")


@click.command()
@flags.table
@flags.metadata
@flags.output
@flags.resampling
@flags.clustering
@flags.flag("--nboot", type=int, help=NBOOT_HELP)
@flags.flag("--precision", type=float, help="Run until AU's standard errors are within this, such as 0.01.")
@flags.flag("--checkpoint", type=flags.FILE, metavar="FILE", help="Keep progress here, and go on from it.")
@flags.flag("--groups", metavar="COLUMN", help="Metadata that names some objects' groups: where do the others belong?")
@flags.flag("--sources", metavar="COLUMN", help="With --groups: ignore neighbours that agree in this metadata.")
@flags.flag("--support/--no-support", default=True, help="Without it, only R's figures are given.")
@flags.flag("--even-lengths", is_flag=True, help="Build the tree as if all objects were equally long.")
@flags.flag("--transfer", is_flag=True, help="Also measure how nearly clades recur, and build the consensus tree.")
@flags.flag("--consensus", is_flag=True, help="Also build the majority-rule consensus tree.")
@flags.running
@flags.alpha
@flags.confidence
@looks
def run(
    table: flags.TableFile,
    metadata: Path | None,
    output: Path,
    force: bool,
    clades: Path | None,
    checkpoint: Path | None,
    alpha: float,
    confidence: float,
    looks: Looks,
    **options: Any,
) -> None:
    """Cluster TABLE and measure the support for every clade."""
    from pvboot.analyses.bootstrap import bootstrap
    from pvboot.data.reading import read_mapping
    from pvboot.engine.checkpoint import Checkpoint
    from pvboot.loading.lifting import resolve_resampler

    if resolve_resampler(options["resample"]).step.is_null:
        source = click.get_current_context().get_parameter_source
        if unused := [name for name in ("metadata", "clades", "alpha", "confidence", *NAMES) if source(name) == GIVEN]:
            raise InputError(f"a permutation test takes no --{unused[0].replace('_', '-')} here; see pvboot permute")
        with claim(output, PERMUTATION_FILES, force):
            test = bootstrap(table(), checkpoint=checkpoint, **options)
            report_permutation(cast("PermutationResult", test), output)
        return
    inputs = table.path, metadata, clades, checkpoint, looks.given["highlight"], looks.given["labels"]
    refuse_to_replace_inputs((output / name for name in FILES + SOMETIMES), inputs)
    if alpha < 0.5:
        warn(f"--alpha {alpha:g} is the support that a clade must reach, not a significance level; 0.95 is usual")
    with claim(output, (), force):
        saved = Checkpoint(checkpoint or output / OWN_CHECKPOINT, not checkpoint, force and not checkpoint)
        if not _continues(saved, output):
            refuse_to_replace((output / name for name in FILES + SOMETIMES), force)
        data = with_metadata(table(), metadata)
        picture = looks.for_plot(data)
        options["transfer"] |= "transfer" in picture["values"]
        try:
            result = bootstrap(
                data, clades=read_mapping(clades, data.labels) if clades else None, checkpoint=saved, **options
            )
            with all_or_none(output, SOMETIMES if force else ()) as stage:
                _write(result, stage, alpha, confidence, picture)
        except KeyboardInterrupt:
            if saved.path.exists():
                click.echo(f"\nThe work so far is in {saved.path}. Run the same command again to resume.", err=True)
            raise
        if saved.temporary:
            saved.path.unlink(missing_ok=True)
    click.echo(result.summary(alpha, confidence=confidence))
    click.echo(f"Wrote to {output}: {', '.join(name for name in FILES + SOMETIMES if (output / name).exists())}")


def _continues(saved: "Checkpoint", output: Path) -> bool:
    """Whether the folder's result is an earlier stage of the checkpoint's run, so that replacing it loses nothing."""
    from pvboot.engine.checkpoint import differences
    from pvboot.results.result import load

    if not (saved.settings and (output / FILES[0]).exists()):
        return False
    try:
        earlier = load(output)
    except InputError:
        return False
    return not differences(earlier.settings, saved.settings) and earlier.nboot <= saved.nboot


def _write(result: "Result", output: Path, alpha: float, confidence: float, picture: "DendrogramOptions") -> None:
    from pvboot.base.files import write_text
    from pvboot.data.writing import write_frame

    result.save(output / "result.pvboot")
    members = [result.name_members(edge, MEMBERS_LISTED) for edge in result.edges.index]
    write_frame(output / "edges.tsv", result.edges.assign(members=members))
    write_frame(output / "counts.tsv", result.counts)
    write_text(output / "tree.nwk", result.to_newick() + "\n")
    result.plot(output / "dendrogram.png", **picture | {"alpha": alpha})
    result.cophenetic.plot(output / "cophenetic.png", confidence=confidence)
    coloring, title = picture["coloring"], picture["title"]
    result.report(output / "report.html", alpha=alpha, confidence=confidence, coloring=coloring, title=title)
    if result.affinity is not None:
        write_frame(output / "affinity.tsv", result.affinity.assign(**{"(own group)": result.settings.groups}))
    if result.wandering is not None:
        write_frame(output / "wandering.tsv", result.wandering.sort_values(ascending=False).to_frame())
    if result.consensus is not None:
        write_text(output / "consensus.nwk", result.consensus.to_newick() + "\n")
        result.consensus.plot(output / "consensus.png", sideways=picture["sideways"])
