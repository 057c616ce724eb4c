"""Finds the header and the rows of data among titles, comments and trailer lines."""

import re
from dataclasses import dataclass, replace

import numpy as np

from pvboot.base.arrays import Array
from pvboot.data.reading.grid import MOST_TITLES, Grid, as_slice
from pvboot.data.reading.numbers import ABSENT, BLANK, NUMBER, TEXT
from pvboot.data.writing import ESCAPED_CORNER
from pvboot.errors import InputError, listing

_CORNER = re.compile(
    r"#.*|.*(?<![a-z])(id|key|name|label|sample|gene|chunk|text|doc|document|file|term|word|site|otu|object|index|transposed)s?",
    re.I,
)
_AXIS = re.compile(r"(time|wavelength|wavenumber|m/?z|ppm)\b.*", re.I)
_PROSE = re.compile(r"\W+|#.*|.*: .*|\S+( +\S+){3,}", re.S)


@dataclass
class Layout:
    """The grid's rows of data, its column of names, and its other columns with their headings."""

    header: int
    rows: Array
    name_column: int | None
    corner: str
    columns: Array
    headings: list[str]


def find_layout(grid: Grid, names: str | int | bool | None, has_header: bool | None) -> Layout:
    """Returns where the header and the data lie. `names` and `has_header` are None where the user has not said."""
    kinds = grid.kinds
    filled = kinds != BLANK
    n_filled = filled.sum(axis=1, dtype=np.int32)
    used = np.flatnonzero(n_filled)
    if not len(used):
        raise InputError(f"{grid.path} is empty")
    ends = np.full(len(filled), filled.shape[1])
    ends[~filled[:, -1]] -= filled[~filled[:, -1], ::-1].argmax(axis=1)
    has_value = kinds[:, 1:].max(axis=1, initial=BLANK) >= ABSENT
    if not has_value.any():
        sample = grid.text(used[-1], ends[used[-1]] - 1)
        raise grid.problem(
            used[-1], ends[used[-1]] - 1,
            f"{sample[:40]!r} is not a number, and no line holds any. A table has a header line, then a name and "
            "numbers on each line, perhaps with another --delimiter; to count the words of texts, use "
            "`pvboot count text`",
        )  # fmt: skip
    first = int(filled[has_value].any(axis=0).argmax())
    end = int(np.quantile(ends[has_value], 0.5, method="higher"))
    n_names = n_filled.copy()
    for row in np.flatnonzero(~has_value & (n_filled > 1))[:MOST_TITLES]:  # a space may be a feature's name
        n_names[row] = sum(map(bool, grid.row(row)[: ends[row]]))
    reaches_end = ~has_value & (ends == end) & (2 * n_names >= end - first) & (n_names > 1)
    header = _find_header(grid, used, n_names, has_value, reaches_end, end - first)
    if has_header is False:
        header = min(header, int(has_value.argmax()))
    below = used[used >= header] if has_header is False else used[used > header]
    rows = _without_remarks(grid, below, has_value, n_filled, first, end - first)
    if not len(rows):
        raise grid.problem(header, None, "this is the only line of the table; it needs a header and rows of numbers")

    if len(above := used[used < header]):
        grid.notes.append(f"skipped line {listing(grid.numbers[above], quote=False)}, above the header")
    if has_header is False:
        end, headings = int(ends[rows].max()), [""] * filled.shape[1]
    else:
        end, headings = max(end, int(ends[header])), grid.row(header)
        if ends[header] == end - 1 and _lacks_corner(grid, header, rows, first, end):
            headings.insert(first, "")
    if len(overlong := rows[ends[rows] > end]):
        row = overlong[0]
        cause = f"{grid.text(row, ends[row] - 1)!r} lies beyond the header's last column; is a separator doubled?"
        raise grid.problem(row, ends[row] - 1, cause)
    in_use = filled[as_slice(rows)].any(axis=0)
    columns = [at for at, used in enumerate(in_use[:end].tolist()) if at > first and (used or headings[at].strip())]
    if has_header is False:
        headings = [f"column {at + 1}" for at in range(end)]
    layout = Layout(header, rows, first, headings[first].strip(), np.array(columns), [headings[at] for at in columns])
    if not columns or (layout.corner == "#" and not in_use[columns[-1]]):
        raise grid.problem(rows[0], first, "each line needs a name, then its numbers")
    if has_header is None:
        _require_one_header(grid, layout, above)
    if names is None or names is True:
        return _with_likely_names(grid, layout, first)
    return _with_names_in(grid, layout, None if names is False else _column_called(grid, layout, first, names))


def _lacks_corner(grid: Grid, header: int, rows: Array, first: int, end: int) -> bool:
    """Whether a header that is one cell short has no corner, as R writes it, and not a last column with no name."""
    if grid.kinds[header, first] == BLANK or 2 * np.count_nonzero(grid.kinds[rows, end - 1]) <= len(rows):
        return False
    if grid.lengths[header] < end:
        return True
    names_come_last = grid.kinds[rows[0], first] >= NUMBER and grid.kinds[rows[0], end - 1] == TEXT
    if names_come_last or _CORNER.fullmatch(grid.text(header, first)):
        return False
    grid.notes.append(f"took {grid.text(header, first)!r} as the name of the second column, as the header is one short")
    return True


def _find_header(grid: Grid, used: Array, n_filled: Array, has_value: Array, reaches_end: Array, width: int) -> int:
    """The first line that is about as wide as the table; a fuller line of names right below it wins."""
    wide = used[(n_filled[used] >= min(width - 1, 0.8 * width)) | reaches_end[used]]
    header = int(wide[0] if len(wide) else used[0])
    for row in wide[1:MOST_TITLES].tolist():
        if has_value[row] or n_filled[row] < n_filled[header] or n_filled[header] >= width:
            break
        if n_filled[header] == width - 1 and not grid.text(header, 0).strip():  # only the corner is blank
            break
        header = row
    return header


def _without_remarks(grid: Grid, rows: Array, has_value: Array, n_filled: Array, first: int, width: int) -> Array:
    """Drop `#` comments, and prose below the last row of numbers such as diviText's options."""
    last, lines = rows[has_value[rows]].max(initial=-1), grid.numbers
    # A nameless line of words right below the header gives units.
    remarks = [row for row in rows[:1].tolist() if not has_value[row] and not grid.text(row, first).strip()]
    for row in rows[~has_value[rows] & (n_filled[rows] <= max(2, width // 2))].tolist():
        text = grid.text(row, first)
        set_apart = row > last and (lines[row] - lines[last] > row - last or not n_filled[last + 1])
        if text.startswith("#") or set_apart or (row > last and _PROSE.fullmatch(text)):
            remarks.append(row)
    if remarks:
        grid.notes.append(f"skipped line {listing(lines[remarks], quote=False)}, remarks with no numbers")
    return rows[~np.isin(rows, remarks)]


def _require_one_header(grid: Grid, layout: Layout, above: Array) -> None:
    """A first row of data must not be lost as the header, nor a second header be taken as data."""
    header, top, columns, lines = layout.header, layout.rows[0], layout.columns, grid.numbers
    if layout.corner == ESCAPED_CORNER:
        return
    steps = np.diff(grid.values[top, columns])
    counts_columns = len(steps) > 1 and (steps == 1).all()
    may_be_groups = layout.corner or len(set(layout.headings)) < len(columns)
    if counts_columns and may_be_groups and _CORNER.fullmatch(grid.text(top, layout.name_column or 0).lstrip("#")):
        cause = f"this looks like a second header, below the one on line {lines[header]}. Remove one of them"
        raise grid.problem(top, layout.name_column, f"{cause}, or say --header if it is data")
    holds_numbers = (grid.kinds[header, columns] >= ABSENT)[grid.kinds[top, columns] != TEXT].all()
    is_heading = _CORNER.fullmatch(layout.corner) and not re.search(r"\d", layout.corner)
    if is_heading or not layout.corner or not holds_numbers:
        return
    numbers = grid.values[header, columns]
    rises, is_even = np.diff(numbers[~np.isnan(numbers)]), False
    if len(rises) > 1 and (rises > 0).all() and not (steps > 0).all():
        is_even = np.allclose(rises, rises[0]) or (len(rises) > 4 and not (rises % 1).any())
    if not is_even:
        hint = f"Line {lines[above[-1]]} has too few names to be it. " if len(above) else ""
        cause = f"expected the header, but found numbers. {hint}Say --no-header if they are data, or --header if names"
        raise grid.problem(header, int(columns[0]), cause)
    grid.warnings.append(f"took the numbers on line {lines[header]} as the header; if they are data, say --no-header")


def _column_called(grid: Grid, layout: Layout, first: int, names: str | int) -> int:
    places, headings = [first, *layout.columns.tolist()], [layout.corner, *layout.headings]
    if names in headings:
        return places[headings.index(str(names))]
    if str(names).isdecimal() and int(names) - 1 in places:
        return int(names) - 1
    raise InputError(f"{grid.path} has no column {names!r} to take the names from; it has {listing(headings, 8)}")


def _with_names_in(grid: Grid, layout: Layout, column: int | None) -> Layout:
    """The first column becomes one like the others, unless it has no heading and only numbers the rows."""
    if column == layout.name_column or layout.name_column is None:
        return layout
    headings = dict(zip(layout.columns.tolist(), layout.headings, strict=True))
    if layout.corner or not _numbers_rows(grid.values[layout.rows, layout.name_column]):
        headings = {layout.name_column: layout.corner} | headings
    corner = "" if column is None else headings.pop(column)
    if not headings:
        raise grid.problem(layout.rows[0], column, "each line needs a name, then its numbers")
    return replace(
        layout, name_column=column, corner=corner, columns=np.array([*headings]), headings=[*headings.values()]
    )


def _numbers_rows(numbers: Array) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _with_likely_names(grid: Grid, layout: Layout, first: int) -> Layout:
    """A first column of numbers may be names, row numbers from R or pandas, or data with the names elsewhere."""
    rows, columns, corner, kinds = layout.rows, layout.columns, layout.corner, grid.kinds
    n_text = np.count_nonzero(kinds[rows, first] == TEXT)
    if 2 * n_text > len(rows):
        return layout
    taken = f"took the numbers under {corner!r} as the rows' names"
    if _CORNER.fullmatch(corner):
        grid.notes.append(taken)
        return layout
    numbers = grid.values[rows, first]
    for at in np.flatnonzero(kinds[rows[0], columns] == TEXT).tolist():
        column, heading = int(columns[at]), layout.headings[at]
        is_likely = at and (not heading or _CORNER.fullmatch(heading)) if corner else not at and _numbers_rows(numbers)
        if is_likely and (kinds[rows, column] == TEXT).all() and len(set(grid.column(rows, column))) == len(rows):
            grid.notes.append(f"took the names from column {column + 1}, as the first holds numbers")
            return _with_names_in(grid, layout, column)
    if not corner:
        return layout
    steps = np.diff(numbers)
    has_fractions = (numbers[np.isfinite(numbers)] % 1).any()
    if n_text or (steps == 1).all():
        grid.notes.append(taken)
    elif (steps > 0).all() and (not has_fractions or np.allclose(steps, steps[0]) or _AXIS.fullmatch(corner)):
        grid.warnings.append(f"{taken}; if they are data, say --no-names")
    elif has_fractions:
        grid.warnings.append(f"took {corner!r} as data and numbered the rows; if it holds their names, say --names 1")
        return _with_names_in(grid, layout, None)
    else:
        cause = f"the first column must name the rows, but {corner!r} holds numbers that may be data"
        raise grid.problem(rows[0], first, f"{cause}. Say --no-names if they are, or which column has the --names")
    return layout
