"""Counting the words, or the n-grams, of texts."""

import html
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from pvboot.base import limits
from pvboot.base.files import PathLike
from pvboot.base.options import require_choice, whole_number
from pvboot.data.counting.chunks import cut, left_out, sources
from pvboot.data.reading.source import read_text
from pvboot.data.table import Table
from pvboot.errors import InputError, warn

# Letters, marks and digits, with apostrophes inside. A Chinese character, and the Tironian "and", stand alone.
_LETTERS = r"[[\p{L}\p{M}\p{N}\u200c\u200d]--\p{Han}]++"
_WORD = regex.compile(rf"(?V1){_LETTERS}(?:'{_LETTERS})*|[\p{{Han}}⁊]")
_ENTITY = regex.compile(r"&#?\w+;")
SPACE = "_"


def split_words(text: str, fold_case: bool = True) -> list[str]:
    """Returns the words of a text, in order."""
    # Old English corpora write þ as &thorn;. A soft hyphen is no break.
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text).replace("’", "'").replace("\u00ad", "")
    words: list[str] = _WORD.findall(unicodedata.normalize("NFC", text.casefold() if fold_case else text))
    return words


def _grams(words: list[str], unit: str, n: int) -> Iterable[str]:
    if unit == "character":
        line = SPACE.join(words)
        return (line[at : at + n] for at in range(len(line) - n + 1))
    return words if n == 1 else map(" ".join, zip(*(words[at:] for at in range(n)), strict=False))


def count_text(
    files: PathLike | Iterable[PathLike],
    *,
    chunk_words: int | None = None,
    chunks: int | None = None,
    short_last: str = "merge",
    last_proportion: float = 0.5,
    unit: str = "word",
    ngram: int = 1,
    fold_case: bool = True,
    stop_words: Iterable[str] | PathLike | None = None,
) -> Table:
    """Cut texts into chunks and count their words, commonest first.

    Args:
        files: Text files, or folders of .txt files.
        chunk_words, chunks: Cut into chunks of so many words, or into so many chunks. By default a text is one.
        short_last, last_proportion: A last chunk under this share of `chunk_words` is "merge"d, "keep"t or
            "drop"ped.
        unit, ngram: Count runs of `ngram` "word"s or "character"s. They never cross chunks.
        stop_words: Words, or a file of them, that are removed before cutting.

    Returns:
        A sparse Table of chunks × words. Its metadata has each chunk's `source`, its `chunk` number, and the
        `start` and `end` word in the text.
    """
    require_choice("unit", unit, ("word", "character"))
    ngram = whole_number("ngram", ngram)
    if chunk_words is not None and chunks is not None:
        raise InputError("cut by chunk_words or by chunks, not both")
    given = stop_words or ()
    stop_text = read_text(given) if isinstance(given, str | os.PathLike) else " ".join(given)
    stopped = set(split_words(stop_text))
    vocabulary: dict[str, int] = {}
    rows: dict[str, tuple[str, int, int, int]] = {}
    columns, counts, empty = [], [], []
    for source, path in sources(files, (".txt",)).items():
        words = split_words(read_text(path), fold_case)
        places: Sequence[int] = range(len(words))
        if stopped:
            places = [at for at, word in enumerate(words) if word.casefold() not in stopped]
            words = [words[at] for at in places]
        spans = [(0, len(words))]
        if chunk_words is not None:
            spans = cut(len(words), whole_number("chunk_words", chunk_words), short_last, last_proportion)
        elif chunks is not None:
            parts = min(whole_number("chunks", chunks), max(len(words), 1))
            spans = list(pairwise(len(words) * part // parts for part in range(parts + 1)))
        limits.require_within("chunks", len(rows) + len(spans), limits.OBJECTS, "Make them longer")
        empty += [] if spans else [source]
        for number, (start, end) in enumerate(spans, 1):
            label = source if chunk_words is None and chunks is None else f"{source}_{number}"
            if not (tally := Counter(_grams(words[start:end], unit, ngram))):
                empty.append(label)
                continue
            columns.append(np.array([vocabulary.setdefault(gram, len(vocabulary)) for gram in tally]))
            counts.append(np.fromiter(tally.values(), float))
            rows[label] = source, number, places[start] + 1, places[end - 1] + 1
    if not rows:
        raise InputError("there is nothing to count: the texts hold no words, or none fills a chunk")
    for note in (notes := left_out("as too short to count", empty)):
        warn(note)
    starts = np.cumsum([0, *map(len, columns)])
    matrix = sparse.csr_array((np.concatenate(counts), np.concatenate(columns), starts))
    order, features = np.argsort(-matrix.sum(axis=0), kind="stable"), list(vocabulary)
    metadata = pd.DataFrame(rows.values(), columns=["source", "chunk", "start", "end"])
    return Table(matrix[:, order], rows, [features[at] for at in order], metadata=metadata, notes=notes)
