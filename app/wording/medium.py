"""A treatment as labs write it: "MS + 2 mg/L mT + 0.08 mg/L IBA"."""

from collections.abc import Sequence

from app.lab.chemistry import units
from app.lab.chemistry.catalogue import substances_in
from app.lab.text.words import amount, describe, number
from app.lab.trial import Factor, Settings
from app.lab.trial.dose_scale import is_signal
from app.lab.trial.layout import Layout
from app.lab.trial.subject import Constant


def basal_of(constants: Sequence[Constant]) -> str:
    """The basal medium that a trial's files name, if they name one throughout."""
    return next((each.setting for each in constants if isinstance(each.setting, str) and _is_basal(each.setting)), "")


def as_written(layout: Layout, settings: Settings, basal: str = "") -> str:
    """The basal medium, what is added to it, and then any conditions. Given factors and doses of 0 are left out."""
    bases: list[str] = []
    changed: list[str] = []
    added: list[str] = []
    conditions: list[str] = []
    columns = [column for column in layout.wide_columns if not column.factor.given]
    in_use = [
        column
        for column in columns
        if not column.only_at or settings[column.only_at[0]] == layout.labels[column.only_at[0]][column.only_at[1]]
    ]
    # A dose of a substance that the trial never had has no column, and must not go unsaid.
    if any(settings[source] for source in {each.source for each in columns} - {each.source for each in in_use}):
        return describe(layout.factors, settings, with_given=False)
    for column in in_use:
        factor, value = column.factor, settings[column.source]
        if isinstance(value, str) and _is_basal(value):
            bases.append(value)
        elif isinstance(value, str) and substances_in(value):
            added.append(value)
        elif isinstance(value, str):
            conditions.append(f"{factor.label} {value}")
        elif units.is_strength(factor.unit) and _is_basal(factor.label):
            bases.append(f"{number(value)}× {factor.label}")
        elif units.is_strength(factor.unit):
            basal = (factor.unit or "").partition(" ")[2] or basal
            changed += [f"{number(value)}× {factor.label}"] * (value != 1)
        elif _is_dose(factor):
            added += [f"{amount(value, factor)} {factor.label}"] if value else []
        elif value:
            conditions.append(f"{factor.label} {amount(value, factor)}")
    base = " with ".join(filter(None, [" + ".join(bases) or basal, ", ".join(changed)]))
    medium = " + ".join(filter(None, [base, *added]))
    hormones = [column for column in columns if column.factor.kind == "number" and is_signal(column.factor)]
    if hormones and not any(column.values(layout.encode([settings]))[0] for column in hormones):
        medium = f"{medium}, no hormones" if medium else "No hormones"
    return ", ".join(filter(None, [medium, *conditions])) or describe(layout.factors, settings, with_given=False)


def _is_basal(name: str) -> bool:
    return [entry.kind for entry in substances_in(name)] == ["basal"]


def _is_dose(factor: Factor) -> bool:
    dimension = units.dimension(factor.unit)
    return dimension in units.DOSES or (dimension == "percentage" and factor.substance is not None)
