"""A design's coded level typed beside the real one, as in "−1 (0.5)" or "2.0 (3)"."""

import re

from app.sheets.read import structure
from app.sheets.read.cells.values import read_value
from app.sheets.read.journal import Journal
from app.sheets.read.layouts.hints import is_kept_whole
from app.sheets.read.table import FEW, Field, Table

_TWO_PARTS = re.compile(r"([^()]+?)\s*\(([^()]+)\)")


def drop_codes(table: Table, journal: Journal) -> Table:
    return table.having(_uncoded(field, journal) for field in table.fields)


def _uncoded(field: Field, journal: Journal) -> Field:
    if len(field.counts) > FEW or not field.header.is_plainly_set or is_kept_whole(field, journal):
        return field
    matches = {text: match for text in field.counts if (match := _TWO_PARTS.fullmatch(text))}
    sides = [{text: match[side] for text, match in matches.items()} for side in (1, 2)]
    is_numeric = all(read_value(part).kind == "number" for side in sides for part in side.values())
    real = [side for side in sides if not _are_codes(side)]
    if len(matches) < len(field.counts) or not is_numeric or len(real) != 1:
        return field
    text = next(iter(matches))
    journal.note(f'In "{field.name}", the coded level is left out: "{text}" is read as {real[0][text]}.')
    return field.recoded(real[0])


def _are_codes(side: dict[str, str]) -> bool:
    numbers = sorted({read_value(part).number for part in side.values()})
    is_counted = numbers == list(range(1, len(numbers) + 1)) and all(map(str.isdigit, side.values()))
    return is_counted or structure.are_centred(numbers)
