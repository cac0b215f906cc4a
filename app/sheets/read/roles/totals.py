"""Columns that could be what a count is out of, going by their numbers."""

from collections.abc import Sequence

from app.sheets.read import words
from app.sheets.read.structure import number_pairs
from app.sheets.read.table import Field


def is_steady(field: Field) -> bool:
    """About as many cultures go into each treatment, while results differ widely."""
    return field.numbers[0] >= 8 and field.numbers[-1] <= 1.4 * field.numbers[0]


def bounds_a_count(field: Field, fields: Sequence[Field]) -> bool:
    """Whether another column counts the cultures that rooted, died or the like, and never exceeds this one."""
    if not field.is_count or field.numbers[0] < 2 or field.header.sounds_set:
        return False
    if words.has(field.name, "size", "score", "period") or (words.has(field.name, "lower") and len(field.numbers) > 1):
        return False
    # A total comes before its counts, under a name of its own, unless its steady numbers give it away.
    later = [] if words.has(field.name, "share") else fields[fields.index(field) + 1 :]
    return any(
        count.is_count
        and count is not field
        and words.has(count.name, "share")
        and not words.has(count.name, "rate", "score", "size")
        and count.numbers[-1] > 1
        and all(part <= whole for part, whole in number_pairs(count, field))
        for count in (fields if is_steady(field) else later)
    )
