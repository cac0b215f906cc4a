"""The units that a dose can have, and what each comes to in a litre."""

from app.errors import UserError
from app.lab.chemistry import units
from app.lab.chemistry.formulas import molar_mass
from app.lab.chemistry.substances import Substance
from app.lab.recipes.stocks import Bottle, Inventory
from app.lab.text.words import listed, number

MG_PER_L = units.sizes("mg/L", "mass_concentration", "percentage")
MILLIMOLAR = units.sizes("mM", "molar_concentration")
ML_PER_L = units.sizes("mL/L", "volume_concentration", "percentage")
DOSE_UNITS = list(MG_PER_L | MILLIMOLAR | ML_PER_L)
MINUTES = {unit: minutes for unit, minutes in units.sizes("min", "time").items() if minutes <= 60}
TIMES = "×"
OF_BOTTLE, AS_CHLORINE = "% of the bottle", "% available chlorine"
BLEACH = "NaOCl"
_ACTIVE_CHLORINE = {BLEACH: 1, "Ca(OCl)2": 2, "C3Cl2N3NaO3": 2}
"""By formula, the molecules of Cl2 that one formula unit oxidises as much as."""
_STRONGEST_SOLUTION = 20.0
"""Per cent. Calcium hypochlorite dissolves to about this, and the other solid sterilants are never kept so strong."""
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


def known_units(inventory: Inventory) -> list[str]:
    """Every unit that some factor's setting can be in."""
    multiples = [TIMES, *(f"{TIMES} {basal.name}" for basal in inventory.all_media)]
    return [*DOSE_UNITS, OF_BOTTLE, AS_CHLORINE, *multiples, *MINUTES]


def is_percentage(unit: str | None) -> bool:
    return unit in ("%", OF_BOTTLE, AS_CHLORINE)


def is_multiple(unit: str | None) -> bool:
    return bool(unit and unit.startswith(TIMES))


def basal_in(unit: str | None) -> str:
    """The medium that a unit such as "× MS" names, if any."""
    return unit.removeprefix(TIMES).strip() if unit and is_multiple(unit) else ""


def per_litre(inventory: Inventory, name: str, value: float, unit: str | None) -> float:
    """mg of the anhydrous solid, or mL of the liquid, in a litre of medium."""
    substance = inventory.substance(name)
    if substance.liquid and substance.washes:
        raise UserError(f"Explant has {substance.name} only as a sterilant.", "Match it as one, or as a condition.")
    if substance.liquid:
        return value * ML_PER_L[check_unit(unit, [*ML_PER_L])]
    return _mg_per_l(inventory, name, value, unit)


def _mg_per_l(inventory: Inventory, name: str, value: float, unit: str | None) -> float:
    substance = inventory.substance(name)
    if unit in MILLIMOLAR and not substance.molar_mass:
        raise UserError(f"The molar mass of {substance.name} is not known.", "Give the dose by mass, such as mg/L.")
    unit = check_unit(unit, [*MG_PER_L, *MILLIMOLAR])
    if unit in MILLIMOLAR:
        return value * MILLIMOLAR[unit] * (substance.molar_mass or 0)
    return value * MG_PER_L[unit] / inventory.weighed(name).heavier


def chlorine_share(substance: Substance) -> float:
    """The available chlorine in a unit mass of a sterilant."""
    if substance.formula not in _ACTIVE_CHLORINE:
        why = "Available chlorine is converted for NaDCC and hypochlorite only."
        raise UserError(why, "Give the percentage itself.")
    return _ACTIVE_CHLORINE[substance.formula] * molar_mass("Cl2") / molar_mass(substance.formula)


def is_of_bottle(substance: Substance, unit: str | None) -> bool:
    """Whether a dose says how far the bottle is diluted, whatever its strength."""
    return unit == OF_BOTTLE or (substance.liquid and units.dimension(unit) == "volume_concentration")


def sterilant_mg_per_l(inventory: Inventory, name: str, value: float, unit: str | None) -> float:
    """A sterilant's strength; for ethanol, in µL/L."""
    substance = inventory.substance(name)
    if is_of_bottle(substance, unit):
        ml_per_l = value * ML_PER_L.get(unit or "", ML_PER_L["%"])
        return ml_per_l / 1000 * bottle_mg_per_l(substance, bottles_of(inventory, substance)[0])
    if substance.name == ETHANOL:
        check_unit(unit, ["%"])
    if unit == AS_CHLORINE:
        return value * MG_PER_L["%"] / chlorine_share(substance)
    return _mg_per_l(inventory, name, value, unit)


def bottles_of(inventory: Inventory, substance: Substance) -> list[Bottle]:
    if bottles := inventory.bottles_of(substance):
        return bottles
    raise NoBottleError("The strength of your bottle is not known.", "Enter it from the label.", substance.name)


def is_powder(substance: Substance, bottle: Bottle) -> bool:
    if bottle.state or substance.liquid:
        return bottle.state == "powder"
    return is_percentage(bottle.unit) and not bottle.density and bottle.strength > _STRONGEST_SOLUTION


def bottle_mg_per_l(substance: Substance, bottle: Bottle) -> float:
    """The sterilant in a litre of a solution, or in a kilogram of a powder."""
    share = chlorine_share(substance) if bottle.unit == AS_CHLORINE else 1.0
    if substance.name == ETHANOL and (bottle.unit != "%" or bottle.density):
        raise UserError("Ethanol is diluted by volume.", "Give its percentage by volume, with no density.")
    if bottle.state == "powder" and substance.liquid:
        raise UserError(f"Explant has {substance.name} only as a solution.", "Choose a solution.")
    if bottle.state == "powder" and (bottle.density or not is_percentage(bottle.unit)):
        raise UserError("A powder's strength is a percentage of its weight.", "Give that, with no density.")
    if not is_percentage(bottle.unit):
        return bottle.strength * MG_PER_L[bottle.unit]
    if bottle.strength > 100:
        raise UserError("A percentage can't be above 100.", "Check the label.")
    return bottle.strength * MG_PER_L["%"] * (bottle.density or 1) / share
