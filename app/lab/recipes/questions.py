"""What only the person who ran a trial can say about its factors. No recipe is made while one of these is open."""

import re
from collections.abc import Sequence

from app.errors import UserError
from app.lab.chemistry import catalogue, units
from app.lab.chemistry.substances import Substance
from app.lab.recipes import doses
from app.lab.recipes.setup import ELSEWHERE, Factors, Match, Setup
from app.lab.recipes.stocks import Inventory
from app.lab.text.words import listed
from app.lab.trial import Factor

_NEVER_AMOUNTS = ("time", "temperature", "photon_flux", "illuminance", "radiation", "rotation", "length", "area")
_MISTYPED_MOLAR = ("µm", "mm")


class OpenQuestionError(UserError):
    """Someone has yet to say how the trial was made."""


class UnitQuestionError(OpenQuestionError):
    """A factor's unit doesn't say how much is in a litre."""


class SucroseQuestionError(OpenQuestionError):
    """A tested sugar may have been given with the base medium's sucrose, or in its place."""


class PercentageQuestionError(OpenQuestionError):
    """A sterilant's percentage may be of the chemical, of the bottle, or of available chlorine."""


def open_question(
    inventory: Inventory, setup: Setup, key: str, factor: Factor, labels: Sequence[str]
) -> OpenQuestionError | None:
    """The first thing that is unsettled about one factor. `labels` are a category's levels."""
    match, where = setup.matches.get(key, Match()), factor.name
    if match.role is None:
        fix = "Choose a substance, add one, or make it a condition."
        return OpenQuestionError("It is not known what this stands for.", fix, where)
    if match.role == "condition":
        if match.target != ELSEWHERE and (names := substances_named(inventory, factor, labels)):
            fix = "Choose what it stands for, or say that it is not in the medium."
            return OpenQuestionError(f"This names {listed(names)}, and nothing would be weighed for it.", fix, where)
        return None
    if unknown := [f'"{label}"' for label in labels if label not in match.levels]:
        return OpenQuestionError(f"It is not known what {listed(unknown)} stands for.", "Say so below.", where)
    if needs_scale(inventory, factor, match) and match.scale is None:
        why = f'The unit "{factor.unit}" doesn\'t tell Explant how much to use.'
        return UnitQuestionError(why, "Say what 1 in this column comes to, and in which unit.", where)
    if could_replace_sucrose(inventory, setup, key) and not any(m.on_top or m.instead for m in _with_doses(setup, key)):
        why = "It is not known whether the medium had its sucrose as well."
        return SucroseQuestionError(why, "Choose in place of the sucrose, or on top of it.", where)
    if match.role == "sterilants" and doses.is_percentage(_with_doses(setup, key)[-1].unit):
        levels = {f'"{label}"': match.levels[label] for label in labels}
        if unsaid := [label for label, level in levels.items() if level.target and not level.unit]:
            why = f"A percentage of {listed(unsaid)} can be of the chemical itself, or of the bottle."
            return PercentageQuestionError(why, "Choose for each sterilant what the trial meant.", where)
    return None


def measures_a_condition(factor: Factor) -> bool:
    """Whether a factor's unit can't be that of a dose, even under a name such as "TDZ pulse (h)"."""
    is_plain = factor.kind == "number" and factor.unit not in _MISTYPED_MOLAR
    return is_plain and units.dimension(factor.unit) in _NEVER_AMOUNTS


def substances_named(inventory: Inventory, factor: Factor, labels: Sequence[str]) -> list[str]:
    """The known substances whose amount or choice a factor may be."""
    return [] if measures_a_condition(factor) else _mentioned(inventory, factor, labels)


def left_out(inventory: Inventory, setup: Setup, factors: Factors) -> list[str]:
    """A caution for each condition that names a substance of which the recipe has no dose."""
    names = [setup.base.gel, "sucrose", *(extra.substance for extra in setup.base.extras)]
    for match in setup.matches.values():
        names += [match.target, *(level.target for level in match.levels.values())]
    dosed = {substance.name for substance in map(inventory.find, filter(None, names)) if substance}
    cautions = []
    for key, factor in factors.items():
        if (match := setup.matches.get(key, Match())).role != "condition":
            continue
        if match.target == ELSEWHERE:
            cautions.append(f"Nothing is weighed for {factor.name}, which you said is not in the medium.")
        elif missing := [name for name in _mentioned(inventory, factor, ()) if name not in dosed]:
            cautions.append(f"{factor.name} gives no dose of {listed(missing)}, so none is weighed for it.")
    return cautions


def _mentioned(inventory: Inventory, factor: Factor, labels: Sequence[str]) -> list[str]:
    if factor.given:
        # Cultivars have codes such as "AC 12" and "B5".
        labels = [label for label in labels if len(label) > 2 and (catalogue.substance(label) or inventory.find(label))]
    names = []
    for text in (factor.label, *labels):
        names += [entry.name for entry in catalogue.substances_in(text)]
        names += [each.name for each in inventory.substances if _is_named_in(each, text)]
        names += [each.name for each in [inventory.find(text)] if each]
    return list(dict.fromkeys(names))


def _is_named_in(substance: Substance, text: str) -> bool:
    patterns = (rf"(?<!\w){re.escape(name)}(?![^\W\d])" for name in (substance.name, *substance.aliases))
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def needs_scale(inventory: Inventory, factor: Factor, match: Match) -> bool:
    """Whether a header's unit has to be turned into another, as with mg, mg/100 mL, or mL/L of a solid's stock."""
    if factor.kind != "number" or not factor.unit or match.role in ("condition", "ph"):
        return False
    substance = inventory.find(match.target) if match.role in ("substance", "sterilant") else None
    if substance and not substance.liquid and units.dimension(factor.unit) == "volume_concentration":
        return True
    return factor.unit not in doses.known_units(inventory)


def could_replace_sucrose(inventory: Inventory, setup: Setup, key: str) -> bool:
    """Whether a factor tests another sugar, in a trial that has sucrose and doesn't test it."""
    sucrose = inventory.substance("sucrose")
    if not setup.base.sucrose or any(sucrose in tested_in_medium(inventory, match) for match in setup.matches.values()):
        return False
    return any(substance.kind == "sugar" for substance in tested_in_medium(inventory, setup.matches[key]))


def tested_in_medium(inventory: Inventory, match: Match) -> list[Substance]:
    if match.role not in ("substance", "substances"):
        return []
    names = filter(None, [match.target, *(level.target for level in match.levels.values())])
    return list(filter(None, map(inventory.find, names)))


def has_doubtful_percentage(inventory: Inventory, factor: Factor, match: Match) -> bool:
    """Whether a sterilant is bought diluted, so that its percentage could be of the bottle."""
    substance = inventory.find(match.target) if match.role == "sterilant" and factor.unit == "%" else None
    if substance is None or substance.name == doses.ETHANOL:
        return False
    return substance.liquid or bool(inventory.bottles_of(substance))


def _with_doses(setup: Setup, key: str) -> list[Match]:
    """A factor's match, then that of any factor which gives the dose of what it names."""
    dosing = [match for match in setup.matches.values() if match.role == "named" and match.target == key]
    return [setup.matches[key], *dosing]
