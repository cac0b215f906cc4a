"""Two or more settings in one cell, such as "1.5 × 10" under "NaOCl (%) × Time (min)"."""

import re

from app.sheets import words
from app.sheets.headers import read_header, with_unit
from app.sheets.journal import Journal, quoted
from app.sheets.layouts.hints import is_kept_whole
from app.sheets.table import Field, Table, split
from app.sheets.values import read_value

_BETWEEN_NAMES = re.compile(r"(?:\s*[×+/:;&]\s*|\s[xX-]\s|,\s)(?![^(\[]*[)\]])")
_BETWEEN_VALUES = re.compile(r"\s*[×xX+:;&]\s*|\s*/\s*(?![a-zA-Z])|,\s|\s-\s")


def split_pairs(table: Table, journal: Journal) -> Table:
    return table.having(part for field in table.fields for part in _parts(field, journal))


def _parts(field: Field, journal: Journal) -> list[Field]:
    names = [name for name in _BETWEEN_NAMES.split(field.name) if name]
    texts = (
        [text for text in field.counts if not words.says(text, "control")]
        if field.kinds["number"] < len(field.cells) / 2
        else []
    )
    is_named = len(names) > 1 and all(not read_header(name).sounds_measured for name in names)
    if not texts or not (is_named or all("×" in text or "x" in text for text in texts)):
        return [field]
    if is_kept_whole(field, journal) and not (
        is_named
        and all(read_header(name).sounds_set for name in names)
        and journal.answer(field.name).role is None
        and field.name not in journal.known_roles
    ):
        return [field]
    # Without doses to go by, 3:1 is a ratio.
    if ":" in field.name and not all(read_header(name).is_dose for name in names):
        return [field]
    pieces = {text: _BETWEEN_VALUES.split(text) for text in texts}
    count = len(names) if is_named else len(pieces[texts[0]])
    fitting = {text: parts for text, parts in pieces.items() if len(parts) == count}
    numeric = [parts for parts in fitting.values() if any(read_value(part).is_numeric for part in parts)]
    if count < 2 or len(numeric) < 0.7 * len(texts):
        return [field]
    if is_named:
        last = read_header(names[-1])
        names = [with_unit(name, last.unit if last.is_dose and read_header(name).is_dose else None) for name in names]
    else:
        names = [f"{field.name} part {i + 1}" for i in range(count)]
    journal.note(f'"{field.name}" is split into {quoted(names)}.')
    # A cell that doesn't split goes whole to each part, where "control" is zero and all else is a problem.
    parts = {
        name: {text: fitting[text][i] if text in fitting else text for text in field.counts}
        for i, name in enumerate(names)
    }
    return split(field, parts)
