"""Roles checked against the whole design: a factor must vary, and a round must hold several treatments."""

from app.sheets.read import structure, words
from app.sheets.read.journal import Journal
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.codes import numbers_treatments, settle_code
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import Field


def check_against_design(uses: list[Use], journal: Journal) -> None:
    factors = fields_of(uses, *FACTOR_ROLES)
    any_varies = any(map(structure.varies, factors))
    for use in (use for use in uses if not use.is_fixed):
        field = use.field
        is_crossed = use.role in ("n", "total") and structure.is_crossed(field, factors)
        is_typed_round = use.role == "round" and field.sources[0] is not None
        if use.is_factor and any_varies and not structure.varies(field) and not journal.answer(use.name).role:
            use.hold_constant()
        elif is_typed_round and len(field.counts) > 3 and structure.determine([field], factors):
            settle_code(use, uses, journal)
        elif use.role == "response" and len(field.cells) > 11 and field.levels == list(range(1, len(field.cells) + 1)):
            ask_role(use, journal, "ignore", text=f'"{use.name}" counts up from 1, as row numbers do. What is it?')
        elif use is uses[0] and numbers_treatments(use, factors):
            use.take("ignore", "it numbers the treatments or rows")
        elif is_crossed and use.role == "n" and structure.is_counter(field):
            use.take("vessel", "it numbers the replicates")
        elif is_crossed and (use.role == "n" or words.has(field.name, "vessel")):
            ask_role(use, journal, "factor")


def settle_kinds(uses: list[Use]) -> None:
    """A factor whose cells are no amounts is a category."""
    for use in uses:
        if use.role == "factor" and not use.known and not _is_amount(use.field):
            use.role = "category"


def _is_amount(field: Field) -> bool:
    """Whether a factor's cells are numbers, and not labels such as 1a and 1b."""
    if words.has(field.name, "kind") and not field.header.is_dose and structure.is_counter(field):
        return words.has(field.name, "amount", "time", "period")
    # 1/2 is a strength, but 16/8 is a photoperiod and 70/30 a mixture.
    fractions = [(value.number, value.total or 0) for value in field.values.values() if value.kind == "fraction"]
    if any(not 0 < top < bottom <= 20 or top + bottom == 24 for top, bottom in fractions):
        return False
    lettered = sum(field.counts[text] for text, value in field.values.items() if value.marks.strip("*†‡ "))
    is_dose = field.header.is_dose and bool(field.numbers) and len(field.texts_of("text")) <= 2
    return (field.is_numeric or is_dose or not field.texts_of("text", "range")) and lettered <= field.counts.total() / 2
