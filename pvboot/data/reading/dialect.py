"""Which character separates the cells, and whether `"` quotes a cell or is a word."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, islice, takewhile
from typing import Self

import numpy as np
import regex

from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.data.reading.numbers import is_number
from pvboot.errors import InputError, warn

DELIMITERS = "\t;,|"
SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
HIDDEN = "\ud800"  # half of a surrogate pair, which no decoded text holds
SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 4000


@dataclass
class Lines:
    """A file's lines. A cell that would not survive splitting is HIDDEN and its place in `hidden`."""

    path: PathLike
    texts: list[str]
    numbers: Array
    """Where each line is in the file, from 1."""
    delimiter: str | None
    """None for a workbook."""
    hidden: list[str]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_typed_decimals: bool = False
    """Whether a workbook holds fractions as numbers, which leaves no doubt about the decimal mark."""

    @classmethod
    def of_sheet(cls, path: PathLike, rows: list[list[str]]) -> Self:
        """Returns a sheet's rows as tab-separated lines."""
        hidden: list[str] = []
        texts = ["\t".join(_hide(row, "\t", hidden)) for row in rows]
        return cls(path, texts, np.arange(1, len(rows) + 1), None, hidden)

    @property
    def separator(self) -> str:
        """What stands between the cells of `texts`."""
        return self.delimiter or "\t"

    def restored(self, cells: list[str]) -> list[str]:
        """Returns the cells as they were meant. A name of nothing but spaces stays: character counts have one."""
        cells = [cell.strip() or cell for cell in cells]
        return [self.hidden[int(cell[1:])] if cell[:1] == HIDDEN else cell for cell in cells] if self.hidden else cells

    def cells(self, row: int) -> list[str]:
        """Returns the cells of a line."""
        return self.restored(self.texts[row].split(self.separator))

    def keep(self, kept: Array) -> None:
        """Remove the other lines."""
        self.texts, self.numbers = list(compress(self.texts, kept.tolist())), self.numbers[kept]
        if not self.texts:
            raise InputError(f"{self.path} is empty")

    def tell(self) -> None:
        """Give the user the notes and the warnings."""
        for note in self.notes:
            logging.getLogger("pvboot").info("%s: %s", self.path, note)
        for note in self.warnings:
            warn(f"{self.path}: {note}")

    def problem(self, row: int, column: int | None, cause: str) -> InputError:
        """Returns the error to raise, which names the file, the line and the column."""
        where = "" if column is None else f", column {column + 1:,}"
        return InputError(f"{self.path}, line {self.numbers[row]}{where}: {cause}")


def split_lines(path: PathLike, text: str, delimiter: str | None) -> Lines:
    """Returns the text's lines. A quoted cell may hold line breaks."""
    delimiter = find_delimiter(text) if delimiter is None else SPELT_OUT.get(delimiter, delimiter)
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"\r\n.+-':
        raise InputError(f"the delimiter must be one character such as ';', or 'tab' or 'space', not {delimiter!r}")
    text, hidden = _unquote(text, delimiter)
    if delimiter == " " and ("  " in text or "\n " in text or text.startswith(" ")):
        text = re.sub(r"(?m)^ +|(?<= ) +", "", text)
    texts = text.split("\n")
    lines = Lines(path, texts, np.arange(1, len(texts) + 1), delimiter, hidden)
    if any("\n" in cell for cell in hidden):
        breaks = ["".join(lines.cells(row)).count("\n") if HIDDEN in line else 0 for row, line in enumerate(texts[:-1])]
        lines.numbers[1:] += np.cumsum(breaks, dtype=int)
    return lines


def find_delimiter(text: str) -> str:
    """Returns the first delimiter that sets numbers apart in most lines; failing that, that most lines hold."""
    lines = (match[0][:SAMPLE_CHARACTERS] for match in re.finditer(r"(?m)^[^\n]*?[^\s;,|][^\n]*", text))
    sample = [
        re.sub(r'"(?:[^"\t]|"")*"', lambda match: "0" if is_number(match[0][1:-1]) else "x", line)
        for line in islice(lines, SAMPLE_LINES)
    ]

    def with_numbers(delimiter: str) -> int:
        return sum(any(map(is_number, line.split(delimiter)[1:])) for line in sample)

    def holding(delimiter: str) -> int:
        return sum(delimiter in line for line in sample)

    def last_numbers(delimiter: str) -> int:
        ends = (line.rstrip().rsplit(delimiter, 8)[:0:-1] for line in sample)
        return sum(len(list(takewhile(lambda cell: cell == "NA" or is_number(cell), cells))) for cells in ends)

    for count in with_numbers, holding:
        scores = [count(delimiter) for delimiter in DELIMITERS]
        if 3 * max(scores) >= len(sample):
            best = next(mark for mark, score in zip(DELIMITERS, scores, strict=True) if 2 * score > max(scores) - 1)
            # Between spaces, a comma may be a decimal mark, and a bar part of a name.
            return " " if best != "\t" and last_numbers(" ") > max(last_numbers(best), len(sample)) else best
    return " " if 2 * holding(" ") >= len(sample) else "\t"


def _hide(cells: Iterable[str], delimiter: str, hidden: list[str]) -> list[str]:
    shown = list(cells)
    for at, cell in enumerate(shown):
        if delimiter in cell or "\n" in cell or cell != cell.strip() or (not cell and delimiter == " "):
            shown[at] = f"{HIDDEN}{len(hidden)}"
            hidden.append(cell)
    return shown


def _unquote(text: str, delimiter: str) -> tuple[str, list[str]]:
    """The text without the quotes round its cells, and the cells that had to be hidden.

    Quotes count only if the whole file uses them properly: doubled inside a cell as spreadsheets write them, or
    after a backslash as R does. Otherwise they are characters of words, which no library's parser allows for.
    """
    edge, padding = rf"[{regex.escape(delimiter)}\n]", "" if delimiter == " " else " *"
    styles = {'""': '[^"]*+(?:""[^"]*+)*+', '\\"': r'(?:[^"\\]++|\\"(?![\s,;])|\\)*+'} if '"' in text else {}
    for escaped, inner in styles.items():
        parts = regex.split(rf'"(?<=(?:^|{edge}){padding}")(?:({inner})"(?={padding}(?:{edge}|\Z)))?', text)
        if None not in parts:
            hidden: list[str] = []
            parts[1::2] = _hide((cell.replace(escaped, '"') for cell in parts[1::2]), delimiter, hidden)
            return (text, []) if _swallows_cells(text, delimiter, hidden) else ("".join(parts), hidden)
    return text, []


def _swallows_cells(text: str, delimiter: str, quoted: list[str]) -> bool:
    """Whether two words with a `"` only look like one quoted cell: without quoting, the lines they join are whole."""
    suspects = [cell for cell in quoted if delimiter in cell and (delimiter == "\t" or "\n" in cell)]
    if not suspects:
        return False
    widths = [
        (line.rstrip(f"{delimiter} ").count(delimiter), '"' in line) for line in text.split("\n") if delimiter in line
    ]
    plain = [width for width, has_quote in widths if not has_quote] or [widths[-1][0]]
    usual = max(set(plain), key=plain.count)
    return all(width == usual for width, has_quote in widths if has_quote) and not any(
        cell.count("\n") > cell.count(delimiter) for cell in suspects
    )
