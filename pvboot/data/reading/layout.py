"""Finds the header and the rows of data among titles, comments and trailer lines."""

import re
from dataclasses import dataclass

import numpy as np

from pvboot.base.arrays import Array
from pvboot.data.reading.grid import ABSENT, BLANK, NUMBER, TEXT, Grid
from pvboot.errors import InputError, listing

_CORNER = re.compile(
    r"#.*|.*(?<![a-z])(id|key|name|label|sample|gene|chunk|text|doc|document|file|term|word|site|otu|object|index|transposed)s?",
    re.I,
)
_PROSE = re.compile(r"\W+|#.*|.*: .*|\S+( +\S+){3,}", re.S)
MOST_TITLES = 50


@dataclass
class Layout:
    """The grid's rows of data, its column of names, and its other columns with their headings."""

    header: int
    rows: Array
    name_column: int
    corner: str
    columns: Array
    headings: list[str]


def find_layout(grid: Grid, kinds: Array) -> Layout:
    """Returns where the header and the data lie. `kinds` has each cell's entry of `grid.kinds`."""
    filled = kinds != BLANK
    n_filled = np.count_nonzero(filled, axis=1)
    used = np.flatnonzero(n_filled)
    if not len(used):
        raise InputError(f"{grid.path} is empty")
    ends = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    has_value = ((kinds == NUMBER) | (kinds == ABSENT))[:, 1:].any(axis=1)
    if not has_value.any():
        sample = grid.text(used[-1], ends[used[-1]] - 1)
        raise grid.problem(
            used[-1], ends[used[-1]] - 1,
            f"{sample[:40]!r} is not a number, and no line holds any. A table has a header line, then a name and "
            "numbers on each line; to count the words of texts, use `pvboot count text`",
        )  # fmt: skip
    first = int(filled[has_value].any(axis=0).argmax())
    end = int(np.quantile(ends[has_value], 0.5, method="higher"))
    n_names = n_filled.copy()
    for row in np.flatnonzero(~has_value & (n_filled > 1))[:MOST_TITLES]:  # a space may be a feature's name
        n_names[row] = sum(map(bool, grid.of(grid.codes[row, : ends[row]])))
    reaches_end = ~has_value & (ends == end) & (2 * n_names >= end - first) & (n_names > 1)
    header = _find_header(grid, used, n_names, has_value, reaches_end, end - first)
    rows = _without_remarks(grid, used[used > header], has_value, n_filled, first, end - first)
    if not len(rows):
        raise grid.problem(header, None, "this is the only line of the table; it needs a header and rows of numbers")

    # R leaves the corner out, so that its header is one cell short.
    shift = int(ends[header] == end - 1 and filled[header, first] and not _sparse_last(filled[rows, end - 1]))
    if grid.lengths[header] >= end and (kinds[rows[0], first], kinds[rows[0], end - 1]) == (NUMBER, TEXT):
        shift = 0  # the names come last, under the empty corner
    if shift and grid.lengths[header] >= end:  # an empty last cell: a corner left out, or a name?
        shift = int(not _CORNER.fullmatch(grid.text(header, first)))
        grid.notes += [
            f"took {grid.text(header, first)!r} as the name of the second column, as the header is one short"
        ] * shift
    end = max(end, int(ends[header]))
    if len(overlong := rows[ends[rows] > end]):
        row = overlong[0]
        cause = f"{grid.text(row, ends[row] - 1)!r} lies beyond the header's last column; is a separator doubled?"
        raise grid.problem(row, ends[row] - 1, cause)
    columns = np.arange(first + 1, end)
    columns = columns[filled[header, columns - shift] | filled[rows, first + 1 : end].any(axis=0)]
    corner = "" if shift else grid.text(header, first).strip()
    layout = Layout(header, rows, first, corner, columns, grid.of(grid.codes[header, columns - shift]))
    if not len(columns) or (corner == "#" and not filled[rows, columns[-1]].any()):
        raise grid.problem(rows[0], first, "each line needs a name, then its numbers")
    if corner and np.isin(kinds[header, columns], (NUMBER, ABSENT))[kinds[rows[0], columns] != TEXT].all():
        _require_numbered_header(grid, layout, used)
    steps = np.diff(grid.with_point[grid.codes[rows[0], columns]])
    if len(steps) > 1 and (steps == 1).all() and _CORNER.fullmatch(grid.text(rows[0], first).lstrip("#")):
        cause = f"this looks like a second header, below the one on line {grid.lines[header]}. Remove one of them"
        raise grid.problem(rows[0], first, cause)
    if len(above := used[used < header]):
        grid.notes.append(f"skipped line {listing(grid.lines[above], quote=False)}, above the header")
    return _with_true_names(grid, layout, kinds)


def _sparse_last(filled: Array) -> bool:
    return bool(2 * filled.sum() <= len(filled))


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
    last = rows[has_value[rows]].max(initial=-1)
    # A nameless line of words right below the header gives units.
    remarks = [row for row in rows[:1].tolist() if not has_value[row] and not grid.text(row, first).strip()]
    for row in rows[~has_value[rows] & (n_filled[rows] <= max(2, width // 2))].tolist():
        text = grid.text(row, first)
        set_apart = row > last and (grid.lines[row] - grid.lines[last] > row - last or not n_filled[last + 1])
        if text.startswith("#") or set_apart or (row > last and _PROSE.fullmatch(text)):
            remarks.append(row)
    if remarks:
        grid.notes.append(f"skipped line {listing(grid.lines[remarks], quote=False)}, remarks with no numbers")
    return rows[~np.isin(rows, remarks)]


def _require_numbered_header(grid: Grid, layout: Layout, used: Array) -> None:
    """A header of numbers must not be a first row of data, which would be lost."""
    numbers = grid.with_point[grid.codes[layout.header, layout.columns]]
    numbers = numbers[~np.isnan(numbers)]
    steps = np.diff(numbers)
    counts_up = len(steps) > 1 and (steps > 0).all() and (len(steps) > 4 or np.ptp(steps) == 0)
    if counts_up or (_CORNER.fullmatch(layout.corner) and not re.search(r"\d", layout.corner)):
        return
    above = used[used < layout.header]
    hint = f"Line {grid.lines[above[-1]]} has too few names to be it" if len(above) else "Add a line of names"
    cause = f"expected the header, but found numbers. {hint}; or, if these numbers are names, empty the first cell"
    raise grid.problem(layout.header, int(layout.columns[0]), cause)


def _with_true_names(grid: Grid, layout: Layout, kinds: Array) -> Layout:
    """A first column of numbers may be names, row numbers from R or pandas, or data with the names elsewhere."""
    rows, first, columns, headings = layout.rows, layout.name_column, layout.columns, layout.headings
    if 2 * np.count_nonzero(kinds[rows, first] == TEXT) > len(rows):
        return layout
    as_it_is = [f"took the numbers under {layout.corner!r} as the rows' names"] * bool(layout.corner)
    if _CORNER.fullmatch(layout.corner):
        grid.notes += as_it_is
        return layout

    def holds_names(column: int) -> bool:
        return bool((kinds[rows, column] == TEXT).all()) and len(set(grid.codes[rows, column])) == len(rows)

    numbers = grid.with_point[grid.codes[rows, first]]
    if not layout.corner:
        if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all() and holds_names(columns[0]):
            grid.notes.append(f"took the names from column {columns[0] + 1}, as the one before only numbers the rows")
            return Layout(layout.header, rows, int(columns[0]), headings[0], columns[1:], headings[1:])
        return layout
    for at in np.flatnonzero(kinds[rows[0], columns] == TEXT).tolist():
        if at and (not headings[at] or _CORNER.fullmatch(headings[at])) and holds_names(columns[at]):
            grid.notes.append(f"took the names from column {columns[at] + 1}, as the first holds numbers")
            others = [layout.corner, *headings[:at], *headings[at + 1 :]]
            return Layout(
                layout.header, rows, int(columns[at]), headings[at], np.r_[first, np.delete(columns, at)], others
            )
    if not (kinds[rows, first] == TEXT).any() and not (np.diff(numbers) > 0).all():
        raise grid.problem(
            rows[0], first,
            f"the first column must name the rows, but {layout.corner!r} holds numbers that may be data. Put a "
            "column of names first or, if these are names, empty the cell above them",
        )  # fmt: skip
    grid.notes += as_it_is
    return layout
