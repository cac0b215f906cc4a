"""From cells to one tidy table. Each kind of layout is a step, in a file of its own."""

from app.lab.trial import Trial
from app.sheets.files.cells import Workbook
from app.sheets.journal import Journal
from app.sheets.layouts.extraction import find_tables
from app.sheets.table import Table


def tidy(workbook: Workbook, known: Trial, journal: Journal) -> Table | None:
    for sheet in workbook.sheets:
        for table in find_tables(sheet, journal, workbook.delimiter):
            journal.used_sheets.add(sheet.name)
            return table
    return None
