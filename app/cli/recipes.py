"""`explant recipe`: from flags to a printed recipe."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from app.cli.options import contents
from app.cli.printing import print_json, print_list, print_table
from app.errors import UserError
from app.lab.chemistry import units
from app.lab.recipes import doses, questions
from app.lab.recipes.composition import is_sugar_alcohol
from app.lab.recipes.documents import recipe_document
from app.lab.recipes.measures import volume
from app.lab.recipes.recipe import SOAK_ML, Recipe, RecipeInputs, UncheckedBasalError, make_recipe
from app.lab.recipes.setup import ELSEWHERE, Base, Match, Setup
from app.lab.recipes.steps import Step
from app.lab.recipes.stock_editing import check_inventory, put, valid
from app.lab.recipes.stocks import Bottle, Inventory, Stock
from app.lab.text.words import number, parse_number
from app.lab.trial import Factor, Setting, Settings
from app.services.recipes.matching import basal_level, is_bleach, propose, proposed_basal, substance_named
from app.sheets.read.headers import read_header

_WITH_UNIT = re.compile(r"([-+−]?[\d.,]+(?:[eE][-+]?\d+)?)\s*(.*)", re.DOTALL)
_UNKNOWN = 'Add it on the Stocks page and pass --shelf, or pass --condition "{}" if nothing is weighed.'
_PERCENTAGES = f'Name it "NaOCl (%)", "NaOCl ({doses.AS_CHLORINE})" or "NaOCl ({doses.OF_BOTTLE})" in --set.'
_FIXES: dict[type[UserError], str] = {
    questions.UnitQuestionError: "Give the dose in a unit such as mg/L, g/L or µM.",
    questions.SucroseQuestionError: "Pass --sucrose 30 to keep it, or --sucrose 0 to leave it out.",
    questions.PercentageQuestionError: _PERCENTAGES,
}


def _pair(text: str) -> tuple[str, str]:
    name, _, value = (" ".join(part.split()) for part in text.rpartition("="))
    if not name or not value:
        raise UserError(f'"{text}" needs a name and a value.', "Write it as NAME=VALUE.")
    return name, value


def inventory_from(
    file: Path | None, bottles: Sequence[str], hydrates: Sequence[str], stocks: Sequence[str]
) -> Inventory:
    try:
        inventory = check_inventory(Inventory.model_validate_json(contents(file))) if file else Inventory()
    except ValidationError:
        raise UserError("This is not a file of stocks.", "Download it from the Stocks page.", str(file)) from None
    for name in hydrates:
        if not (form := inventory.stated(name)):
            raise UserError(f'"{name}" names no hydrate.', 'Write it as "MnSO4.H2O" or "CaCl2 anhydrous".')
        inventory = inventory.changed(hydrates=inventory.hydrates | {form.substance.name: form.water})
    items: list[Bottle | Stock] = []
    for name, value in map(_pair, bottles):
        strength, unit = parts.groups() if (parts := _WITH_UNIT.fullmatch(value)) else (value, "")
        name = substance_named(inventory, name) or name
        items.append(valid(Bottle, name=name, strength=parse_number(strength, name), unit=unit or "%"))
    items += [valid(Stock, name=name, strength=parse_number(value, name)) for name, value in map(_pair, stocks)]
    # A flag stands in for the file's bottles or stocks of its substance.
    flagged = {(type(item), inventory.substance(item.name)) for item in items}
    inventory = inventory.changed(
        bottles=[each for each in inventory.bottles if (Bottle, inventory.find(each.name)) not in flagged],
        stocks=[each for each in inventory.stocks if (Stock, inventory.find(each.name)) not in flagged],
    )
    for item in items:
        inventory = put(inventory, item)
    return inventory


def _setting(text: str) -> tuple[Factor, Setting]:
    """Read one setting. The unit may stand in the name, as in a sheet's header, or after the number."""
    name, value = _pair(text)
    header, with_unit = read_header(name), _WITH_UNIT.fullmatch(value)
    unit = (
        with_unit
        and with_unit[2]
        and (units.usual(with_unit[2], dose=True) or read_header(f"dose ({with_unit[2]})").unit)
    )
    if with_unit and (unit or not with_unit[2]):
        if unit and header.unit and unit != header.unit:
            raise UserError(f"It has two units, {header.unit} and {unit}.", "Give one.", name)
        return Factor(name=name, short=header.short, unit=header.unit or unit or None), parse_number(with_unit[1], name)
    if header.unit:
        parse_number(value, name)
    return Factor(name=name, kind="category"), value


def inputs_from(
    inventory: Inventory, texts: Sequence[str], conditions: Sequence[str], basal: str | None, base: dict[str, float]
) -> tuple[RecipeInputs, Settings]:
    pairs = [_setting(text) for text in texts]
    factors = {factor.name: factor for factor, _ in pairs}
    if len(factors) < len(pairs):
        raise UserError("A name is set twice.", "Give each one --set.")
    labels = {factor.name: [str(value)] if factor.kind == "category" else [] for factor, value in pairs}
    matches = propose(inventory, factors, labels)
    in_percent = any(match.role == "named" and match.unit == "%" for match in matches.values())
    for name, factor in factors.items():
        if {name, factor.label} & {*conditions}:
            is_substance = questions.substances_named(inventory, factor, labels[name])
            matches[name] = Match(role="condition", target=ELSEWHERE if is_substance else "")
        else:
            matches[name] = _settled(inventory, factor, matches[name], "sucrose" in base, in_percent)
    if basal and (level := basal_level(inventory, basal)) and level.amount is not None:
        if base.get("strength", 1) != 1:
            raise UserError("The strength is given twice.", "Leave it out of --basal, or leave out --strength.")
        basal, base = level.target, base | {"strength": level.amount}
    basal = basal or proposed_basal(inventory, matches.values())
    setup = Setup(base=valid(Base, basal=basal, **base), matches=matches)
    for name, factor in factors.items():
        if question := questions.open_question(inventory, setup, name, factor, labels[name]):
            raise UserError(question.why, _FIXES.get(type(question), _UNKNOWN.format(name)), name)
    return RecipeInputs(inventory, setup, factors), tuple(value for _, value in pairs)


def _settled(inventory: Inventory, factor: Factor, match: Match, keeps_sucrose: bool, in_percent: bool) -> Match:
    """A proposed match, with the answers that the command's own conventions give."""
    if match.role is None:
        why = "This is not a substance, group or ion that Explant knows."
        raise UserError(why, _UNKNOWN.format(factor.name), factor.name)
    if match.role == "sterilant" and match.unit is None and inventory.substance(match.target).formula == doses.BLEACH:
        raise UserError("It is not clear which percentage is meant.", _PERCENTAGES, factor.name)
    if match.role == "sterilants" and in_percent:
        # Under a chemical's name, a percentage is of that chemical. Under a product's, it could be either.
        plain = {label: each.model_copy(update={"unit": "%"}) for label, each in match.levels.items()}
        return match.model_copy(update={"levels": match.levels if any(map(is_bleach, plain)) else plain})
    sugars = [each for each in questions.tested_in_medium(inventory, match) if each.kind == "sugar"]
    if sugars and inventory.substance("sucrose") not in sugars:
        is_food = not any(map(is_sugar_alcohol, sugars))
        return match.model_copy(update={"on_top": keeps_sucrose, "instead": is_food and not keeps_sucrose})
    return match


def show(
    inputs: RecipeInputs,
    settings: Settings,
    litres: float | None,
    vessels: int | None,
    ml_each: float | None,
    json: bool,
) -> None:
    poured = (vessels, ml_each) if vessels and ml_each and ml_each > 0 else None
    if (vessels, ml_each) != (None, None) and (not poured or litres is not None):
        raise UserError("The volume is not clear.", "Give --litres, or both --vessels and --ml-each.")
    ml = poured[0] * poured[1] if poured else 1000 * (1 if litres is None else litres)
    try:
        recipe = make_recipe(inputs, settings, ml, SOAK_ML if inputs.setup.base.basal else ml, poured)
    except doses.BottleError as error:
        raise UserError(error.why, f'{error.fix} Use --bottle "{error.where}=PERCENT".', error.where) from None
    except UncheckedBasalError as error:
        table = ", ".join(f"{form.label} {number(mg)}" for form, mg in inputs.inventory.contents(error.where).items())
        fix = f"Compare them with your label, and pass --confirm-basal if they agree. In mg/L: {table}."
        raise UserError(error.why, fix, error.where) from None
    if json:
        print_json(recipe_document(recipe))
    else:
        _print(recipe)


def _print(recipe: Recipe) -> None:
    print(": ".join(filter(None, [volume(recipe.batch.ml) if recipe.batch else "", recipe.title])), end="\n\n")
    print_list("Check first", recipe.cautions)
    print_list("Stocks to make first", [f"{each.makes.name}: {each.text}" for each in recipe.preparations])
    _print_steps("Medium", recipe.steps)
    _print_steps("Sterilisation", recipe.sterilisation.steps() if recipe.sterilisation else [])
    print_list("Conditions", [f"{name}: {value}" for name, value in recipe.conditions])
    if table := recipe.ions:
        rows = ([ion, *(number(own[ion], 2) for own in table.values())] for ion in table["MS"])
        print_table(["Ion (mM)", *table], rows)
    print_list("Hazards", [f"{name}: {hazard}" for name, hazard in recipe.hazards.items()])
    print_list("Notes", recipe.notes)


def _print_steps(title: str, steps: Sequence[Step]) -> None:
    if not steps:
        return
    print(title)
    for index, step in enumerate(steps, 1):
        print(f"{index}. {step.text}")
        for each in step.measures:
            remarks = "; ".join(filter(None, [each.source.detail, each.hint]))
            print(f"   {each.text:>10}  {each.source.name}" + (f" ({remarks})" if remarks else ""))
    print()
