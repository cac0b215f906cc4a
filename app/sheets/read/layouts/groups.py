"""Settings typed once for a group of rows, in a merged cell or with blanks below."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, compress, pairwise
from statistics import median

from app.sheets.read import words
from app.sheets.read.cells.values import DITTO, read_value
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.axes import numbered_place
from app.sheets.read.layouts.hints import describes_layout, first_result, is_result, numbers_replicates
from app.sheets.read.table import FEW, Field, Table, rows_of

_DITTOS = (DITTO, '"', "''", "”", "“", "„", "»")


def fill_groups(table: Table, journal: Journal) -> Table:
    first = first_result(table, journal)
    whole = [_without_dittos(field, carries=not is_result(field, journal)) for field in table.fields]
    settings = [field for j, field in enumerate(whole) if _is_setting(field, whole[:j], first, journal)]
    gappy = [field for field in settings if field.counts and "" in field.cells]
    doses = [field for field in gappy if field.header.is_dose]
    take_turns = _take_turns(doses)
    filled = {
        field: _carried(field, [not cell for cell in field.cells])
        for field in gappy
        if not (take_turns and field in doses) and _is_typed_once(field)
    }
    if rest := [field for field in gappy if field not in filled]:
        filled |= _fill_whole_rows(rest, settings, take_turns)
    fields = [filled.get(field, field) for field in whole]
    changed = [old.name for old, new in zip(table.fields, fields, strict=True) if new.counts.total() > _typed(old)]
    if changed:
        journal.note(f"Each value of {quoted(changed)} is carried down to the rows below it that have none.")
    return table.having(fields)


def _typed(field: Field) -> int:
    return field.counts.total() - sum(field.counts[mark] for mark in _DITTOS)


def _take_turns(doses: list[Field]) -> bool:
    """Whether the lab leaves a dose blank where it was not added. Doses typed once per group nest instead."""
    rows = [{i for i, cell in enumerate(field.cells) if cell} for field in doses]
    return any(0 not in typed for typed in rows) or any(a - b and b - a for a, b in combinations(rows, 2))


def _is_typed_once(field: Field) -> bool:
    sizes = _group_sizes([bool(cell) for cell in field.cells])
    could_be_none = field.header.is_dose and not _has_none(field)
    return bool(field.cells[0]) and _is_grouped(sizes) and (_is_even(sizes) or not could_be_none)


def _without_dittos(field: Field, carries: bool) -> Field:
    """A result in a merged cell was measured once, and is not repeated."""
    worded = [text for text in field.texts_of("text")[:FEW] if carries and words.says(text, "ditto")]
    marks = {*worded, *(mark for mark in _DITTOS[: None if carries else 1] if mark in field.counts)}
    if not marks:
        return field
    return _carried(field, [cell in marks for cell in field.cells]) if carries else field.recoded({DITTO: ""})


def _group_sizes(starts: Sequence[bool]) -> list[int]:
    return [b - a for a, b in pairwise([0, *(i for i, start in enumerate(starts) if start and i), len(starts)])]


def _is_grouped(sizes: list[int]) -> bool:
    return sum(size > 1 for size in sizes) >= 0.6 * len(sizes)


def _is_even(sizes: list[int]) -> bool:
    """A group of twice the usual size may hide a treatment that had none of the dose."""
    return len(sizes) > 1 and max(sizes) < 2 * min(median(sizes), sorted(sizes)[-2])


def _has_none(field: Field) -> bool:
    return 0 in field.numbers or bool(field.kinds["dash"])


def _fill_whole_rows(fields: list[Field], settings: list[Field], take_turns: bool) -> dict[Field, Field]:
    """With blanks for what was not added, a row continues the one above only if it brings no new setting."""
    telling = [field for field in settings if field in fields or _tells_treatment(field)]
    rows = list(zip(*(field.cells for field in telling), strict=True))
    is_full = ["" not in field.cells for field in telling]
    starts = [True] + [
        any(cell != above if full else cell for cell, above, full in zip(row, last, is_full, strict=True))
        for last, row in pairwise(rows)
    ]
    sizes = _group_sizes(starts)
    continues = _is_grouped(sizes) and _is_even(sizes)
    # A lone empty row is a control. Many may be replicates.
    is_clear = (
        continues or sum(starts) >= 0.6 * len(starts) or not any(_is_bare(fields, i) for i in range(1, len(rows)))
    )
    doses = [field for field in fields if field.header.is_dose]
    # A lab that types 0 for one dose in the middle of the table does not mean 0 by a blank.
    types_zero = any(0 in row and set(row) != {0} for row in rows_of(doses)[1:])
    filled = {}
    for field in fields:
        own = _carried(field, [not start for start in starts]) if continues else field
        repeats = any(a and a == b for a, b in pairwise(field.cells))
        is_none = (repeats or is_clear) and not types_zero if take_turns else repeats and not _has_none(field)
        filled[field] = replace(own, blanks="none" if field in doses and is_none else "unsure")
    return filled


def _tells_treatment(field: Field) -> bool:
    return not numbers_replicates(field) and (field.header.sounds_set or words.has(field.name, "code"))


def _is_bare(fields: list[Field], row: int) -> bool:
    return not any(field.cells[row] for field in fields)


def _carried(field: Field, rows: Sequence[bool]) -> Field:
    """The column with each marked row repeating the one above."""
    cells = list(field.cells)
    for i in compress(range(1, len(cells)), rows[1:]):
        cells[i] = cells[i - 1]
    return replace(field, cells=cells)


def _is_setting(field: Field, before: Sequence[Field], first: int, journal: Journal) -> bool:
    is_across = any(read_value(tier).is_numeric for tier in field.tiers) or numbered_place(field.tiers) is not None
    if is_across or is_result(field, journal) or words.has(field.name, "note"):
        return False
    if describes_layout(field) or field.header.is_plainly_set:
        return True
    return len(before) < first and not any(map(numbers_replicates, before))
