"""Columns whose names say how the trial was laid out: replicates, blocks, totals, notes and the like."""

from collections.abc import Sequence
from typing import Literal

from app.sheets import words
from app.sheets.answers import Role
from app.sheets.structure import has_labels, has_result_cells
from app.sheets.table import Field

Lead = Literal["code", "period", "date"]
"""A name that leaves the role to be settled once the factors are known."""
BLOCK_PREFIX = "Block: "


def by_name(field: Field, fields: Sequence[Field]) -> tuple[Role | Lead, str] | None:
    name = field.header.short
    if not field.counts:
        return "ignore", "it is empty"
    if field.name.casefold().startswith(BLOCK_PREFIX.casefold()):
        return "block", "its name"
    if words.has(name, "note") and not field.is_numeric:
        return "ignore", "it holds notes"
    if found := _statistic(field, fields):
        return found
    if field.kinds["date"] > field.counts.total() / 2 and not field.header.is_dose and not _is_result(field):
        return "date", "it holds dates"
    if words.has(name, "given") and not _is_result(field) and not field.header.unit:
        return "given", "it can't be chosen"
    return _unit_of_layout(field)


def _is_result(field: Field) -> bool:
    name = words.without(field.header.short, "given", "date", "start")
    return words.has(name, "higher", "lower", "unsure") or has_result_cells(field)


def partner(field: Field, others: Sequence[Field], *groups: str) -> Field | None:
    """The column that this one names besides its own word, as "Shoots SE" names "Shoots"."""
    for other in others:
        for stem in (other.name, other.header.short):
            if field.name.startswith(stem) and other is not field and words.says(field.name[len(stem) :], *groups):
                return other
    rest = set(words.without(field.header.short, *groups, "filler").split())
    named = [(set(words.without(other.header.short, "mean", "filler").split()), other) for other in others]
    matches = [(len(name), i) for i, (name, other) in enumerate(named) if rest and rest <= name and other is not field]
    return named[min(matches)[1]][1] if matches else None


def _statistic(field: Field, fields: Sequence[Field]) -> tuple[Role, str] | None:
    name = field.header.short
    if not field.is_numeric:
        return None
    before = fields[: fields.index(field)]
    spreads: tuple[Role, ...] = ("sd", "se")
    for role in reversed(spreads):
        is_bare = words.names(words.without(name, "mean"), role) or (role == "se" and name == "±")
        # SE can also be somatic embryos: as an error, it follows a result.
        follows = any(other.is_numeric and not other.header.sounds_set for other in before)
        if follows and (is_bare or (words.has(name, role) and partner(field, before, role))):
            return role, "its name"
    if words.names(name, "derived") and not (words.has(name, "given") and field.is_whole and not before):
        return "ignore", "it is worked out from other columns"
    if not field.is_whole:
        return None
    if field.name.endswith(" n") and partner(field, before, "n"):
        return "n", "its name"
    if field.name.casefold().endswith(" out of") and partner(field, before, "total"):
        return "total", "what counts are out of"
    if field.header.unit:
        return None
    last = words.fold(name).rpartition(" ")[2]
    if (name.casefold() == "n" and before) or (words.names(name, "n") and last != "n" and not _counts_up(field)):
        return ("n", "its name") if field.numbers[-1] > 0 else None
    if _is_total(name):
        return "total", "what counts are out of"
    if words.names(name, "explant") and len(field.numbers) == 1 and field.numbers[0] > 1:
        return "total", "what counts are out of"
    return None


def _counts_up(field: Field) -> bool:
    return field.numbers[:2] == [1, 2]


def _is_total(name: str) -> bool:
    rest = words.without(name, "total", "plated", "starters", "filler")
    if words.has(name, "plated"):
        return not words.without(rest, "units_counted")
    if words.has(name, "total"):
        return not words.without(rest, "plants")
    return words.has(name, "starters") and not rest


def _unit_of_layout(field: Field) -> tuple[Role | Lead, str] | None:
    name = field.header.short
    if words.has(name, "date") and not field.is_numeric and not _is_result(field):
        return "date", "it holds dates"
    if words.has(name, "period", "scoring") and not words.without(name, "scoring", "period", "start", "time", "filler"):
        return "period", "its name"
    if words.names(name, "time") and field.header.unit in ("days", "weeks", "months"):
        return "period", "its name"
    if field.header.unit:
        return None
    if words.names(name, "block"):
        return "block", "it is allowed for, and never chosen"
    if words.names(name, "round") and (field.is_whole or not field.is_numeric):
        return "round", "its name"
    if words.names(name, "replicate") or (words.names(name, "n") and field.is_whole and _counts_up(field)):
        return "vessel", "it numbers the replicates"
    if words.names(name, "vessel") and has_labels(field):
        return "vessel", "it names the vessels"
    if words.names(name, "explant") and has_labels(field):
        return "explant", "it numbers the explants"
    if words.names(name, "code") and (has_labels(field) or not field.is_numeric):
        return "code", "its name"
    if (
        (words.names(name, "serial") or words.names(name, "filler"))
        and has_labels(field)
        and (name != "N" or _counts_up(field))
    ):
        return "code", "its name"
    return None
