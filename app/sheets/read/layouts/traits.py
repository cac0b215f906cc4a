"""One column that names what was measured and one that holds the value, as statistics programs like it."""

from dataclasses import replace

from app.sheets.read import words
from app.sheets.read.headers import read_header
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.table import FEW, Field, Table


def spread_traits(table: Table, journal: Journal) -> Table:
    values = next((field for field in table.fields if words.names(field.name, "value") and field.is_numeric), None)
    names = next((field for field in reversed(table.fields) if _names_results(field)), None)
    if not values or not names or journal.answer(names.name).role:
        return table
    rows = list(zip(names.cells, values.cells, strict=True))
    result = replace(values, role="response", reason=f'"{names.name}" names it')
    made = [
        replace(result, name=trait, cells=[cell * (name == trait) for name, cell in rows]) for trait in names.counts
    ]
    journal.note(f'"{values.name}" is split by "{names.name}" into {quoted(names.counts)}.')
    return table.having([*(field for field in table.fields if field not in (names, values)), *made])


def _names_results(field: Field) -> bool:
    if len(field.counts) > FEW or field.is_numeric:
        return False
    measured = [text for text in field.counts if read_header(text).sounds_measured]
    # "Leaf" and "Root" may be kinds of explant, but "Length" is a result under any header.
    is_sure = not field.header.is_familiar or any(words.has(text, "size") for text in measured)
    return words.names(field.name, "trait") or (len(measured) > len(field.counts) / 2 and is_sure)
