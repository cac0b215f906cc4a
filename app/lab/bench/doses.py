"""The units that a dose can have, and what each comes to in a litre."""

from app.errors import UserError
from app.lab.bench.shelf import Bottle, Shelf
from app.lab.chemistry import units
from app.lab.chemistry.formulas import molar_mass
from app.lab.chemistry.substances import Substance
from app.lab.words import listed, number

MG_PER_L = units.sizes("mg/L", "mass_concentration", "percentage")
MILLIMOLAR = units.sizes("mM", "molar_concentration")
ML_PER_L = units.sizes("mL/L", "volume_concentration", "percentage")
MINUTES = {unit: minutes for unit, minutes in units.sizes("min", "time").items() if minutes <= 60}
TIMES = "×"
OF_BOTTLE, AS_CHLORINE = "% of the bottle", "% available chlorine"
BLEACH = "NaOCl"
ETHANOL = "ethanol"
"""Its percentages are by volume, on the bottle too, so their ratio holds. They convert to nothing else."""


class BottleError(UserError):
    """A sterilant's bottle is unknown or too weak. `where` is the sterilant's name."""


class NoBottleError(BottleError):
    """The lab has not said how strong its bottle is."""


def written(value: float, unit: str | None) -> str:
    return number(value) + ("" if not unit else unit if unit.startswith("%") else f" {unit}")


def check_unit(unit: str | None, allowed: list[str]) -> str:
    if unit is None or unit not in allowed:
        why = f'"{unit}" is not a unit that fits here.' if unit else "The unit is missing."
        raise UserError(why, f"Give it in {listed(allowed, 12, 'or')}.")
    return unit


def is_multiple(unit: str | None) -> bool:
    return bool(unit and unit.startswith(TIMES))


def basal_in(unit: str | None) -> str:
    """The medium that a unit such as "× MS" names, if any."""
    return unit.removeprefix(TIMES).strip() if unit and is_multiple(unit) else ""


def per_litre(shelf: Shelf, name: str, value: float, unit: str | None) -> float:
    """mg of the anhydrous solid, or mL of the liquid, in a litre of medium."""
    substance = shelf.substance(name)
    if substance.liquid and substance.washes:
        raise UserError(f"Explant has {substance.name} only as a sterilant.", "Match it as one, or as a condition.")
    if substance.liquid:
        return value * ML_PER_L[check_unit(unit, [*ML_PER_L])]
    return _mg_per_l(shelf, name, value, unit)


def _mg_per_l(shelf: Shelf, name: str, value: float, unit: str | None) -> float:
    substance = shelf.substance(name)
    if unit in MILLIMOLAR and not substance.molar_mass:
        raise UserError(f"The molar mass of {substance.name} is not known.", "Give the dose by mass, such as mg/L.")
    unit = check_unit(unit, [*MG_PER_L, *MILLIMOLAR])
    if unit in MILLIMOLAR:
        return value * MILLIMOLAR[unit] * (substance.molar_mass or 0)
    return value * MG_PER_L[unit] / shelf.weighed(name).heavier


def chlorine_share() -> float:
    """The available chlorine in a unit mass of sodium hypochlorite."""
    return molar_mass("Cl2") / molar_mass(BLEACH)


def sterilant_mg_per_l(shelf: Shelf, name: str, value: float, unit: str | None) -> float:
    """A sterilant's strength; for ethanol, in µL/L."""
    substance = shelf.substance(name)
    if unit == OF_BOTTLE:
        return value / 100 * bottle_mg_per_l(substance, bottle_of(shelf, substance))
    if substance.name == ETHANOL:
        check_unit(unit, ["%"])
    if unit == AS_CHLORINE and substance.formula == BLEACH:
        return value * MG_PER_L["%"] / chlorine_share()
    return _mg_per_l(shelf, name, value, unit)


def bottle_of(shelf: Shelf, substance: Substance) -> Bottle:
    if bottle := shelf.bottle(substance):
        return bottle
    raise NoBottleError("The strength of your bottle is not known.", "Enter it from the label.", substance.name)


def bottle_mg_per_l(substance: Substance, bottle: Bottle) -> float:
    if bottle.unit == AS_CHLORINE and substance.formula != BLEACH:
        raise UserError("Available chlorine is converted for sodium hypochlorite only.", "Give the percentage itself.")
    if substance.name == ETHANOL and (bottle.unit != "%" or bottle.density):
        raise UserError("Ethanol is diluted by volume.", "Give its percentage by volume, with no density.")
    if bottle.unit in ("g/L", "mg/L"):
        return bottle.strength * MG_PER_L[bottle.unit]
    if bottle.strength > 100:
        raise UserError("A percentage can't be above 100.", "Check the label.")
    share = chlorine_share() if bottle.unit == AS_CHLORINE else 1.0
    return bottle.strength * MG_PER_L["%"] * (bottle.density or 1) / share
