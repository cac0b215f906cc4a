"""A treatment's settings, sorted by what they mean at the bench."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from app.errors import UserError
from app.lab.chemistry.formulas import check_characters
from app.lab.chemistry.substances import Substance
from app.lab.recipes.doses import is_percentage
from app.lab.recipes.questions import open_question
from app.lab.recipes.setup import Factors, LabelMatch, Match, MatchRole, Setup
from app.lab.recipes.stocks import Inventory
from app.lab.trial import Factor, Setting, Settings


@dataclass(frozen=True)
class Meaning:
    """One setting, with what a category names filled in."""

    factor: Factor
    match: Match
    role: MatchRole
    target: str
    value: float
    rivals: tuple[str, ...] = ()
    """What the category's other labels name."""

    @property
    def name(self) -> str:
        return self.factor.label if self.target in ("", self.match.target) else f"{self.factor.label} ({self.target})"


@contextmanager
def about(where: str) -> Iterator[None]:
    """Say which factor an error is about."""
    try:
        yield
    except UserError as error:
        raise type(error)(error.why, error.fix, error.where or where) from None


def check_own_formula(inventory: Inventory, substance: Substance) -> None:
    """Refuse a substance of the lab's own whose formula is mistyped.

    An inventory from an earlier release may hold a mistyped formula, and with it a wrong molar mass.
    """
    if substance in inventory.substances:
        with about(f"{substance.name} in your stocks"):
            check_characters(substance.formula)


def meanings(inventory: Inventory, setup: Setup, factors: Factors, settings: Settings) -> list[Meaning]:
    """What each setting means, in the factors' order, leaving out the conditions."""
    values = dict(zip(factors, settings, strict=True))
    for key, factor in factors.items():
        labels = [str(values[key])] if factor.kind == "category" else []
        if question := open_question(inventory, setup, key, factor, labels):
            raise question
    meant = []
    for key, factor in factors.items():
        with about(factor.name):
            meant.append(_meaning(setup, key, factor, values))
    return [meaning for meaning in meant if meaning]


def conditions(setup: Setup, factors: Factors, settings: Settings) -> list[tuple[Factor, Setting]]:
    pairs = zip(factors.items(), settings, strict=True)
    return [(factor, value) for (key, factor), value in pairs if setup.matches[key].role == "condition"]


def _meaning(setup: Setup, key: str, factor: Factor, values: dict[str, Setting]) -> Meaning | None:
    match, value = setup.matches[key], values[key]
    if match.role is None or match.role == "condition":
        return None
    if match.role in ("basal", "substances", "sterilants"):
        level = match.levels[str(value)]
        if match.role == "basal":
            return Meaning(factor, match, "basal", level.target, -1 if level.amount is None else level.amount)
        if any(other.role == "named" and other.target == key for other in setup.matches.values()):
            return None
        if level.target and level.amount is None:
            raise UserError(f'The dose of "{value}" is not known.', "Enter it, or say which factor gives it.")
        return _named(factor, match, match, level, level.amount or 0.0)
    if isinstance(value, str) or value < 0:
        raise UserError(f'"{value}" is not an amount.', "Give a number that is 0 or more.")
    value *= match.scale or 1
    if match.role != "named":
        return Meaning(factor, match, match.role, match.target, value)
    category = setup.matches.get(match.target)
    if category is None or match.target not in values or category.role not in ("substances", "sterilants"):
        raise UserError("The factor that should name its substance doesn't.", "Match that one to substances.")
    return _named(factor, match, category, category.levels[str(values[match.target])], value)


def _named(factor: Factor, match: Match, category: Match, level: LabelMatch, value: float) -> Meaning:
    rivals = tuple(each.target for each in category.levels.values() if each.target)
    role: MatchRole = "substance" if category.role == "substances" else "sterilant"
    if level.unit and not is_percentage(match.unit):
        raise UserError("A kind of percentage is chosen, and the doses are not in %.", "Make the two agree.")
    match = match.model_copy(update={"on_top": match.on_top or category.on_top, "unit": level.unit or match.unit})
    return Meaning(factor, match, role, level.target, value, rivals)
