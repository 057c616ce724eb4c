"""`pvboot count`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pvboot.base.files import require_writable
from pvboot.cli import flags
from pvboot.cli.flags import flag
from pvboot.cli.folder import refuse_to_replace, refuse_to_replace_inputs
from pvboot.errors import InputError, warn

if TYPE_CHECKING:
    from pvboot.data.table import Table

TEXT_CELLS = 50_000_000
"""The most cells written as text. Far under the readers' limit, so that a laptop has the memory to read them."""

files_and_output = flags.together(
    click.argument("files", nargs=-1, required=True, type=flags.FILE),
    flag(
        "-o",
        "--output",
        type=flags.FILE,
        metavar="TABLE",
        default="counts.tsv",
        help="Tab-separated; .gz packs it. A name that ends in .npz gives a sparse file, for large tables.",
    ),
    flags.force,
    flag("--encoding", metavar="NAME", help="Of the files, such as windows-1251.  [default: UTF-8]"),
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


def _is_sparse(output: Path) -> bool:
    return output.suffix.lower() == ".npz"


def _features_that_fit(table: "Table") -> int:
    return TEXT_CELLS // table.shape[0]


def _cut_to_fit(table: "Table", output: Path) -> "Table":
    from pvboot.data.counting.vocabulary import commonest

    if _is_sparse(output) or table.shape[1] <= _features_that_fit(table) + 1:
        return table
    fitting = commonest(table, _features_that_fit(table))
    warn(f"the whole table is too large for a text file, so pvboot {fitting.notes[-1]}. To keep all, use -o NAME.npz")
    return fitting


def _write(table: "Table", output: Path) -> None:
    from pvboot.data.counting.output import write_sparse_counts
    from pvboot.data.table import MIN_OBJECTS

    if _is_sparse(output):
        write_sparse_counts(output, table)
    elif table.shape[1] <= _features_that_fit(table) + 1:
        table.save(output)
    else:
        raise InputError(
            f"{table.shape[0]:,} objects × {table.shape[1]:,} features are too many for a text file, which holds "
            f"{TEXT_CELLS:,} cells. Write a sparse file with -o NAME.npz"
        )
    click.echo(f"Wrote {output}: {table.describe()}, with the metadata {', '.join(table.metadata)}")
    if table.shape[0] < MIN_OBJECTS:
        warn("clustering needs at least three objects. Add files, or cut them into shorter chunks")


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
@flag("--max-features", type=int, metavar="N", help="Keep the N commonest. Chunks keep their true length.")
def text(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    encoding: str | None,
    chunk_words: int | None,
    chunks: int | None,
    short_last: str,
    last_proportion: float,
    unit: str,
    ngram: int,
    fold_case: bool,
    stop_words: Path | None,
    max_features: int | None,
) -> None:
    """Count the words of plain text, XML or HTML FILES, or of folders of them."""
    from pvboot.data.counting.sources import TEXTS, find_sources
    from pvboot.data.counting.text import count_text

    _check_output(output, [*find_sources(files, TEXTS).paths.values(), stop_words], force)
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
        max_features=max_features,
        encoding=encoding,
    )
    _write(_cut_to_fit(table, output) if max_features is None else table, output)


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
    encoding: str | None,
    k: int,
    window: int,
    merge_strands: bool,
    short_last: str,
    last_proportion: float,
) -> None:
    """Count the k-mers in windows of FASTA FILES, or of folders of them."""
    from pvboot.data.counting.fasta import count_fasta
    from pvboot.data.counting.sources import GENOMES, find_sources

    _check_output(output, find_sources(files, GENOMES).paths.values(), force)
    table = count_fasta(
        files,
        k=k,
        window=window,
        merge_strands=merge_strands,
        short_last=short_last,
        last_proportion=last_proportion,
        encoding=encoding,
    )
    _write(table, output)
