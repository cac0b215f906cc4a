"""Columns that say another again: a dose in a second unit or as a coded level, or a mean beside its replicates."""

from dataclasses import replace

from app.lab.chemistry import units
from app.sheets.read import structure, words
from app.sheets.read.headers import identity
from app.sheets.read.journal import Journal
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import Field, rows_of


def drop_redundant(uses: list[Use]) -> None:
    for use in reversed(uses):
        if use.is_fixed:
            continue
        if use.is_factor:
            if twin := next((other for other in fields_of(uses, "factor") if _repeats(use.field, other)), None):
                use.take("ignore", f'it says "{twin.name}" again')
            elif plants := next((other for other in fields_of(uses, "given") if _describes(use.field, other)), None):
                use.take("ignore", f'it only describes "{plants.name}"')
        elif use.role == "response" and words.has(use.name, "mean"):
            factors = fields_of(uses, *FACTOR_ROLES)
            results = fields_of(uses[: uses.index(use)], "response")
            varied = [other for other in results if not structure.determine(factors, [other])]
            if factors and any(structure.holds_means([*factors, use.field], [*factors, other]) for other in varied):
                use.take("ignore", Reason.DERIVED)


def count_once(uses: list[Use], journal: Journal) -> None:
    """A treatment's one result, copied to each of its rows, would pass for replicates that agree perfectly."""
    groups = fields_of(uses, *FACTOR_ROLES, "round", "scoring")
    responses = [use for use in uses if use.role == "response"]
    if len(responses) < 2 or not groups or len(groups[0].cells) < 3 * structure.combinations(groups):
        return
    copied = [use for use in responses if len(use.field.numbers) > 2 and structure.determine(groups, [use.field])]
    for use in copied if len(copied) < len(responses) else ():
        rows = enumerate(rows_of(groups))
        kept = set({key: i for i, key in rows}.values())
        use.field = replace(use.field, cells=[cell * (i in kept) for i, cell in enumerate(use.field.cells)])
        journal.note(f'"{use.name}" is the same in all the rows of a treatment, and counts once for each.')


def _repeats(field: Field, other: Field) -> bool:
    unit, other_unit = field.header.unit, other.header.unit
    if not field.is_numeric:
        is_alike = field.header.substance is not None and field.header.substance == other.header.substance
    elif unit and other_unit:
        is_alike = unit != other_unit and identity(field.name) == identity(other.name)
        is_alike &= units.ratio(unit, other_unit, molar_mass=1) is not None
    else:
        is_alike = not unit and structure.are_centred(field.numbers) and not structure.are_centred(other.numbers)
    is_alike &= field is not other
    return is_alike and structure.determine([field], [other]) and structure.determine([other], [field])


def _describes(field: Field, given: Field) -> bool:
    """Such as each accession's altitude or family. A dose that differs between them was still set."""
    is_set = field.header.is_plainly_set and not words.has(field.name, "given")
    return field is not given and not is_set and structure.determine([given], [field])
