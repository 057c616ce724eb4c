"""The files that go with a table: lists of labels, clades, replacement labels and metadata."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.data.metadata import text_columns
from pvboot.data.reading.grid import Grid, read_lines
from pvboot.data.reading.numbers import BLANK, COMMA, ERROR, INFINITE, MISFIT, NUMBER, TEXT, read_cells, settle
from pvboot.data.writing import unescape
from pvboot.errors import InputError, listing, warn

VALUE_HEADINGS = ("clade", "clades", "group", "new", "new label", "replacement", "value")


def metadata_column(texts: list[str], decimal: str) -> Array | list[str | None]:
    """Returns numbers if every cell is one or is missing; else text, in which `NA` and `007` stay as they are."""
    kinds, values = read_cells(texts)
    is_numeric = (kinds >= NUMBER).any() and not np.isin(kinds, [TEXT, ERROR, INFINITE, MISFIT[decimal]]).any()
    if is_numeric and not any(re.match(r"0\d|\d{16}", text) for text in set(texts)):
        settle(kinds, values, decimal)
        return values.astype(np.int64) if (values == values.round()).all() and abs(values).max() < 2**53 else values
    return [None if kind == BLANK else text for text, kind in zip(texts, kinds, strict=True)]


def _read(path: PathLike, encoding: str | None) -> tuple[Grid, Array]:
    """The file's lines, and a rectangle of their cells without the blank rows and columns."""
    lines = read_lines(path, None, None, encoding, has_flag=False)
    lines.keep(np.array([bool("".join(lines.cells(row)).strip()) for row in range(len(lines.texts))]))
    lines.tell()
    grid = Grid(lines)
    cells = np.where(grid.kinds == BLANK, "", np.array([grid.row(row) for row in range(len(grid.texts))], object))
    return grid, cells[:, (cells != "").any(axis=0)]


def _rows(cells: Array) -> list[list[str]]:
    ends = cells.shape[1] - (cells != "")[:, ::-1].argmax(axis=1)
    return [row[:end] for row, end in zip(cells.tolist(), ends, strict=True)]


class _Labels:
    """The table's labels, recognised however their accents were composed."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.exact = set(map(str, labels))
        self._loose = {unicodedata.normalize("NFC", label).strip(): label for label in self.exact}

    def find(self, *spellings: str) -> str | None:
        for text in *spellings, unescape(spellings[0]):
            if label := text if text in self.exact else self._loose.get(unicodedata.normalize("NFC", text).strip()):
                return label
        return None

    def locate(self, cells: Array) -> tuple[dict[str, str | None], Array, int]:
        """Each text's label, the cells that hold one, and the column that holds the most."""
        found = {text: self.find(text, re.sub(r"(\.[A-Za-z]\w{1,4})?(\.gz)?$", "", text)) for text in set(cells.flat)}
        is_label = np.array([[found[text] is not None for text in row] for row in cells])
        distinct = [len(set(texts[marks])) for texts, marks in zip(cells.T, is_label.T, strict=True)]
        # Row numbers can match the labels as well as the labels do, but they have no heading.
        return found, is_label, max(range(len(distinct)), key=lambda at: (distinct[at], bool(cells[0, at])))

    def split(self, cells: list[str], delimiter: str | None) -> tuple[str | None, list[str]]:
        """The label that a row begins with, though the delimiter may have cut it up, and the other cells."""
        for count in range(min(len(cells), 12), 0, -1):
            if label := self.find((delimiter or " ").join(cells[:count]), f"{delimiter} ".join(cells[:count])):
                return label, cells[count:]
        return None, cells


def read_labels(path: PathLike, labels: Iterable[str] = (), *, encoding: str | None = None) -> list[str]:
    """Returns a file's labels: one a line, or all on one line. Those among `labels` are spelt as there."""
    (lines, table), known = _read(path, encoding), _Labels(labels)
    rows = _rows(table)
    if len(rows) == 1 and known.split(rows[0], lines.delimiter)[1] and lines.delimiter != " ":
        rows = [[cell] for cell in rows[0] if cell]
    glue = {",": ", ", ";": "; ", None: " "}.get(lines.delimiter, lines.delimiter or "")
    found = [known.split(cells, lines.delimiter)[0] or glue.join(cells) for cells in rows]
    is_heading = len(found) > 1 and re.fullmatch(r"(labels?|names?|chunks?|ids?|highlight(ed)?)", found[0], re.I)
    return found[bool(is_heading and found[0] not in known.exact) :]


def read_mapping(path: PathLike, labels: list[str], *, encoding: str | None = None) -> dict[str, str]:
    """Returns each label's value.

    The file has a label and a value on each line, below any title or header; or just one value for each object.
    """
    (lines, table), known = _read(path, encoding), _Labels(labels)
    _, is_label, key = known.locate(table)
    if is_label.any() and lines.delimiter != " ":
        above = table[: is_label[:, key].argmax()][-1:].reshape(-1)
        named = [at for at, name in enumerate(above) if name.casefold() in VALUE_HEADINGS and at != key]
        others = named[:1] or [at for at in range(table.shape[1]) if at != key]
        table = table[:, [key, *others]]
    rows = [known.split(cells, lines.delimiter) for cells in _rows(table)]
    paired = [row for row, (label, rest) in enumerate(rows) if label and rest]
    if not paired or (len(rows) == 1 and len(rows[0][1]) > 1):
        if len(values := read_labels(path, encoding=encoding)) != len(labels):
            raise InputError(
                f"{path} needs a label and a value on each line, or one value for each of the {len(labels):,} "
                f"objects. It has {len(values):,} lines, and none begins with a label such as {labels[0]!r}"
            )
        return dict(zip(labels, values, strict=True))
    mapping: dict[str, str] = {}
    for row, (label, rest) in enumerate(rows):
        is_remark = row < paired[0] or (row > paired[-1] and len(rest) == 1)
        if label is None and (is_remark or rest[0].startswith("#")):
            continue
        if label is None:
            raise lines.problem(row, 0, f"{rest[0]!r} is not a label of the table")
        if len(rest) != 1 and lines.delimiter != " ":
            raise lines.problem(row, 1, f"expected one value after {label!r}, not {len(rest)}")
        if mapping.setdefault(label, " ".join(rest)) != " ".join(rest):
            raise lines.problem(row, 1, f"{label!r} was given another value earlier")
    if len(mapping) < len(labels) and (skipped := [rest[0] for label, rest in rows if not label and len(rest) == 2]):
        warn(f"{path}: skipped {listing(skipped)}, not a label of the table")
    return mapping


def read_metadata(
    path: PathLike, labels: list[str], own: pd.DataFrame | None = None, *, encoding: str | None = None
) -> pd.DataFrame:
    """Returns a file of metadata as a DataFrame, indexed by the column that holds the most labels.

    The file has a header and one row an object, or one for each value of a text column of `own`, such as the
    source. A source may be given as its file's name.
    """
    lines, table = _read(path, encoding)
    for keys in [labels, *(column.dropna() for _, column in text_columns(own).items())]:
        found, is_label, key = _Labels(keys).locate(table)
        if is_label.any():
            break
    else:
        or_else = "".join(
            f", or its {name}, such as {str(column.iloc[0])!r}" for name, column in text_columns(own).items()
        )
        raise InputError(f"no column of {path} holds the table's labels, such as {labels[0]!r}{or_else}")
    rows, first = _rows(table), int(is_label[:, key].argmax())
    width, usual = max(len(cells) for cells in rows[first:]), np.median([len(cells) for cells in rows[first:]])
    wide = [row for row in range(first) if sum(map(bool, rows[row])) >= max(usual - 1, 1)]
    if not wide:
        raise lines.problem(first, None, "expected a header that names the columns above this line")
    header = max(wide, key=lambda row: sum(map(bool, rows[row])))
    # R leaves the corner out, so that its header is one cell short.
    shift = (
        len(rows[header]) == width - 1 and lines.lengths[header] < lines.lengths[first:][is_label[first:, key]].min()
    )
    names = ([""] * int(shift) + rows[header] + [""] * width)[: max(width, len(rows[header]))]
    has_key = table[:, key] != ""
    body = [row for row in range(header + 1, len(rows)) if is_label[row, key] or (has_key[row] and len(rows[row]) > 1)]
    has_commas = COMMA in read_cells(table[body].ravel().tolist())[0]
    decimal = "," if has_commas or (lines.delimiter == ";" and not any("." in text for text in found)) else "."
    others = [column for column in range(len(names)) if column != key]
    frame = pd.DataFrame({at: metadata_column(table[body, at].tolist(), decimal) for at in others}, range(len(body)))
    index = [found[text] or text for text in table[body, key]]
    return frame.set_axis([names[column] or f"column {column + 1}" for column in others], axis=1).set_axis(index)
