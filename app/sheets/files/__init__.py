"""From a file's bytes to its cells."""

from app.errors import UnreadableFileError
from app.lab.capacity import MAX_BYTES, file_too_large
from app.sheets.files.cells import Workbook
from app.sheets.files.text import load_text
from app.sheets.files.workbooks import is_workbook, load_workbook


def load(data: bytes, filename: str) -> Workbook:
    """Read the cells. A file is judged by its content, since names are often wrong."""
    if len(data) > MAX_BYTES:
        raise file_too_large(filename)
    workbook = load_workbook(data, filename) if is_workbook(data) else load_text(data, filename)
    if not any(any(row) for sheet in workbook.sheets for row in sheet.rows):
        raise UnreadableFileError(
            "The file is empty.", "Choose the file with your results: a header row, then a row for each.", filename
        )
    return workbook
