"""Columns that say another again: a dose in a second unit or as a coded level, or a mean beside its replicates."""

from collections import defaultdict
from statistics import fmean

from app.sheets import structure, units, words
from app.sheets.headers import identity
from app.sheets.meaning.uses import DERIVED, FACTOR_ROLES, Use, fields_of
from app.sheets.table import Field

_ROUNDING = 0.051


def drop_echoes(uses: list[Use]) -> None:
    for use in reversed(uses):
        if use.is_fixed or not use.field.is_numeric:
            continue
        if use.role == "factor":
            others = [other for other in fields_of(uses, "factor") if other is not use.field]
            if twin := next((other for other in others if _repeats(use.field, other)), None):
                use.take("ignore", f'it says "{twin.name}" again')
        elif use.role == "response" and words.has(use.name, "mean"):
            factors = fields_of(uses, *FACTOR_ROLES)
            if any(_averages(use.field, other, factors) for other in fields_of(uses[: uses.index(use)], "response")):
                use.take("ignore", DERIVED)


def _repeats(field: Field, other: Field) -> bool:
    unit, other_unit = field.header.unit, other.header.unit
    if unit and other_unit:
        is_alike = unit != other_unit and identity(field.name) == identity(other.name)
        is_alike &= units.ratio(unit, other_unit, molar_mass=1) is not None
    else:
        is_alike = not unit and structure.are_centred(field.numbers) and not structure.are_centred(other.numbers)
    return is_alike and structure.determine([field], [other]) and structure.determine([other], [field])


def _averages(field: Field, other: Field, factors: list[Field]) -> bool:
    """Whether each of its numbers is the mean of the other column over that row's treatment."""
    treatments = list(zip(*(factor.levels for factor in factors), strict=True))
    groups: dict[object, list[float]] = defaultdict(list)
    for treatment, value in zip(treatments, other.levels, strict=False):
        if isinstance(value, float):
            groups[treatment].append(value)
    means = {treatment: fmean(values) for treatment, values in groups.items()}
    return any(len(set(values)) > 1 for values in groups.values()) and all(
        treatment in means and abs(means[treatment] - value) <= _ROUNDING
        for treatment, value in zip(treatments, field.levels, strict=True)
        if isinstance(value, float)
    )
