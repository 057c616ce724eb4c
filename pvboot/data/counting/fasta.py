"""Counting the k-mers in windows of genomes."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy import uintp

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.base.options import whole_number
from pvboot.compiled.jit import kernel
from pvboot.data.counting.chunks import cut, sources
from pvboot.data.reading.source import decode, read_bytes
from pvboot.data.table import Table
from pvboot.errors import InputError

LONGEST_KMER = 10
SUFFIXES = (".fa", ".fna", ".fasta", ".fas", ".ffn")
AMBIGUOUS, FOREIGN = 4, 5
_CODES = bytes(
    "ACGT".index(letter)
    if letter in "ACGT"
    else 3
    if letter == "U"
    else AMBIGUOUS
    if letter in "NRYSWKMBDHVX-."
    else FOREIGN
    for letter in (chr(byte).upper()[0] for byte in range(256))
)


@kernel
def _count_kmers(bases: Array, spans: Array, k: int, column_of: Array, out: Array) -> None:
    """Add each window's k-mers to its row of `out`. `bases` are 0 to 3, or more for any other letter."""
    mask = (1 << 2 * k) - 1
    for window in range(len(spans)):
        code, clean = 0, 0
        for at in range(spans[window, 0], spans[window, 1]):
            base = bases[uintp(at)]
            code, clean = (code << 2 | base & 3) & mask, clean + 1 if base < AMBIGUOUS else 0
            out[uintp(window), uintp(column_of[uintp(code)])] += clean >= k


def _columns(k: int, merge_strands: bool) -> tuple[Array, list[str]]:
    """Each k-mer's column and the columns' names. Merged, a k-mer shares one with its reverse complement."""
    codes = np.arange(4**k)
    reverse = sum((3 - (codes >> 2 * place & 3)) << 2 * (k - 1 - place) for place in range(k))
    named, column_of = np.unique(np.minimum(codes, reverse) if merge_strands else codes, return_inverse=True)
    kmers = list(map("".join, product("ACGT", repeat=k)))
    return column_of.astype(np.int32), [kmers[code] for code in named]


def _records(path: Path) -> Iterator[tuple[str, bytes]]:
    data = read_bytes(path)
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\r" in data:
        data = decode(data, path).encode()
    opening = re.match(rb"(?:\s|;[^\n]*)*+>", data)
    if not opening:
        raise InputError(f"{path}, line 1: this is not FASTA, which begins with > and a name")
    at = opening.end()
    while at:
        name_end = data.find(b"\n", at) % (len(data) + 1)
        end = data.find(b">", name_end) % (len(data) + 1)
        bases = data[name_end:end].translate(_CODES, b" \t\n")
        if FOREIGN in bases:
            place = next(k for k in range(name_end, end) if _CODES[data[k]] == FOREIGN and data[k] not in b" \t\n")
            line, column = data.count(b"\n", 0, place) + 1, place - data.rfind(b"\n", 0, place)
            raise InputError(
                f"{path}, line {line}, column {column}: {chr(data[place])!r} is not a base. Is it protein?"
            )
        yield (decode(data[at:name_end], path).split() or [""])[0], bases
        at = end + 1 if end < len(data) else 0


def count_fasta(
    files: PathLike | Iterable[PathLike],
    *,
    k: int = 4,
    window: int = 10_000,
    merge_strands: bool = True,
    short_last: str = "drop",
    last_proportion: float = 1.0,
) -> Table:
    """Cut each record of FASTA files (or folders of them) into windows, and count the k-mers inside each.

    A k-mer with an ambiguous base is skipped. A record's last window, if under `last_proportion` of `window`,
    is "drop"ped, "keep"t or "merge"d into the one before.

    Returns:
        A Table of windows × k-mers. Its metadata has each window's `source` file, its `record`, its `chunk`
        number in the file, and its `start` and `end` base in the record.
    """
    k = whole_number("k", k)
    limits.require_within("k", k, LONGEST_KMER)
    window = whole_number("window", window, k)
    column_of, features = _columns(k, merge_strands)
    rows: list[tuple[str, str, int, int, int]] = []
    blocks, unused, blank = [], 0, 0
    for source, path in sources(files, SUFFIXES).items():
        number = 0
        for record, bases in _records(path):
            most = len(rows) + len(bases) // window
            limits.require_within("windows", most, limits.OBJECTS, "Make them longer")
            limits.require_within("windows × k-mers", most * len(features), limits.FILE_CELLS)
            spans = np.array(cut(len(bases), window, short_last, last_proportion), np.int64).reshape(-1, 2)
            counts = np.zeros((len(spans), len(features)), np.uint32)
            _count_kmers(np.frombuffer(bases, np.uint8), spans, k, column_of, counts)
            counted = counts.any(axis=1)
            blocks.append(counts[counted])
            for at in np.flatnonzero(counted).tolist():
                rows.append((source, record, number + at + 1, spans[at, 0] + 1, spans[at, 1]))
            number, blank = number + len(spans), blank + int((~counted).sum())
            unused += len(bases) - spans[:, 1].max(initial=0)
        if not number:
            raise InputError(f"no record of {path} fills a window of {window:,} bases; use a shorter --window")
    if not rows:
        raise InputError("there is nothing to count: every k-mer has an ambiguous base")
    notes = [f"left out {unused:,} bases in short last windows"] * bool(unused)
    notes += [f"left out {blank:,} windows of ambiguous bases"] * bool(blank)
    for note in notes:
        logging.getLogger("pvboot").info(note.capitalize())
    metadata = pd.DataFrame(rows, columns=["source", "record", "chunk", "start", "end"])
    labels = [f"{source}_{number}" for source, _, number, _, _ in rows]
    return Table(np.concatenate(blocks), labels, features, metadata=metadata, notes=notes)
