"""Filling in a scoring sheet as a technician would."""

import io

import openpyxl


def filled_in(content, score):
    """`score` takes a row's number and its cells by header, and returns what to type in it."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    header, *rows = book.active.iter_rows()
    for index, row in enumerate(rows):
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for name, value in score(index, {name: cell.value for name, cell in cells.items()}).items():
            if name not in cells:  # A column of the technician's own.
                names = [cell.value for cell in book.active[1]]
                column = names.index(name) + 1 if name in names else len(names) + 1
                book.active.cell(1, column, name)
                cells[name] = book.active.cell(row[0].row, column)
            cells[name].value = value
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
