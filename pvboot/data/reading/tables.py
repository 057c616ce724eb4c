"""`read_table`: tells counts from metadata and margins, and reads the numbers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pvboot.base import limits
from pvboot.base.arrays import Array
from pvboot.base.files import PathLike
from pvboot.base.options import require_choice
from pvboot.data.metadata import METADATA_PREFIX
from pvboot.data.reading.grid import Grid, as_slice, read_lines
from pvboot.data.reading.layout import Layout, find_layout
from pvboot.data.reading.margins import find_margins
from pvboot.data.reading.numbers import (
    COMMA,
    ERROR,
    INFINITE,
    MISFIT,
    NUMBER,
    POINT,
    TEXT,
    UNCLEAR_COMMA,
    UNCLEAR_POINT,
    settle,
)
from pvboot.data.reading.side_files import metadata_column
from pvboot.data.table import Table
from pvboot.data.writing import ESCAPED_CORNER, unescape
from pvboot.errors import InputError, listing, warn

SPARSE_FROM_CELLS = 1 << 24
_FAULTS = {
    ERROR: "is a formula that failed in the spreadsheet. Mend it, or write NA for a missing value",
    INFINITE: "is not finite. Write NA for a missing value",
}


@dataclass(frozen=True)
class _Block:
    """Cells of the grid with their names. `flipped` means that its rows are the file's columns."""

    grid: Grid
    row_names: list[str]
    column_names: list[str]
    rows: Array
    columns: Array
    flipped: bool = False

    @cached_property
    def kinds(self) -> Array:
        return self.part_of(self.grid.kinds)

    def part_of(self, whole: Array) -> Array:
        return (whole.T if self.flipped else whole)[as_slice(self.rows)][:, as_slice(self.columns)]

    def flip(self) -> Self:
        return type(self)(self.grid, self.column_names, self.row_names, self.columns, self.rows, not self.flipped)

    def only(self, kept: Array) -> Self:
        """With only some of the columns."""
        return replace(self, column_names=list(compress(self.column_names, kept.tolist())), columns=self.columns[kept])

    def texts(self, column: int) -> list[str]:
        if self.flipped:
            return np.array(self.grid.row(self.columns[column]), object)[self.rows].tolist()
        return self.grid.column(self.rows, self.columns[column])

    def problem(self, marked: Array, cause: str) -> InputError:
        """The error for the first of the marked cells."""
        row, column = np.unravel_index(marked.argmax(), marked.shape)
        place = (self.columns[column], self.rows[row]) if self.flipped else (self.rows[row], self.columns[column])
        cell = f"{self.grid.text(*place)!r} ({self.row_names[row]}, {self.column_names[column]})"
        return self.grid.problem(*place, f"{cell} {cause}")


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
    """Returns the table in a delimited text file or a workbook, with the file's other columns as its metadata.

    The options are those of `pvboot.read_table`. `rename_header` is applied to the header's names first of all.
    """
    require_choice("objects", objects, ("rows", "columns"))
    require_choice("decimal", decimal or ".", (".", ","))
    grid = Grid(read_lines(path, sheet, delimiter, encoding))
    layout = find_layout(grid, names, header)
    n_objects = len(layout.rows if objects == "rows" else layout.columns)
    other_way = "columns" if objects == "rows" else "rows"
    limits.require_within(f"objects in {path}", n_objects, limits.OBJECTS, f"Are they its {other_way} (--objects)?")
    if objects == "columns" and layout.headings[-1].startswith(METADATA_PREFIX):
        warn(f"{path} has metadata for its rows, so they seem to be the objects; if so, leave out --objects columns")
    if layout.name_column is None:
        row_names = [f"row {number + 1}" for number in range(len(layout.rows))]
    else:
        row_names = grid.column(layout.rows, layout.name_column)
    block = _Block(grid, row_names, list(layout.headings), layout.rows, layout.columns)
    asked = _asked_for(block, metadata_columns, objects)
    _require_names(block, layout, objects)
    block = replace(block, column_names=rename_header(block.column_names))

    if objects == "columns":
        is_object = _numeric_columns(block, asked[0], strict=False)
        if not is_object.all():
            grid.notes.append(f"set aside the column {listing(block.only(~is_object).column_names)}, not an object")
        block = block.only(is_object)
        _require_whole_rows(block)
        block = block.flip()
    is_feature = _numeric_columns(block, asked[objects == "columns"], strict=True)
    described, block = block.only(~is_feature), block.only(is_feature)
    if objects == "rows":
        _require_whole_rows(block)
    values, decimal = _checked_values(block, decimal)

    labels, features = block.row_names, block.column_names
    margin_rows, margin_columns, suspects = find_margins(values, labels, features)
    grid.warnings += [
        f"kept {name!r} as data, as it is not the sum of the rest; remove it if it is none" for name in suspects
    ]
    if margin_rows or margin_columns:
        found = dict.fromkeys([labels[row] for row in margin_rows] + [features[column] for column in margin_columns])
        grid.warnings.append(f"set aside {listing(found)}, which hold the totals and averages of the rest")
        values = np.delete(np.delete(values, margin_rows, 0), margin_columns, 1)
        labels, features = _without(labels, margin_rows), _without(features, margin_columns)
    _require_distinct(block, labels, layout)
    if labels == features or layout.name_column is None or header is False:
        _refuse_distances(values, path)
    about = {
        name.removeprefix(METADATA_PREFIX): _without(described.texts(column), margin_rows)
        for column, name in enumerate(_distinct(described.column_names))
    }
    if layout.corner == ESCAPED_CORNER:
        labels, features = list(map(unescape, labels)), list(map(unescape, features))
        about = {unescape(name): list(map(unescape, texts)) for name, texts in about.items()}
    metadata = None
    if about:
        metadata = pd.DataFrame({name: metadata_column(texts, decimal) for name, texts in about.items()})
        grid.notes.append(f"metadata: {listing(metadata, 12)}")

    grid.tell()
    if values.size > SPARSE_FROM_CELLS and np.count_nonzero(values) < values.size / 10:
        values = sparse.csr_array(values)
    return Table(values, labels, features, metadata=metadata, notes=grid.notes + grid.warnings)


def _refuse_distances(values: Array, path: PathLike) -> None:
    """Half of such a matrix may be left empty, or at 0."""
    if len(values) != values.shape[1] or len(values) < 3 or np.nan_to_num(values.diagonal()).any():
        return
    below, above = (np.tril(np.nan_to_num(half)) for half in (values, values.T))
    is_mirrored = np.allclose(below, above, rtol=1e-4, atol=0) or not below.any() or not above.any()
    if is_mirrored and (below + above).min() >= 0 and (below + above).any():
        raise InputError(
            f"{path} is a distance matrix. Distances cannot be resampled, so give the table that they came from. "
            "If these are not distances, give the columns other names than the rows"
        )


def _without(names: list[str], places: list[int]) -> list[str]:
    return [name for place, name in enumerate(names) if place not in places] if places else names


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
    for marked, names in [(columns, block.column_names), (rows, block.row_names)][: 1 + (objects == "columns")]:
        if wanted or METADATA_PREFIX in "".join(names):
            marked |= [name in wanted or name.startswith(METADATA_PREFIX) for name in names]
    if wanted and (unknown := wanted.difference(block.column_names, block.row_names if objects == "columns" else ())):
        raise InputError(f"{block.grid.path} has no column {listing(sorted(unknown))} to take as metadata")
    return columns, rows


def _require_names(block: _Block, layout: Layout, objects: str) -> None:
    grid = block.grid
    if "" in block.row_names and objects == "rows":
        raise grid.problem(block.rows[block.row_names.index("")], layout.name_column, "this row has no name")
    unnamed = np.flatnonzero(np.array(block.column_names, object) == "")
    if len(lost := unnamed[(block.kinds[:, unnamed] >= NUMBER).any(axis=0)]):
        raise grid.problem(layout.header, block.columns[lost[0]], "this column holds numbers but has no name")


def _require_distinct(block: _Block, labels: list[str], layout: Layout) -> None:
    if len(set(labels)) < len(labels):
        index = pd.Index(labels)
        repeated = index[index.duplicated()].unique()
        first, second = block.rows[[at for at, name in enumerate(block.row_names) if name == repeated[0]][:2]]
        earlier = f"in column {first + 1}" if block.flipped else f"on line {block.grid.numbers[first]}"
        cause = f"duplicate labels: {listing(repeated)}; the first is also {earlier}. Give each object its own label"
        row, column = (layout.header, second) if block.flipped else (second, layout.name_column)
        raise block.grid.problem(row, column, cause)


def _require_whole_rows(block: _Block) -> None:
    lengths = block.grid.lengths[block.rows]
    if len(short := np.flatnonzero(lengths <= block.columns[-1])):
        row, length = block.rows[short[0]], lengths[short[0]]
        cause = f"the line ends after {length:,} cells, but the table's numbers reach column {block.columns[-1] + 1:,}"
        raise block.grid.problem(row, length, cause)


def _within(marked: Array) -> Array:
    """The places from the first that is marked to the last."""
    return np.logical_or.accumulate(marked) & np.logical_or.accumulate(marked[::-1])[::-1]


def _numeric_columns(block: _Block, asked: Array, *, strict: bool) -> Array:
    """Which columns are data: the longest run of numeric ones, with those that were `asked` for left out."""
    n_text, n_numbers = np.zeros((2, block.kinds.shape[1]), np.int32)
    is_text = block.kinds == TEXT
    if is_text.any():
        n_text, n_numbers = (cells.sum(axis=0, dtype=np.int32) for cells in (is_text, block.kinds >= NUMBER))
    wordy = (n_text > n_numbers) & ((n_text > 1) | (len(block.kinds) == 1))
    if strict and (mistyped := (n_text > 0) & ~wordy & ~asked).any():
        raise block.problem(
            is_text & mistyped,
            "is not a number. Correct it or, if the column is not data, name it with --metadata-columns",
        )
    if (mixed := wordy & (n_numbers > 0) & ~asked).any():
        block.grid.warnings.append(
            f"did not take {listing(block.only(mixed).column_names)} as data: most cells are not numbers"
        )
    numeric = ~wordy & ~asked
    # An empty column at the edge is a heading for notes that nobody wrote.
    numeric &= _within(numeric & block.kinds.any(axis=0))
    if not numeric.any():
        raise block.problem(is_text, "is not a number, and no column holds numbers alone")
    run = np.cumsum(wordy & ~asked)
    main = numeric & (run == np.bincount(run[numeric]).argmax())
    if (strays := numeric & ~main).any():
        names = listing(block.only(strays).column_names)
        if strays.sum() >= main.sum() or strays.sum() > (wordy | asked).sum() + 3:
            raise block.problem(
                is_text & wordy & ~asked & _within(numeric),
                "is text between columns of numbers, so it is unclear which are data. Name every column that "
                "is not with --metadata-columns",
            )
        block.grid.warnings.append(
            f"took {names} as metadata: they hold numbers but lie among text columns (see --metadata-columns)"
        )
    elif (between := wordy & _within(main)).any():
        beyond = block.column_names[(main & (np.cumsum(between) > 0)).argmax()]
        block.grid.warnings.append(
            f"{beyond!r} and the numbers after it count as data, although they follow a text column"
        )
    return main


def _checked_values(block: _Block, decimal: str | None) -> tuple[Array, str]:
    """The numbers, and the decimal mark that was given or that the cells show."""
    kinds, values = block.kinds, block.part_of(block.grid.values)
    counts = {kind: int(np.count_nonzero(kinds == kind)) for kind in range(kinds.min(), kinds.max() + 1)}
    for kind, cause in _FAULTS.items():
        if counts.get(kind):
            raise block.problem(kinds == kind, cause)
    decimal = decimal or _decimal_mark(block, values, {kind: n for kind, n in counts.items() if n and kind >= NUMBER})
    if counts.get(MISFIT[decimal]):
        # Cells that were parsed in bulk share one kind, so a fraction is the best one to show.
        cause = f"is not a number where the decimal mark is {decimal!r}; see --decimal"
        raise block.problem((kinds == MISFIT[decimal]) * (1 + (values % 1 > 0)), cause)
    settle(kinds, values, decimal)
    return values, decimal


def _decimal_mark(block: _Block, values: Array, counts: dict[int, int]) -> str:
    if POINT in counts or COMMA in counts:
        return "." if counts.get(POINT, 0) >= counts.get(COMMA, 0) else ","
    if set(counts) <= {NUMBER} or block.grid.delimiter == "," or block.grid.has_typed_decimals:
        return "."
    mark, unclear = "," if UNCLEAR_COMMA in counts else ".", block.kinds >= UNCLEAR_POINT
    is_signed = mark == "." and values[unclear].min() < 0  # -1.234 is seldom thousands
    if is_signed or len(counts) == 1 or (mark, block.grid.delimiter) == (",", ";"):
        return mark
    cause = f"could be a decimal or a number of thousands. Say which with decimal= (--decimal '{mark}' for a decimal)"
    raise block.problem(unclear, cause)
