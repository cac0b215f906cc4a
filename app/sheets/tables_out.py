"""Plain tables as Excel or CSV. Text stays text in both."""

import csv
import io
from collections.abc import Mapping, Sequence
from math import ceil, isfinite
from typing import Any, NamedTuple

import xlsxwriter

from app.sheets.writing import Cell, csv_cell

_WIDEST = 60
_LINE_POINTS = 15


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def as_csv(table: Table) -> bytes:
    """In the UTF-8 that Excel recognises."""
    text = io.StringIO()
    csv.writer(text).writerows(map(csv_cell, row) for row in (table.header, *table.rows))
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(sheets: Mapping[str, Table]) -> bytes:
    """The sheets' names are ours, never a user's."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as workbook:
        plain = workbook.add_format({"text_wrap": True, "valign": "top"})
        bold = workbook.add_format({"text_wrap": True, "bold": True, "bottom": 1})
        for name, table in sheets.items():
            _write(workbook.add_worksheet(name), table, plain, bold)
    return data.getvalue()


def _write(sheet: Any, table: Table, plain: object, bold: object) -> None:
    widths = [min(max(len(name), 8), 18) for name in table.header]
    for row in table.rows:
        for column, cell in enumerate(row):
            widths[column] = min(max(widths[column], len(cell) if isinstance(cell, str) else 0), _WIDEST)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width + 2)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for index, row in enumerate((table.header, *table.rows)):
        lines = 1
        for column, cell in enumerate(row):
            # Never `write`, which takes text such as =1+1 for a formula.
            if cell == "":
                continue
            if isinstance(cell, str):
                sheet.write_string(index, column, cell, plain if index else bold)
                lines = max(lines, ceil(len(cell) / widths[column]))
            elif cell is not None and isfinite(cell):
                sheet.write_number(index, column, cell, plain)
        if lines > 1:
            sheet.set_row(index, _LINE_POINTS * lines)
