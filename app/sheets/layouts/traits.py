"""One column that names what was measured and one that holds the value, as statistics programs like it."""

from dataclasses import replace
from itertools import pairwise

from app.sheets import words
from app.sheets.headers import read_header
from app.sheets.journal import Journal, quoted
from app.sheets.table import FEW, Table


def spread_traits(table: Table, journal: Journal) -> Table:
    for names, values in pairwise(table.fields):
        if not words.names(values.name, "value") or journal.answer(names.name).role or len(names.counts) > FEW:
            continue
        measured = [text for text in names.counts if read_header(text).sounds_measured]
        if not (
            words.names(names.name, "trait") or (len(measured) > len(names.counts) / 2 and not names.header.is_familiar)
        ):
            continue
        made = [
            replace(
                values,
                name=trait,
                cells=[value if name == trait else "" for name, value in zip(names.cells, values.cells, strict=True)],
                role="response",
                reason=f'"{names.name}" names it',
            )
            for trait in names.counts
        ]
        journal.note(f'"{values.name}" is split by "{names.name}" into {quoted(names.counts)}.')
        return table.having([*(field for field in table.fields if field not in (names, values)), *made])
    return table
