"""What the bench's forms offer."""

from collections.abc import Iterable

from app.lab.bench import doses, ions
from app.lab.bench.setup import SCOPES, Factors, Match
from app.lab.bench.shelf import Shelf
from app.lab.chemistry.substances import Kind, Substance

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
DOSE_UNITS = [*dict.fromkeys([*doses.MG_PER_L, *doses.MILLIMOLAR, *doses.ML_PER_L])]
PERCENTAGES = {
    "%": "% of the chemical itself",
    doses.OF_BOTTLE: "% of the bottle, as a dilution",
    doses.AS_CHLORINE: doses.AS_CHLORINE,
}
SOAK_UNITS = PERCENTAGES | {unit: unit for unit in ("g/L", "mg/L", "mM")}
CATEGORY_ROLES = {
    "condition": "A condition: nothing to weigh",
    "basal": "The basal medium",
    "substances": "Substances in the medium",
    "sterilants": "Sterilants",
}


def same(values: Iterable[str]) -> Choices:
    return {value: value for value in values}


def names(substances: Iterable[Substance]) -> Choices:
    """Each substance and each of its hydrates, with the short name that a lab knows it by."""
    found: Choices = {}
    for substance in sorted(substances, key=lambda each: each.label.casefold()):
        pairs = [(substance.name, substance.label), *((f.name, f.label) for f in substance.forms if substance.hydrates)]
        found |= {name: name if name == label else f"{label} ({name})" for name, label in pairs}
    return found


def units(shelf: Shelf) -> Choices:
    multiples = [doses.TIMES, *(f"{doses.TIMES} {basal.name}" for basal in shelf.all_media)]
    return same([*DOSE_UNITS, doses.OF_BOTTLE, doses.AS_CHLORINE, *multiples, *doses.MINUTES])


def roles_for(unit: str) -> str:
    """The roles, with spaces between, under which a unit is worth offering."""
    if unit in doses.MINUTES:
        return "time"
    if doses.is_multiple(unit):
        return "substance group strength named"
    if unit in (doses.OF_BOTTLE, doses.AS_CHLORINE):
        return "sterilant sterilants named"
    also = " ion" if unit in doses.MILLIMOLAR else " strength" if unit in ("%", "g/L") else ""
    return f"substance substances sterilant sterilants named{also}"


def value_of(match: Match) -> str:
    return f"{match.role}:{match.target}" if match.role else ""


def meanings(shelf: Shelf, factors: Factors, proposed: Match) -> dict[str, Choices]:
    """What a number can stand for, under headings. A value is a role, a colon and a target."""

    def as_role(role: str, choices: Choices, words: str = "{}") -> Choices:
        return {f"{role}:{value}": words.format(label) for value, label in choices.items()}

    substances = shelf.all_substances
    washes = names(each for each in substances if each.washes)
    groups = [group.name for group in shelf.all_groups] + ([proposed.target] if proposed.role == "group" else [])
    categories = {
        key: factor.label for key, factor in factors.items() if factor.kind == "category" and not factor.given
    }
    strengths = {"": "as below"} | {str(scope): words for scope, words in SCOPES.items()}
    return {
        "General": {"condition:": CATEGORY_ROLES["condition"], "ph:": "The pH of the medium"}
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
