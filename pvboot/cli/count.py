"""`pvboot count`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pvboot.base.files import require_writable
from pvboot.cli import flags
from pvboot.cli.flags import flag
from pvboot.cli.folder import refuse_to_replace, refuse_to_replace_inputs

if TYPE_CHECKING:
    from pvboot.data.table import Table

files_and_output = flags.together(
    click.argument("files", nargs=-1, required=True, type=flags.FILE),
    flag("-o", "--output", type=flags.FILE, metavar="TABLE", default="counts.tsv", help="Tab-separated; .gz packs it."),
    flags.force,
)


def last_chunk(rule: str, proportion: float) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Returns the decorator that adds the two flags for a short last chunk, with these defaults."""
    return flags.together(
        flag(
            "--short-last", type=click.Choice(["merge", "keep", "drop"]), default=rule, help="For a short last chunk."
        ),
        flag("--last-proportion", type=flags.SHARE, default=proportion, help="A last chunk under this share is short."),
    )


def _check_output(output: Path, inputs: Iterable[Path | None], force: bool) -> None:
    refuse_to_replace_inputs([output], inputs)
    refuse_to_replace([output], force)
    require_writable(output)


def _write(table: "Table", output: Path) -> None:
    table.save(output)
    click.echo(f"Wrote {output}: {table.describe()}, with the metadata {', '.join(table.metadata)}")


@click.group()
def count() -> None:
    """Make a table of counts from texts or genomes."""


@count.command()
@files_and_output
@flag("--chunk-words", type=int, help="Cut into chunks of this many words.")
@flag("--chunks", type=int, help="Cut each text into this many chunks.")
@last_chunk("merge", 0.5)
@flag("--unit", type=click.Choice(["word", "character"]), default="word", help="What is counted.")
@flag("--ngram", type=int, default=1, help="Count runs of this many units.")
@flag("--fold-case/--keep-case", default=True, help="Whether The and the are one word.")
@flag("--stop-words", type=flags.FILE, metavar="FILE", help="Words to remove first.")
def text(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    chunk_words: int | None,
    chunks: int | None,
    short_last: str,
    last_proportion: float,
    unit: str,
    ngram: int,
    fold_case: bool,
    stop_words: Path | None,
) -> None:
    """Count the words of text FILES, or of folders of .txt files."""
    from pvboot.data.counting.text import count_text

    _check_output(output, [*files, stop_words], force)
    table = count_text(
        files,
        chunk_words=chunk_words,
        chunks=chunks,
        short_last=short_last,
        last_proportion=last_proportion,
        unit=unit,
        ngram=ngram,
        fold_case=fold_case,
        stop_words=stop_words,
    )
    _write(table, output)


@count.command()
@files_and_output
@flag("-k", "--k", type=int, default=4, help="The length of the k-mers.")
@flag("--window", type=int, default=10_000, help="Bases in a chunk.")
@flag("--merge-strands/--keep-strands", default=True, help="Whether a k-mer and its reverse complement are one.")
@last_chunk("drop", 1.0)
def fasta(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    k: int,
    window: int,
    merge_strands: bool,
    short_last: str,
    last_proportion: float,
) -> None:
    """Count the k-mers in windows of FASTA FILES, or of folders of them."""
    from pvboot.data.counting.fasta import count_fasta

    _check_output(output, files, force)
    table = count_fasta(
        files, k=k, window=window, merge_strands=merge_strands, short_last=short_last, last_proportion=last_proportion
    )
    _write(table, output)
