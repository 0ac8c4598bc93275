"""Spreadsheets."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from secondchair.cells import cell_text
from secondchair.errors import SecondchairError
from secondchair.intake.sources.files import refuse_if_too_large
from secondchair.intake.sources.grid import Grid, Row


def workbook_grids(data: bytes, name: str) -> list[Grid]:
    """The sheets, longest first."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            refuse_if_too_large(sum(member.file_size for member in archive.infolist()), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in book.sheet_names]
    except (zipfile.BadZipFile, CalamineError) as error:
        raise SecondchairError(
            t"{name} cannot be opened as a workbook: {error:private}. Save it again as .xlsx, with no password."
        ) from None
    return [Grid(partial(_rows, sheet), sheet.name) for sheet in sorted(sheets, key=lambda s: -s.height)]


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for line, values in enumerate(sheet.iter_rows() if sheet.height else (), start=1):
        cells = [cell_text(value) for value in values]
        if "".join(cells).strip():
            yield line, cells
