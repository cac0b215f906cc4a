"""A scoring sheet that was printed before a column was renamed, converted or removed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from app.errors import UserError
from app.lab.text.words import parse_number
from app.lab.trial.background import FormerName
from app.sheets.read.filled_scoring_sheet import FilledSheet
from app.sheets.read.headers import with_unit


def brought_up_to_date(sheet: FilledSheet, former_names: Sequence[FormerName]) -> tuple[FilledSheet, list[str]]:
    """The sheet with today's headers and units, and a note on each column that this changed."""
    formers = {header: each for each in former_names for header in (with_unit(each.name, each.unit), each.name)}
    changed = {index: formers[header] for index, header in enumerate(sheet.header) if header in formers}
    changed = {index: former for index, former in changed.items() if former.present not in sheet.header}
    header = tuple(
        changed[index].present or "" if index in changed else text for index, text in enumerate(sheet.header)
    )
    rows = {
        number: tuple(_cell(text, changed[index]) if index in changed else text for index, text in enumerate(row))
        for number, row in sheet.rows.items()
    }
    return replace(sheet, header=header, rows=rows), [_note(former) for former in changed.values()]


def _cell(text: str, former: FormerName) -> str:
    if former.present is None:
        return ""
    if former.ratio != 1:
        with suppress(UserError):  # What is no number is left for the sheet's reader to judge.
            return f"{parse_number(text.removesuffix(former.unit or '').strip()) * former.ratio:.12g}"
    return text


def _note(former: FormerName) -> str:
    if former.present is None:
        return f'"{former.name}" was not read, as it has been removed from this experiment.'
    converted = "" if former.ratio == 1 else f", and converted (× {former.ratio:.6g})"
    return f'"{former.name}" is taken as "{former.present}"{converted}.'
