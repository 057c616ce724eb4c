"""One sheet of a workbook, as rows of text."""

import io
import zipfile

from pvboot.base import limits
from pvboot.base.files import PathLike
from pvboot.data.reading.dialect import Lines
from pvboot.errors import InputError, listing

ZIP = b"PK\x03\x04"
WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")


def read_sheet(data: bytes, path: PathLike, sheet: str | None) -> tuple[list[list[str]], list[str]]:
    """Returns the cells of a sheet, and a note if there was a choice of sheets."""
    lines = sheet_lines(data, path, sheet)
    return [lines.cells(row) for row in range(len(lines.texts))], lines.notes


def sheet_lines(data: bytes, path: PathLike, sheet: str | None) -> Lines:
    """Returns the named sheet, or the largest that is not hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    def text_of(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.0f}" if cell.is_integer() else repr(cell)
        text = cell.value if isinstance(cell, CellError) else str(cell).upper() if isinstance(cell, bool) else str(cell)
        return text.strip() or text

    try:
        if data.startswith(ZIP):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            limits.require_within(f"unpacked bytes in {path}", unpacked, limits.FILE_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [about.name for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        names = shown if sheet is None else [sheet]
        if not set(names).intersection(workbook.sheet_names):
            wanted = "that is not hidden" if sheet is None else repr(sheet)
            raise InputError(f"{path} has no sheet {wanted}; --sheet can be {listing(workbook.sheet_names, 12)}")
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        # A cover sheet or notes may come first, so the table is taken to be the largest sheet.
        name = max(names, key=lambda name: sheets[name].height * sheets[name].width)
        rows = sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is an archive but not a workbook ({error})") from error
    lines = Lines.of_sheet(path, [list(map(text_of, row)) for row in rows])
    lines.has_typed_decimals = any(isinstance(cell, float) and cell % 1 for row in rows for cell in row)
    if sum(other.height > 0 for other in sheets.values()) > 1 or (sheet is None and shown != workbook.sheet_names):
        lines.notes.append(f"read the sheet {name!r}, the largest that is not hidden; choose another with --sheet")
    return lines
