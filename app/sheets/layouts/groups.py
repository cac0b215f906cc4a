"""Settings typed once for a group of rows, in a merged cell or with blanks below."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import median

from app.sheets import words
from app.sheets.journal import Journal, quoted
from app.sheets.layouts.hints import describes_layout, first_result, is_result, numbers_replicates
from app.sheets.table import FEW, Field, Table
from app.sheets.values import DITTO

_DITTOS = (DITTO, '"', "''", "”", "“", "„", "»")


def fill_groups(table: Table, journal: Journal) -> Table:
    first = first_result(table, journal)
    settings = [field for j, field in enumerate(table.fields) if _is_setting(field, table.fields[:j], first, journal)]
    filled = {
        field: _without_dittos(field, field in settings or not is_result(field, journal)) for field in table.fields
    }
    gappy = [field for field in settings if filled[field].counts and "" in filled[field].cells]
    # Where one dose starts blank, the lab leaves out what it did not add.
    leaves_out = any(field.header.is_dose and not field.cells[0] for field in gappy)
    left = []
    for field in gappy:
        own = filled[field]
        sizes = _group_sizes([bool(cell) for cell in own.cells])
        could_be_none = own.header.is_dose and not _has_none(own)
        if own.cells[0] and _is_grouped(sizes) and not (could_be_none and (leaves_out or not _is_even(sizes))):
            filled[field] = _carried(own, [not cell for cell in own.cells])
        else:
            left.append(field)
    if left:
        filled |= _fill_whole_rows(left, gappy, settings, filled)
    if changed := [field.name for field in settings if filled[field].cells != field.cells]:
        journal.note(f"Each value of {quoted(changed)} is carried down to the rows below it that have none.")
    return table.having(filled.values())


def _is_setting(field: Field, before: Sequence[Field], first: int, journal: Journal) -> bool:
    if (
        is_result(field, journal)
        or words.has(field.name, "note")
        or len(field.tiers) > 1
        and field.tiers[-1][0].isdigit()
        and not field.header.substance
    ):
        return False
    if describes_layout(field) or (field.header.sounds_set and not field.header.sounds_measured):
        return True
    return len(before) < first and not any(map(numbers_replicates, before)) and not words.has(field.name, "replicate")


def _without_dittos(field: Field, carries: bool) -> Field:
    """A result in a merged cell was measured once, and is not repeated."""
    worded = [text for text in field.texts_of("text")[:FEW] if carries and words.says(text, "ditto")]
    marks = {*worded, *(mark for mark in _DITTOS[: None if carries else 1] if mark in field.counts)}
    if not marks:
        return field
    return _carried(field, [cell in marks for cell in field.cells]) if carries else field.recoded({DITTO: ""})


def _carried(field: Field, rows: Sequence[bool]) -> Field:
    cells = accumulate(zip(field.cells, rows, strict=True), lambda above, own: above if own[1] else own)
    return replace(field, cells=[cell for cell, _ in cells])


def _group_sizes(starts: Sequence[bool]) -> list[int]:
    return [b - a for a, b in pairwise([0, *(i for i, start in enumerate(starts) if start and i), len(starts)])]


def _is_grouped(sizes: list[int]) -> bool:
    return sum(size > 1 for size in sizes) >= 0.6 * len(sizes)


def _is_even(sizes: list[int]) -> bool:
    """A group of twice the usual size may hide a treatment that had none of the dose."""
    return len(sizes) > 1 and max(sizes) < 2 * min(median(sizes), sorted(sizes)[-2])


def _has_none(field: Field) -> bool:
    return 0 in field.numbers or bool(field.kinds["dash"])


def _fill_whole_rows(
    left: list[Field], gappy: list[Field], settings: list[Field], filled: dict[Field, Field]
) -> dict[Field, Field]:
    """With blanks for what was not added, a row continues the one above only if it has no setting at all."""
    typed = [field for field in gappy if not numbers_replicates(field)] or gappy
    steady = [field for field in settings if field not in gappy and words.has(field.name, "code", "setting", "given")]
    steady += [field for field in settings if field not in gappy and field.header.is_dose]
    count = len(left[0].cells)
    starts = [
        i == 0
        or any(f.cells[i] not in ("", *_DITTOS) for f in typed)
        or any(f.cells[i] != f.cells[i - 1] for f in steady)
        for i in range(count)
    ]
    sizes = _group_sizes(starts)
    continues = _is_grouped(sizes) and _is_even(sizes)
    found = {}
    for field in left:
        own = filled[field]
        repeats = any(a and a == b for a, b in pairwise(own.cells))
        others = [other for other in typed if other is not field and other.header.is_dose]
        takes_turns = any(not other.cells[0] for other in others)
        is_sure = not own.cells[0] or repeats or takes_turns
        if continues:
            own = _carried(own, [not start for start in starts])
        elif not repeats and sum(starts) < 0.6 * count:
            is_sure = False
        found[field] = replace(own, blanks_unsure=not is_sure)
    return found
