"""Columns whose names say how the trial was laid out: replicates, blocks, totals, notes and the like."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from app.sheets.read import words
from app.sheets.read.answers import ColumnRole
from app.sheets.read.reasons import Reason, Why
from app.sheets.read.roles.totals import bounds_a_count
from app.sheets.read.structure import has_labels, has_result_cells, holds_results, holds_unknown_words, is_yes_no
from app.sheets.read.table import Field

Lead = Literal["code", "period", "date"]
"""A name that leaves the role to be settled once the factors are known."""
BLOCK_PREFIX = "Block: "
_SPREADS: tuple[ColumnRole, ...] = ("se", "sd")


def by_name(field: Field, fields: Sequence[Field]) -> tuple[ColumnRole | Lead, Why] | None:
    name = field.header.short
    if not field.counts:
        return "ignore", "it is empty"
    if field.name.casefold().startswith(BLOCK_PREFIX.casefold()):
        return "block", Reason.NAMED
    if words.has(name, "note") and not field.is_numeric:
        return "ignore", "it holds notes"
    if words.names(name, "bookkeeping"):
        return "ignore", "it belongs to the design's bookkeeping"
    before = fields[: fields.index(field)]
    if words.has(name, "transformed") and _has_original(field, fields):
        return "ignore", Reason.DERIVED
    if before and _holds_significance_letters(field, before[-1]):
        return "ignore", "it holds significance letters"
    if field.is_numeric and (statistic := _statistic(field, before)):
        return statistic
    if _counts_cultures(field) and bounds_a_count(field, fields):
        return "total", "what counts are out of"
    if _holds_dates(field):
        return "date", "it holds dates"
    if words.has(name, "given") and not _is_result(field) and not field.header.unit:
        return "given", "it can't be chosen"
    if _lists_cultivars(field):
        return "given", "it names the plants, which can't be chosen"
    return _unit_of_layout(field, before)


def _holds_significance_letters(field: Field, previous: Field) -> bool:
    is_lettered = all(re.fullmatch(r"a?b?c?d?e?f?g?h?i?j?", text) for text in field.counts)
    return is_lettered and previous.is_numeric and not previous.is_whole and not previous.header.is_plainly_set


def _holds_dates(field: Field) -> bool:
    """A spreadsheet may also make dates of doses and results, and numbers such as 45352 of dates."""
    is_named = words.has(field.name, "date")
    if field.kinds["date"] > field.counts.total() / 2:
        return is_named or not (field.header.is_dose or _is_result(field))
    is_given = words.has(field.name, "given", "crop")
    return is_named and not is_given and not _is_result(field) and (not field.is_numeric or field.numbers[0] > 30_000)


def _counts_cultures(field: Field) -> bool:
    if words.names(field.name, "explant"):
        # "Explant number" may also number them, and then no two in a treatment are the same.
        return any(a == b for a, b in pairwise(field.levels))
    rest = words.without(field.name, "starters", "plants")
    return words.has(field.name, "starters", "plants", "plated") and not words.has(rest, "higher")


def _lists_cultivars(field: Field) -> bool:
    """Names under "Plant" or "Banana". Plants may also be numbered, and banana may be added to the medium."""
    if not words.names(field.name, "crop") or field.is_numeric or is_yes_no(field):
        return False
    return not (words.names(field.name, "explant") and has_labels(field)) and holds_unknown_words(field)


def _has_original(field: Field, fields: Sequence[Field]) -> bool:
    """Whether the sheet also holds the "Roots" of "log roots"."""
    plain = [other for other in fields if other.is_numeric and not words.has(other.name, "transformed")]
    return partner(field, plain, "transformed") is not None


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


def _statistic(field: Field, before: Sequence[Field]) -> tuple[ColumnRole, Why] | None:
    """An error, an n or a total. SE may also be somatic embryos and Min minutes, but not after a result."""
    name = re.sub(r" #\d+$", "", field.header.short)
    follows_result = any(other.is_numeric and not other.header.is_plainly_set for other in before)
    if follows_result and name == "±":
        return "se", Reason.NAMED
    for role in _SPREADS if follows_result else ():
        if words.names(words.without(name, "mean"), role) or (words.has(name, role) and partner(field, before, role)):
            return role, Reason.NAMED
    if words.names(name, "derived") and any(holds_results(other) for other in before):
        return "ignore", Reason.DERIVED
    if not field.is_whole:
        return None
    if field.name.endswith((" n", "_n", ".n")) and partner(field, before, "n"):
        return "n", Reason.NAMED
    if field.name.casefold().endswith(" out of") and partner(field, before, "total"):
        return "total", "what counts are out of"
    if field.header.unit:
        return None
    is_n = bool(before) if name.casefold() == "n" else words.names(name, "n") and not _counts_up(field)
    if is_n and field.numbers[-1] > 0:
        return "n", Reason.NAMED
    if _is_total(name) or (words.names(name, "explant") and len(field.numbers) == 1 and field.numbers[0] > 1):
        return "total", "what counts are out of"
    return None


def _counts_up(field: Field) -> bool:
    return field.numbers[:2] == [1, 2]


def _is_total(name: str) -> bool:
    rest = words.without(name, "total", "plated", "each", "starters", "filler")
    if words.has(name, "plated", "each"):
        return not words.without(rest, "units_counted")
    if words.has(name, "total"):
        return not words.without(rest, "plants")
    return words.has(name, "starters") and not words.without(rest, "vessel")


def _names_occasions(field: Field) -> bool:
    return all(words.has(text, "period") or re.fullmatch(r"[Tt]\d", text) for text in field.counts)


def _unit_of_layout(field: Field, before: Sequence[Field]) -> tuple[ColumnRole | Lead, Why] | None:
    name = field.header.short
    if words.has(name, "period", "scoring") and not words.without(name, "scoring", "period", "start", "time", "filler"):
        return "period", Reason.NAMED
    if words.names(name, "time") and (field.header.unit in ("days", "weeks", "months") or _names_occasions(field)):
        return "period", Reason.NAMED
    if field.header.unit:
        return None
    if words.names(name, "block"):
        return "block", "it is allowed for, and never chosen"
    if words.names(name, "round") and (field.is_whole or not field.is_numeric):
        return "round", Reason.NAMED
    if words.names(name, "replicate") or (
        (name in "Rr" or words.names(name, "n")) and field.is_whole and _counts_up(field)
    ):
        return "vessel", "it numbers the replicates"
    if words.names(name, "vessel") and has_labels(field):
        return "vessel", "it names the vessels"
    if words.names(name, "explant") and has_labels(field):
        return "explant", "it numbers the explants"
    # Codes are not numbered 0, 25, 50.
    is_dosed = field.numbers[:1] == [0] and field.numbers[-1] >= 2 * len(field.numbers)
    if words.names(name, "code") and (has_labels(field) or not field.is_numeric) and not is_dosed:
        return "code", Reason.NAMED
    # "Number" or "Index" after the settings is a result, unless no two rows share it.
    is_serial = words.names(name, "serial", "filler")
    is_placed = len(field.counts) == len(field.cells) > 6 or not any(other.header.sounds_set for other in before)
    if is_serial and is_placed and has_labels(field) and (name != "N" or _counts_up(field)):
        return "code", Reason.NAMED
    return None
