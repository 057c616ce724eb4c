"""A file as a rectangle of cells, before anything is known about headers or numbers."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.data.reading import dialect
from pvboot.data.reading.numbers import MISSING, as_number, is_number
from pvboot.data.reading.source import decode, read_bytes
from pvboot.errors import InputError, listing

BLANK, ABSENT, NUMBER, TEXT = range(4)
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
BLOCK = 1 << 17
KEY_BYTES = 8
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(KEY_BYTES + 1)] + [0], np.uint64)


@dataclass
class Grid:
    """Cell `[row, column]` holds `texts[codes[row, column]]`. Counts repeat, so each text is judged once."""

    path: PathLike
    codes: Array
    texts: list[str]
    lengths: Array
    """The number of cells that each row really has; the rest are blank."""
    lines: Array
    delimiter: str | None
    """None for a workbook."""
    notes: list[str] = field(default_factory=list)
    has_typed_decimals: bool = False
    """Whether a workbook holds fractions as numbers, which leaves no doubt about the decimal mark."""

    @cached_property
    def with_point(self) -> Array:
        """Each text's value if the decimal mark is a point; NaN where it is no number."""
        return np.array([as_number(text, ".") for text in self.texts])

    @cached_property
    def with_comma(self) -> Array:
        """Each text's value if the decimal mark is a comma; NaN where it is no number."""
        differ = [code for code, text in enumerate(self.texts) if "," in text or "." in text]
        values = self.with_point.copy()
        values[differ] = [as_number(self.texts[code], ",") for code in differ]
        return values

    @cached_property
    def kinds(self) -> Array:
        """For each text: BLANK, ABSENT (a word for a missing value), NUMBER or TEXT."""
        kinds = np.full(len(self.texts), NUMBER, np.uint8)
        others = np.flatnonzero(np.isnan(self.with_point))
        kinds[others] = [
            BLANK
            if not text
            else ABSENT
            if text in MISSING
            else NUMBER
            if not text[0].isalpha() and is_number(text)
            else TEXT
            for text in (text.strip().lower() for text in self.of(others))
        ]
        return kinds

    def text(self, row: int, column: int) -> str:
        """Returns one cell's text."""
        return self.texts[self.codes[row, column]]

    def of(self, codes: Array) -> list[str]:
        """Returns the texts that these codes stand for."""
        return [self.texts[code] for code in codes.tolist()]

    def problem(self, row: int, column: int | None, cause: str) -> InputError:
        """Returns the error to raise, which names the file, the line and the column."""
        where = "" if column is None else f", column {column + 1:,}"
        return InputError(f"{self.path}, line {self.lines[row]}{where}: {cause}")


def read_grid(
    path: PathLike, sheet: str | None = None, delimiter: str | None = None, encoding: str | None = None
) -> Grid:
    """Returns the cells of a delimited text file, or of one sheet of a workbook."""
    data = read_bytes(path)
    return (
        _from_workbook(data, path, sheet)
        if data.startswith(WORKBOOKS)
        else _from_text(decode(data, path, encoding), path, delimiter)
    )


def _from_text(text: str, path: PathLike, delimiter: str | None) -> Grid:
    delimiter = delimiter or dialect.find_delimiter(text)
    text, quoted = dialect.hide_quoted(text, delimiter)
    data = (dialect.collapse_spaces(text) if delimiter == " " else text).encode() + b"\n"
    if len(data) > limits.FILE_CELLS:
        limits.require_within(f"cells in {path}", data.count(delimiter.encode()), limits.FILE_CELLS)
    codes, lengths, raw = _split(data, ord(delimiter))
    # A name of nothing but spaces stays as it is: exports of character counts have one.
    texts = [cell.strip() or cell for cell in b"\n".join(raw).decode().split("\n")]
    lines = np.arange(1, len(lengths) + 1)
    if quoted:
        texts = [quoted[int(cell[1:])] if cell.startswith(dialect.HIDDEN) else cell for cell in texts]
        if any("\n" in cell for cell in quoted):
            before = np.cumsum(np.array([cell.count("\n") for cell in texts])[codes])
            lines[1:] += before[np.cumsum(lengths)[:-1] - 1]
    return _rectangle(path, codes, texts, lengths, lines, delimiter)


def _split(data: bytes, delimiter: int) -> tuple[Array, Array, list[bytes]]:
    """Each cell's code, each line's number of cells, and the distinct cells.

    A cell of up to eight bytes is its own hash key, so no Python object is made for it.
    """
    padded = data + bytes(KEY_BYTES)
    chars, keys = np.frombuffer(padded, np.uint8), np.ndarray(len(data), "<u8", padded, strides=(1,))
    is_end = (chars == delimiter) | (chars == 10)
    codes = np.empty(np.count_nonzero(is_end), np.int32)
    blocks, line_ends, long_cells, at, done = [], [], [], 0, 0
    while at < len(data):
        stop = data.find(b"\n", min(at + BLOCK, len(data) - 1)) + 1
        ends = np.flatnonzero(is_end[at:stop])
        starts = np.concatenate([[0], ends[:-1] + 1])
        sizes = ends - starts
        cells = keys[at:stop].copy().take(starts) & _MASKS.take(sizes, mode="clip")
        codes[done : done + len(ends)], distinct = pd.factorize(cells, size_hint=4096)
        blocks.append((codes[done : done + len(ends)], distinct))
        long = np.flatnonzero(sizes > KEY_BYTES)
        long_cells.append(np.column_stack([long + done, starts[long] + at, ends[long] + at]))
        line_ends.append(np.searchsorted(ends, np.flatnonzero(chars[at:stop] == 10)) + done + 1)
        at, done = stop, done + len(ends)

    # The empty cell comes first, so that its code is 0.
    overall, distinct = pd.factorize(np.concatenate([np.zeros(1, np.uint64), *(found for _, found in blocks)]))
    overall = overall[1:].astype(np.int32)
    for local, found in blocks:
        local[:], overall = overall.take(local), overall[len(found) :]
    places, starts, ends = np.concatenate(long_cells).T.tolist()
    known: dict[bytes, int] = {}
    codes[places] = [known.setdefault(data[s:e], len(distinct) + len(known)) for s, e in zip(starts, ends, strict=True)]
    return codes, np.diff(np.concatenate([[0], *line_ends])), [*distinct.astype("<u8").view("S8").tolist(), *known]


def look_up(by_code: Array, codes: Array) -> Array:
    """Returns `by_code[codes]` in C order, by tiles that stay in the cache even if `codes` is a transposed view."""
    out = np.empty(codes.shape, by_code.dtype)
    across = len(codes[0]) if codes.strides[0] > codes.strides[1] else min(len(codes[0]), 512)
    down = max(1, BLOCK // 4 // across)
    for column in range(0, codes.shape[1], across):
        for row in range(0, len(codes), down):
            tile = slice(row, row + down), slice(column, column + across)
            out[tile] = by_code.take(codes[tile])
    return out


def _rectangle(
    path: PathLike, codes: Array, texts: list[str], lengths: Array, lines: Array, delimiter: str | None
) -> Grid:
    """Lay the rows out side by side, without the empty lines."""
    starts = np.cumsum(lengths) - lengths
    kept = np.flatnonzero((lengths > 1) | (codes[starts] != 0))
    if not len(kept):
        raise InputError(f"{path} is empty")
    width = int(lengths.max())
    limits.require_within(f"cells in {path}", len(kept) * width, limits.FILE_CELLS)
    if kept[-1] == len(kept) - 1 and (lengths[kept] == width).all():
        rows = codes[: len(kept) * width].reshape(-1, width)
    else:
        rows = np.zeros((len(kept), width), np.int32)
        for row, start, length in zip(rows, starts[kept].tolist(), lengths[kept].tolist(), strict=True):
            row[:length] = codes[start : start + length]
    return Grid(path, rows, texts, lengths[kept], lines[kept], delimiter)


def _cell_text(cell: str | float | date | time | timedelta) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else repr(cell)
    text = str(cell).upper() if isinstance(cell, bool) else str(cell)
    return text.strip() or text


def _from_workbook(data: bytes, path: PathLike, sheet: str | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(WORKBOOKS[0]):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            limits.require_within(f"unpacked bytes in {path}", unpacked, limits.FILE_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in workbook.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}; it has {listing(workbook.sheet_names, 12)}")
        names = workbook.sheet_names if sheet is None else [sheet]
        sheets = {name: workbook.get_sheet_by_name(name) for name in names}
        # A cover sheet or notes may come first, so the table is taken to be the largest sheet.
        name = max(names, key=lambda name: sheets[name].height * sheets[name].width)
        rows = sheets[name].to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is an archive but not a workbook ({error})") from error
    known = {"": 0}
    codes = [known.setdefault(_cell_text(cell), len(known)) for row in rows for cell in row]
    lengths = np.array([len(row) for row in rows] or [1])
    grid = _rectangle(
        path, np.array(codes or [0], np.int32), list(known), lengths, np.arange(1, len(lengths) + 1), None
    )
    grid.has_typed_decimals = any(isinstance(cell, float) and cell % 1 for row in rows for cell in row)
    if sum(other.height > 0 for other in sheets.values()) > 1:
        grid.notes.append(f"read the sheet {name!r}, the largest; choose another with sheet= (--sheet)")
    return grid
