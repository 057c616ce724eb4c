"""`read_table`: tells counts from metadata and margins, and reads the numbers."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.base.options import require_choice
from pvboot.data.metadata import METADATA_PREFIX
from pvboot.data.reading.grid import BLANK, NUMBER, TEXT, Grid, look_up, read_grid
from pvboot.data.reading.layout import find_layout
from pvboot.data.reading.margins import find_margins
from pvboot.data.reading.side_files import metadata_column
from pvboot.data.table import Table
from pvboot.errors import InputError, listing, warn

_GROUPED = re.compile(r"\s*[1-9]\d{0,2}(\.\d{3})+\s*")
SPARSE_FROM_CELLS = 1 << 24
OBJECTS_IN_COLUMNS = ("#otu id", "terms", "term", "words", "word")
FEATURE_COUNTS = ["Chr", "Start", "End", "Strand", "Length"]  # what featureCounts puts before the samples


@dataclass(frozen=True)
class _Block:
    """Cells of the grid with their names. `flipped` means that its rows are the file's columns."""

    grid: Grid
    codes: Array
    kinds: Array
    row_names: list[str]
    column_names: list[str]
    rows: Array
    columns: Array
    flipped: bool = False

    def flip(self) -> Self:
        names, places = (self.column_names, self.row_names), (self.columns, self.rows)
        return type(self)(self.grid, self.codes.T, self.kinds.T, *names, *places, not self.flipped)

    def only(self, kept: Array) -> Self:
        """With only some of the columns."""
        if kept.all():
            return self
        names = [name for name, keep in zip(self.column_names, kept, strict=True) if keep]
        return replace(
            self, codes=self.codes[:, kept], kinds=self.kinds[:, kept], column_names=names, columns=self.columns[kept]
        )

    def problem(self, row: int, column: int, cause: str) -> InputError:
        place = (self.columns[column], self.rows[row]) if self.flipped else (self.rows[row], self.columns[column])
        cell = f"{self.grid.texts[self.codes[row, column]]!r} ({self.row_names[row]}, {self.column_names[column]})"
        return self.grid.problem(*place, f"{cell} {cause}")

    def first(self, marked: Array) -> tuple[int, int]:
        row = int(marked.any(axis=1).argmax())
        return row, int(marked[row].argmax())


def read_table(
    path: PathLike,
    objects: str = "rows",
    *,
    metadata_columns: Sequence[str] | str | int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    names: str | int | bool | None = None,
    header: bool | None = None,
    rename_header: Callable[[list[str]], list[str]] = list,
) -> Table:
    """Read a delimited text file or a workbook, gzipped or not. `table.notes` says what was set aside.

    Args:
        objects: Whether the objects to cluster are the file's "rows" or its "columns".
        metadata_columns: Columns that are not features although they hold numbers: their names, a number of
            last columns, or "last 8". Text columns are found without it.
        decimal: "." or ",", for a file in which it cannot be told.
        sheet: A workbook's sheet; by default its largest.
        delimiter: The character between cells, for a file in which it cannot be told.
        encoding: The text's encoding, such as "windows-1251".
        names: The column that holds the rows' names, by its heading or its number from 1; False if none does.
        header: Whether the table's first line holds the columns' names.
        rename_header: Applied to the header's names before anything else.

    Returns:
        The Table, with the objects in its rows and the file's other columns as its metadata.
    """
    require_choice("objects", objects, ("rows", "columns"))
    require_choice("decimal", decimal or ".", (".", ","))
    grid = read_grid(path, sheet, delimiter, encoding)
    kinds = look_up(grid.kinds, grid.codes)
    layout = find_layout(grid, kinds)
    n_objects = len(layout.rows if objects == "rows" else layout.columns)
    other_way = "columns" if objects == "rows" else "rows"
    limits.require_within(f"objects in {path}", n_objects, limits.OBJECTS, f"Are they its {other_way} (--objects)?")
    if objects == "rows" and layout.corner.lower() in OBJECTS_IN_COLUMNS:
        warn(f"{path} looks like an export whose objects are its columns; if so, use --objects columns")
    if objects == "columns" and layout.headings[-1].startswith(METADATA_PREFIX):
        warn(f"{path} has metadata for its rows, so they seem to be the objects; if so, leave out --objects columns")
    row_names = grid.of(grid.codes[layout.rows, layout.name_column])
    cells = (_part(array, layout.rows, layout.columns) for array in (grid.codes, kinds))
    block = _Block(grid, next(cells), next(cells), row_names, list(layout.headings), layout.rows, layout.columns)
    asked = _asked_for(block, metadata_columns, objects)
    _require_names(block, layout.header, layout.name_column, objects)
    block = replace(block, column_names=rename_header(block.column_names))
    dropped: list[str] = []

    if objects == "columns":
        is_object = _numeric_columns(block, asked[0], dropped, strict=False)
        if not is_object.all():
            grid.notes.append(f"set aside the column {listing(block.only(~is_object).column_names)}, not an object")
        block = block.only(is_object)
        _require_whole_rows(block)
        block = block.flip()
    is_feature = _numeric_columns(block, asked[objects == "columns"], dropped, strict=True)
    described, block = block.only(~is_feature), block.only(is_feature)
    if objects == "rows":
        _require_whole_rows(block)
    values, decimal = _numbers(block, decimal)

    labels, features = block.row_names, block.column_names
    margin_rows, margin_columns, suspects = find_margins(values, labels, features)
    dropped += [
        f"kept {name!r} as data, as it is not the sum of the rest; remove it if it is none" for name in suspects
    ]
    if margin_rows or margin_columns:
        found = dict.fromkeys([labels[row] for row in margin_rows] + [features[column] for column in margin_columns])
        dropped.append(f"set aside {listing(found)}, which hold the totals and averages of the rest")
        values = np.delete(np.delete(values, margin_rows, 0), margin_columns, 1)
        labels, features = _without(labels, margin_rows), _without(features, margin_columns)
    _require_distinct(block, labels, layout.header, layout.name_column)
    about = zip(_distinct(described.column_names), np.delete(described.codes, margin_rows, 0).T, strict=True)
    metadata = pd.DataFrame(
        {name.removeprefix(METADATA_PREFIX): metadata_column(grid, codes, decimal) for name, codes in about},
        index=range(len(labels)),
    )
    if metadata.shape[1]:
        grid.notes.append(f"metadata: {listing(metadata, 12)}")

    for note in grid.notes:
        logging.getLogger("pvboot").info("%s: %s", path, note)
    for note in dropped:
        warn(f"{path}: {note}")
    if values.size > SPARSE_FROM_CELLS and np.count_nonzero(values) < values.size / 10:
        values = sparse.csr_array(values)
    return Table(values, labels, features, metadata=metadata, notes=grid.notes + dropped)


def _part(array: Array, rows: Array, columns: Array) -> Array:
    """A view where the rows and columns are unbroken runs, as they nearly always are."""

    def run(places: Array) -> slice | Array:
        return slice(places[0], places[-1] + 1) if places[-1] - places[0] == len(places) - 1 else places

    return array[run(rows)][:, run(columns)]


def _without(names: list[str], places: list[int]) -> list[str]:
    return [name for place, name in enumerate(names) if place not in places]


def _distinct(names: list[str]) -> list[str]:
    return [
        name if name.strip() and name not in names[:at] else f"{name} {at + 1}".strip() for at, name in enumerate(names)
    ]


def _asked_for(block: _Block, given: Iterable[str] | int | None, objects: str) -> tuple[Array, Array]:
    """The file's columns, and its rows, that were named as metadata."""
    columns, rows = np.zeros(len(block.column_names), bool), np.zeros(len(block.row_names), bool)
    if isinstance(given, str) and given not in block.column_names:
        last = re.fullmatch(r"(?:the\s+)?(?:last[\s:=-]*|-)?(\d+)", given.strip(), re.I)
        given = int(last[1]) if last else [name.strip() for name in given.split(",")]
    if isinstance(given, int | np.integer):
        in_rows = objects == "columns" and (block.kinds[-max(given, 1) :, 0] == TEXT).any()
        marked = rows if in_rows else columns
        if not 0 <= given < len(marked):
            raise InputError(f"{block.grid.path} has {len(marked)} columns, so the last {given} cannot be metadata")
        marked[len(marked) - given :] = True
        given = []
    if not (given is None or isinstance(given, Iterable)):
        raise InputError(f"metadata_columns must be names or a number of last columns, not {given!r}")
    wanted = {given} if isinstance(given, str) else set(map(str, () if given is None else given))
    if block.column_names[: len(FEATURE_COUNTS)] == FEATURE_COUNTS:
        wanted |= set(FEATURE_COUNTS)
    for marked, names in [(columns, block.column_names), (rows, block.row_names)][: 1 + (objects == "columns")]:
        if wanted or METADATA_PREFIX in "".join(names):
            marked |= [name in wanted or name.startswith(METADATA_PREFIX) for name in names]
    if wanted and (unknown := wanted.difference(block.column_names, block.row_names if objects == "columns" else ())):
        raise InputError(f"{block.grid.path} has no column {listing(sorted(unknown))} to take as metadata")
    return columns, rows


def _require_names(block: _Block, header: int, name_column: int, objects: str) -> None:
    grid = block.grid
    if "" in block.row_names and objects == "rows":
        raise grid.problem(block.rows[block.row_names.index("")], name_column, "this row has no name")
    for column in [at for at, name in enumerate(block.column_names) if not name] if "" in block.column_names else ():
        if (block.kinds[:, column] == NUMBER).any():
            raise grid.problem(header, block.columns[column], "this column holds numbers but has no name")


def _require_distinct(block: _Block, labels: list[str], header: int, name_column: int) -> None:
    if len(set(labels)) < len(labels):
        index = pd.Index(labels)
        repeated = index[index.duplicated()].unique()
        first, second = block.rows[[at for at, name in enumerate(block.row_names) if name == repeated[0]][:2]]
        earlier = f"in column {first + 1}" if block.flipped else f"on line {block.grid.lines[first]}"
        cause = f"duplicate labels: {listing(repeated)}; the first is also {earlier}. Give each object its own label"
        row, column = (header, second) if block.flipped else (second, name_column)
        raise block.grid.problem(row, column, cause)


def _require_whole_rows(block: _Block) -> None:
    lengths = block.grid.lengths[block.rows]
    if len(short := np.flatnonzero(lengths <= block.columns[-1])):
        row, length = block.rows[short[0]], lengths[short[0]]
        cause = f"the line ends after {length:,} cells, but the table's numbers reach column {block.columns[-1] + 1:,}"
        raise block.grid.problem(row, length, cause)


def _numeric_columns(block: _Block, asked: Array, dropped: list[str], *, strict: bool) -> Array:
    """Which columns are data: the longest run of numeric ones, with those that were `asked` for left out."""
    n_text, n_numbers = (np.count_nonzero(block.kinds == kind, axis=0) for kind in (TEXT, NUMBER))
    wordy = (n_text > n_numbers) & ((n_text > 1) | (len(block.kinds) == 1))
    if strict and (mistyped := (n_text > 0) & ~wordy & ~asked).any():
        raise block.problem(
            *block.first((block.kinds == TEXT) & mistyped),
            "is not a number. Correct it or, if the column is not data, name it with --metadata-columns",
        )
    if (mixed := wordy & (n_numbers > 0) & ~asked).any():
        dropped.append(f"did not take {listing(block.only(mixed).column_names)} as data: most cells are not numbers")
    numeric = ~wordy & ~asked
    # An empty column at the edge is a heading for notes that nobody wrote.
    for order in slice(None), slice(None, None, -1):
        for column in range(len(numeric))[order]:
            if numeric[column] and (block.kinds[:, column] != BLANK).any():
                break
            numeric[column] = False
    if not numeric.any():
        raise block.problem(0, 0, "is not a number, and no column holds numbers alone")
    run = np.cumsum(wordy & ~asked)
    main = numeric & (run == np.bincount(run[numeric]).argmax())
    inside = np.flatnonzero(main)
    if (strays := numeric & ~main).any():
        names = listing(block.only(strays).column_names)
        if strays.sum() >= main.sum() or strays.sum() > (wordy | asked).sum() + 3:
            column = next(
                at for at in np.flatnonzero(wordy & ~asked).tolist() if numeric[:at].any() and numeric[at:].any()
            )
            raise block.problem(
                int((block.kinds[:, column] == TEXT).argmax()), column,
                "is text between columns of numbers, so it is unclear which are data. Name every column that "
                "is not with --metadata-columns",
            )  # fmt: skip
        dropped.append(
            f"took {names} as metadata: they hold numbers but lie among text columns (see --metadata-columns)"
        )
    elif (between := wordy[inside[0] : inside[-1]]).any():
        beyond = block.column_names[inside[inside > inside[0] + between.argmax()][0]]
        dropped.append(f"{beyond!r} and the numbers after it count as data, although they follow a text column")
    return main


def _numbers(block: _Block, decimal: str | None) -> tuple[Array, str]:
    """The values, under the decimal mark that the cells show."""
    grid = block.grid
    present = grid.kinds == NUMBER
    texts = grid.of(np.flatnonzero(present))
    # With no comma anywhere, only 1.234 among whole numbers could mean something else.
    if decimal != "," and "," not in "".join(texts) and np.isfinite(grid.with_point[present]).all():
        dotted = [text for text in texts if "." in text]
        if decimal or not dotted or not all(map(_GROUPED.fullmatch, dotted)):
            return look_up(grid.with_point, block.codes), "."
    present &= np.bincount(block.codes.reshape(-1, order="A"), minlength=len(present)) > 0
    decimal = decimal or _decimal_mark(block, present)
    values = grid.with_point if decimal == "." else grid.with_comma
    if (misfit := present & np.isnan(values)).any():
        cause = f"is not a number where the decimal mark is {decimal!r}, as it is in the other cells"
        raise block.problem(*block.first(misfit[block.codes]), cause)
    if (infinite := present & np.isinf(values)).any():
        raise block.problem(*block.first(infinite[block.codes]), "is not finite. Write NA for a missing value")
    return look_up(values, block.codes), decimal


def _decimal_mark(block: _Block, present: Array) -> str:
    grid = block.grid
    by_point, by_comma = (
        np.count_nonzero(present & ~np.isnan(values)) for values in (grid.with_point, grid.with_comma)
    )
    if by_point != by_comma:
        return "." if by_point > by_comma else ","
    unclear = present & (abs(grid.with_point) < np.inf) & (abs(grid.with_comma) < np.inf)
    unclear &= grid.with_point != grid.with_comma
    if not unclear.any() or grid.delimiter == "," or grid.has_typed_decimals:
        return "."
    mark = "," if "," in grid.texts[unclear.argmax()] else "."
    if (unclear == present).all() or (mark, grid.delimiter) == (",", ";"):
        return mark
    cause = f"could be a decimal or a number of thousands. Say which with decimal= (--decimal '{mark}' for a decimal)"
    raise block.problem(*block.first(unclear[block.codes]), cause)
