"""A factor's cells as settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from app.lab.text.words import counted
from app.lab.trial import Factor, Setting
from app.sheets.read import structure, words
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.categories import read_levels
from app.sheets.read.cells.values import Value, clean, typed
from app.sheets.read.journal import Journal, cell_place, quoted
from app.sheets.read.roles.uses import Use

_SAME_DOSE = 0.015
"""4.4 µM of BA is how people write 1 mg/L."""


class SettingColumn(NamedTuple):
    factor: Factor
    settings: list[Setting | None]
    """None where a row's setting is not known."""


def read_settings(use: Use, amounts: Amounts, needed: Sequence[bool], earlier: Sequence[Setting]) -> SettingColumn:
    """`needed` marks the rows that have results, and `earlier` holds the factor's levels in earlier rounds."""
    field = use.field
    texts = {cell for cell, is_needed in zip(field.cells, needed, strict=True) if is_needed}
    meanings: dict[str, Setting]
    if use.role == "factor":
        meanings, unit = _numbers(use, amounts, texts, [level for level in earlier if isinstance(level, float)])
    else:
        meanings = dict(read_levels(use, amounts.journal, [str(level) for level in earlier]))
        unit = amounts.stated_unit(use)
    settings = [meanings.get(cell) for cell in field.cells]
    if "" in texts:
        _fill_blanks(use, amounts, settings, [i for i, cell in enumerate(field.cells) if not cell and needed[i]])
    if isinstance(use.known, Factor):
        return SettingColumn(use.known, settings)
    factor = Factor(name=use.name, unit=unit, short=use.short, given=use.role == "given")
    return SettingColumn(factor if use.role == "factor" else replace(factor, kind="category"), settings)


def _numbers(use: Use, amounts: Amounts, texts: set[str], tested: list[float]) -> tuple[dict[str, Setting], str | None]:
    journal, field = amounts.journal, use.field
    values, unit = amounts.read(use)
    scale, unit = _hidden_percent(use, amounts, unit)
    setting_of: dict[str, Setting] = {}
    zeros, bad = [], []
    # A control has no hormone, but it does have a temperature.
    can_be_none = unit != "°C" and not words.has(field.header.short, "never_none")
    for text, value in values.items():
        if text not in texts or value.kind == "raised":
            continue
        if value.kind == "fraction" and value.total:
            setting_of[text] = clean(value.number / value.total)
        elif value.kind == "number" and not value.marks.strip("*†‡ "):
            setting_of[text] = _dose(use, value, tested, journal) if value.is_converted else clean(value.number * scale)
        elif can_be_none and (value.kind == "dash" or words.says(text, "control") or _is_zero_control(text)):
            setting_of[text] = 0.0
            zeros.append(text)
        else:
            bad.append(text)
    if structure.are_centred(field.numbers):
        journal.note(f'"{use.name}" seems to hold coded levels. A recipe needs the real amounts in their place.')
    if zeros:
        journal.note(f'In "{use.name}", {quoted(zeros)} is read as 0.')
    fix = "Type one number, leave out these rows, or make the column a category."
    amounts.refuse(use, bad, "is not a number, and the other settings are.", fix)
    return setting_of, unit


def _is_zero_control(text: str) -> bool:
    return words.has(text, "control") and words.without(text, "control") in ("0", "0 0")


def _dose(use: Use, value: Value, tested: list[float], journal: Journal) -> float:
    """A converted dose, without the false digits that would set it apart from the same dose in another round."""
    nearest = min(tested, key=lambda level: abs(level - value.number), default=0.0)
    dose = float(f"{value.number:.4g}") + 0.0
    if abs(nearest - value.number) > _SAME_DOSE * abs(nearest):
        return dose
    if dose != nearest:
        journal.note(f'In "{use.name}", {typed(dose)} {value.unit} is taken as the {typed(nearest)} used before.')
    return nearest


def _hidden_percent(use: Use, amounts: Amounts, unit: str | None) -> tuple[float, str | None]:
    """Older workbook formats give 0.005 for a cell that shows 0.5%."""
    numbers, substance = use.field.numbers, use.field.header.substance
    could_be = unit == "%" or (unit is None and (substance is None or substance.washes or substance.name == "sucrose"))
    if amounts.workbook.percent_formats_known or not could_be or not numbers or not 0 < numbers[-1] <= 0.3:
        return 1, unit
    question = f'Does {typed(numbers[-1])} in "{use.name}" show as {typed(numbers[-1] * 100)}% in the sheet?'
    is_percent = amounts.journal.confirm(f"percent:{use.name}", question, "Yes", "No, it shows as it is here")
    return (100, "%") if is_percent else (1, unit)


def _fill_blanks(use: Use, amounts: Amounts, settings: list[Setting | None], rows: list[int]) -> None:
    field, journal = use.field, amounts.journal
    none: Setting = 0.0 if use.role == "factor" else "none"
    # Where a dose is never typed as 0, a blank is how the lab writes it.
    is_never_zero = field.header.is_dose and 0.0 not in settings and field.blanks is None
    # A blank that is rarer than any dose is more likely forgotten, unless its row is a control with no dose at all.
    others = [other for other in amounts.table.fields if other is not field and other.header.is_dose]
    is_usual = len(rows) >= min(field.counts.values(), default=0) or any(not other.cells[rows[0]] for other in others)
    is_usual |= any(words.says(other.cells[rows[0]], "control") for other in amounts.table.fields)
    is_plain = use.role == "factor" and is_usual and (is_never_zero or field.blanks == "none")
    reply = journal.ask(
        f"blank:{use.name}",
        f'"{use.name}" is empty in {counted(len(rows), "row")} with results, first in '
        f"{cell_place(amounts.table, field, rows[0])}. What does that mean?",
        {"none": "None was used", "above": "The same as the row above", "skip": "It is not known: skip these rows"},
        "none" if is_plain else None,
    )
    if reply == "skip":
        journal.skip((amounts.table.origins[i] for i in rows), f'rows without "{use.name}"')
    elif reply:
        meaning = "none used" if reply == "none" else "the same as the row above"
        journal.note(f'An empty cell in "{use.name}" is read as {meaning}.')
        last: Setting | None = None
        for i, cell in enumerate(field.cells):
            last = settings[i] = settings[i] if cell else none if reply == "none" else last
        first = next((i for i, cell in enumerate(field.cells) if cell), len(field.cells))
        orphans = [i for i in rows[:3] if i < first and settings[i] is None]
        journal.bad_cells(amounts.table, field, orphans, "is empty, with nothing above it.", "Type the setting.")
