"""Columns that could be what a count is out of, going by their numbers."""

from collections.abc import Sequence

from app.sheets import words
from app.sheets.table import Field


def number_pairs(first: Field, second: Field) -> list[tuple[float, float]]:
    pairs = zip(first.levels, second.levels, strict=True)
    return [(a, b) for a, b in pairs if isinstance(a, float) and isinstance(b, float)]


def bounds_a_count(field: Field, fields: Sequence[Field]) -> bool:
    """Whether a later column counts the cultures that rooted, died or the like, and never exceeds this one."""
    if not _is_count(field) or field.numbers[0] < 2 or field.header.sounds_set:
        return False
    if words.has(field.name, "share", "size", "lower", "score", "period"):
        return False
    return any(
        _is_count(count)
        and words.has(count.name, "share")
        and not words.has(count.name, "rate", "score", "size")
        and count.numbers[-1] > 1
        and all(part <= whole for part, whole in number_pairs(count, field))
        for count in fields[fields.index(field) + 1 :]
    )


def _is_count(field: Field) -> bool:
    if not field.is_whole or field.header.unit or field.header.out_of:
        return False
    return not any(value.unit or value.total or value.spread is not None for value in field.values.values())
