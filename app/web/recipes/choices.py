"""What the bench's forms offer."""

from collections.abc import Iterable

from app.lab.chemistry.substances import Kind, Substance
from app.lab.recipes import doses, ions
from app.lab.recipes.questions import substances_named
from app.lab.recipes.setup import ELSEWHERE, SCOPES, Match
from app.services.recipes.recipes import SetupReview

Choices = dict[str, str]
KINDS: dict[Kind, str] = {
    "regulator": "Growth regulator",
    "additive": "Other additive",
    "sugar": "Sugar",
    "gel": "Gelling agent",
    "vitamin": "Vitamin",
    "macro": "Macro salt",
    "micro": "Micro salt",
    "iron": "Iron source",
    "sterilant": "Sterilant",
}
DOSE_UNITS = doses.DOSE_UNITS
PERCENTAGES = {
    "%": "% of the chemical itself",
    doses.OF_BOTTLE: "% of the bottle, as a dilution",
    doses.AS_CHLORINE: doses.AS_CHLORINE,
}
SOAK_UNITS = PERCENTAGES | {unit: unit for unit in ("g/L", "mg/L", "mM")}
_CATEGORY_ROLES = {
    "basal:": "The basal medium",
    "substances:": "Substances in the medium",
    "sterilants:": "Sterilants",
}
ON_TOP = {"": "In place of the medium's own", "on": "On top of the medium's own"}
BESIDE_SUCROSE = {"": "With the sucrose, or not?", "instead": "In place of the sucrose", "on": "On top of the sucrose"}


def same(values: Iterable[str]) -> Choices:
    return {value: value for value in values}


def names(substances: Iterable[Substance]) -> Choices:
    """Each substance and each of its hydrates, with the short name that a lab knows it by."""
    labels: Choices = {}
    for substance in sorted(substances, key=lambda each: each.label.casefold()):
        pairs = [(substance.name, substance.label), *((f.name, f.label) for f in substance.forms if substance.hydrates)]
        labels |= {name: name if name == label else f"{label} ({name})" for name, label in pairs}
    return labels


def roles_for(unit: str) -> str:
    """The roles, with spaces between, under which a unit is worth offering."""
    if unit in doses.MINUTES:
        return "time"
    if doses.is_multiple(unit):
        return "substance group strength named"
    if unit in (doses.OF_BOTTLE, doses.AS_CHLORINE):
        return "sterilant"
    also = " ion" if unit in doses.MILLIMOLAR else " strength" if unit in ("%", "g/L") else ""
    return f"substance substances sterilant sterilants named{also}"


def value_of(match: Match) -> str:
    return f"{match.role}:{match.target}" if match.role else ""


def meanings(review: SetupReview, key: str) -> dict[str, Choices]:
    """What a factor can stand for, under headings. A value is a role, a colon and a target."""
    inventory, factors, proposed = review.inputs.inventory, review.inputs.factors, review.inputs.setup.matches[key]
    unweighed = {"condition:": "A condition: nothing to weigh"}
    if proposed.target == ELSEWHERE or substances_named(inventory, factors[key], review.labels.get(key, ())):
        unweighed = {f"condition:{ELSEWHERE}": "Not in the medium: nothing to weigh"}
    if factors[key].kind == "category":
        return {"General": unweighed | _CATEGORY_ROLES}

    def as_role(role: str, choices: Choices, words: str = "{}") -> Choices:
        return {f"{role}:{value}": words.format(label) for value, label in choices.items()}

    substances = inventory.all_substances
    washes = names(each for each in substances if each.washes)
    groups = [group.name for group in inventory.all_groups] + ([proposed.target] if proposed.role == "group" else [])
    categories = {other: factor.label for other, factor in factors.items() if factor.kind == "category"}
    strengths = {"": "as below"} | {str(scope): words for scope, words in SCOPES.items()}
    return {
        "General": unweighed
        | {"ph:": "The pH of the medium"}
        | as_role("strength", strengths, "The basal medium's strength: {}")
        | as_role("named", categories, "The dose of what {} names"),
        "Groups of salts": as_role("group", same(groups)),
        **{
            f"In the medium: {words.lower()}": as_role("substance", names(s for s in substances if s.kind == kind))
            for kind, words in KINDS.items()
            if kind != "sterilant"
        },
        "Ions": as_role("ion", same(ions.SETTABLE), "{} in the medium"),
        "Sterilants": as_role("sterilant", washes, "Sterilant: {}"),
        "Times": {"time:": "The time in the sterilant"} | as_role("time", washes, "The time in {}"),
    }
