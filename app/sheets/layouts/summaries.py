"""Rows of averages, totals and statistics, which are not treatments."""

import re
from collections.abc import Collection
from math import fsum

from app.sheets import words
from app.sheets.journal import Journal, rows_with
from app.sheets.layouts.hints import first_result
from app.sheets.table import Field, Table

_REASON = "averages, totals or statistics"


def drop_summaries(table: Table, journal: Journal) -> Table:
    first = first_result(table, journal)
    lead = [field for field in table.fields[: max(first, 1)] if not field.is_heading]
    dropped = {row for field in lead for row in _labelled(field, table, journal.known_levels)}
    table = _without(table, dropped, journal)
    return _without(table, _unlabelled(table, first), journal)


def _without(table: Table, rows: set[int], journal: Journal) -> Table:
    if not rows:
        return table
    journal.skip((table.origins[i] for i in sorted(rows)), _REASON)
    return table.take([i for i in range(len(table)) if i not in rows])


def _labelled(field: Field, table: Table, known: Collection[object]) -> list[int]:
    texts = [] if words.has(field.name, "note") else field.texts_of("text", "missing")
    texts = [text for text in texts if text not in known]
    sure = [text for text in texts if _is_summary(text)]
    weak = [text for text in texts if words.says(_stem(text), "weak_summary") and _stem(text) != _stem(field.cells[0])]
    # "Low, Average, High" are the levels of a factor.
    if len(field.counts) <= 4 and not field.numbers and any(words.says(text, "grade") for text in texts):
        sure = []
    rows = rows_with(field, sure)
    # K1 and R close an orthogonal design's table, but may as well be codes or genotypes.
    if weak and (field.numbers or len(weak) < len(field.counts) / 2):
        tail = _tail(field, {*weak, *sure})
        rows += [
            i
            for i in rows_with(field, weak)
            if field.is_numeric or i - 1 in rows or (i >= tail and _is_short(table, i))
        ]
    heads = rows_with(field, [text for text in texts if words.opens_with(text, "statistics")])
    return rows + list(range(heads[0], len(table))) if heads and heads[0] > len(table) / 2 else rows


def _tail(field: Field, texts: set[str]) -> int:
    """Where the closing run of these texts begins."""
    return next((i + 1 for i in reversed(range(len(field.cells))) if field.cells[i] not in texts), 0)


def _is_short(table: Table, row: int) -> bool:
    label = next(field.cells[row] for field in table.fields if field.cells[row])
    is_statistic = bool(re.search(r"[%(±]", label)) or words.names(label, "se") or words.names(label, "sd")
    return is_statistic or any(field.cells[0] and not field.cells[row] for field in table.fields)


def _unlabelled(table: Table, first: int) -> set[int]:
    """Rows with no settings, which close each group with the mean or sum of the rows above."""
    lead, result = [field for field in table.fields[:first] if not field.is_heading], table.fields[first]
    if not lead or not all("" in field.cells for field in lead):
        return set()
    bare = [not any(cells) for cells in zip(*(field.cells for field in lead), strict=True)]
    ends = [i for i, is_bare in enumerate(bare) if is_bare and not any(bare[i + 1 : i + 2])]
    found, telling = set(), 0
    for start, end in zip([-1, *ends], ends, strict=False):
        *above, last = (level for level in (0.0, *result.levels[start + 1 : end + 1]) if isinstance(level, float))
        above = above[1:]
        rounding = 0.51 * 10.0 ** -len(re.sub(r"^[^.,]*[.,]?", "", result.cells[end]))
        if len(above) > 1 and min(abs(last - fsum(above) / len(above)), abs(last - fsum(above))) <= rounding:
            found.add(end)
            telling += last not in above
    return found if len(found) == len(ends) and telling >= max(len(ends) / 2, 1 if sum(bare) == 1 else 2) else set()


def _stem(text: str) -> str:
    return re.sub(r"[\d.,%()=<±]|\bat\b", " ", text).strip()


def _is_summary(text: str) -> bool:
    """Such as "Mean", "Total for T1" or "Treatment average". Spanish "media" is a mean, English "Media 1" is not."""
    last = words.fold(text).rpartition(" ")[2]
    if words.has(text, "code") and not words.has(words.without(text, "code"), "summary"):
        return words.says(text, "summary")
    return words.opens_with(text, "summary") or words.says(last, "summary")
