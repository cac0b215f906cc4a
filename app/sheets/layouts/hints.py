"""A first idea of which columns hold results, for steps that come before the roles are settled."""

from app.sheets import structure, words
from app.sheets.journal import Journal
from app.sheets.table import Field, Table

_LAYOUT = ("code", "replicate", "vessel", "explant", "block", "round", "serial", "period")


def is_result(field: Field, journal: Journal) -> bool:
    if role := journal.answer(field.name).role or journal.known_roles.get(field.name) or field.role:
        return role in ("response", "se", "sd") or (role == "ignore" and structure.is_plainly_measured(field))
    is_layout = (
        describes_layout(field)
        or words.has(field.name, "plated", "note")
        or words.names(words.without(field.name, "each"), "starters")
    )
    return not is_layout and structure.is_plainly_measured(field)


def describes_layout(field: Field) -> bool:
    name = field.header.short
    if not words.without(name, "filler") and name.isascii():
        return True
    is_given = words.has(name, "given") and not words.has(words.without(name, "given"), "higher", "lower")
    return is_given or words.has(name, "date") or any(words.names(name, kind) for kind in _LAYOUT)


def numbers_replicates(field: Field) -> bool:
    return any(words.names(field.header.short, kind) for kind in ("replicate", "vessel", "explant"))


def first_result(table: Table, journal: Journal) -> int:
    """The position of the first column of results, or of the last column if none is recognised."""
    return next((j for j, field in enumerate(table.fields) if is_result(field, journal)), len(table.fields) - 1)


def is_kept_whole(field: Field, journal: Journal) -> bool:
    """Whether a column's cells must not be taken apart."""
    role = journal.answer(field.name).role
    is_special = words.has(field.name, "note", "given", "date") or field.role not in (None, "factor")
    # The parts of a column that is ignored are ignored with it, unless they are named themselves.
    if role == "factor" or (role == "ignore" and not is_special and not is_result(field, journal)):
        return False
    return role is not None or field.name in journal.known_roles or is_special or is_result(field, journal)
