"""Two or more settings in one cell, such as "1.5 × 10" under "NaOCl (%) × Time (min)"."""

import re

from app.lab.trial.capacity import CAPACITY
from app.sheets.read import words
from app.sheets.read.cells.values import read_value
from app.sheets.read.headers import read_header, with_unit
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.hints import is_kept_whole
from app.sheets.read.table import Field, Table, split

_BETWEEN_NAMES = re.compile(r"(?:\s*[×+/:;&]\s*|\s[xX-]\s|,\s)(?![^(\[]{0,200}[)\]])")
_BETWEEN_VALUES = re.compile(r"\s*[×xX+:;&]\s*|\s*/\s*(?![a-zA-Z])|,\s|\s-\s")


def split_pairs(table: Table, journal: Journal) -> Table:
    return table.having(part for field in table.fields for part in _parts(field, journal))


def _parts(field: Field, journal: Journal) -> list[Field]:
    if len(field.counts) > 2 * CAPACITY["treatments"] or field.kinds["number"] >= len(field.cells) / 2:
        return [field]
    pieces = {text: _BETWEEN_VALUES.split(text) for text in field.counts if not words.says(text, "control")}
    names = _names(field, pieces, journal)
    fitting = {text: parts for text, parts in pieces.items() if len(parts) == len(names)}
    numeric = [parts for parts in fitting.values() if any(read_value(part).is_numeric for part in parts)]
    if len(names) < 2 or not numeric or len(numeric) < 0.7 * len(pieces):
        return [field]
    journal.note(f'"{field.name}" is split into {quoted(names)}.')
    # A cell that doesn't split goes whole to each part, where "control" is zero and all else is a problem.
    cells = {text: fitting.get(text, [text] * len(names)) for text in field.counts}
    return split(field, {name: {text: parts[i] for text, parts in cells.items()} for i, name in enumerate(names)})


def _names(field: Field, pieces: dict[str, list[str]], journal: Journal) -> list[str]:
    """The parts' names, or none if the column is to stay whole."""
    names = [name for name in _BETWEEN_NAMES.split(field.name) if name]
    headers = list(map(read_header, names))
    if is_kept_whole(field, journal) or any(header.sounds_measured for header in headers):
        return []
    if len(names) < 2:
        is_product = bool(pieces) and all("×" in text or " x " in text for text in pieces)
        return [f"{field.name} part {i + 1}" for i in range(min(map(len, pieces.values())))] if is_product else []
    # Without doses to go by, 3:1 is a ratio.
    if ":" in field.name and not all(header.is_dose for header in headers):
        return []
    shared = headers[-1].unit if headers[-1].is_dose else None
    return [with_unit(name, shared if header.is_dose else None) for name, header in zip(names, headers, strict=True)]
