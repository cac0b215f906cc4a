"""Reading one entry of the inventory from its form. Each reader gives None if the form has errors."""

import re
from collections.abc import Callable
from typing import Any, get_args

from app.errors import UserError
from app.lab.chemistry.formulas import checked_formula
from app.lab.chemistry.substances import Substance
from app.lab.recipes.media import Basal, Group, Ingredient
from app.lab.recipes.stock_editing import Item, Model, valid
from app.lab.recipes.stocks import Bottle, BottleUnit, Inventory, MixedStock, Powder, Section, Stock
from app.web.forms import Typed
from app.web.recipes.choices import KINDS

MOST_INGREDIENTS = 80
LONGEST = 200


def _words(typed: Typed, field: str, where: str, required: bool = True) -> str:
    text = " ".join(typed.text(field).split())
    if (required and not text) or len(text) > LONGEST:
        typed.errors[field] = UserError("This is too long." if text else "This is empty.", "", where)
    return text


def _picked(typed: Typed, field: str, where: str, choices: tuple[str, ...]) -> str:
    """Read a choice that must not be made by default."""
    if typed.text(field) not in choices:
        typed.errors[field] = UserError("Nothing is chosen.", "", where)
    return typed.text(field)


def _built(typed: Typed, record: type[Model], **fields: Any) -> Model | None:
    return None if typed.errors else valid(record, **fields)


def read_substance(typed: Typed, inventory: Inventory, prefix: str = "") -> Substance | None:
    formula = ""
    with typed.catching(f"{prefix}formula"):
        formula = checked_formula(text) if (text := typed.text(f"{prefix}formula")) else ""
    kind = _picked(typed, f"{prefix}kind", "Kind", tuple(KINDS))
    added = "" if kind == "sterilant" else _picked(typed, f"{prefix}added", "When it is added", ("before", "after"))
    mass = typed.number(f"{prefix}mass", "Molar mass", 1, 1e7)
    made = _built(
        typed,
        Substance,
        name=_words(typed, f"{prefix}name", "Name"),
        aliases=tuple(filter(None, map(str.strip, _words(typed, f"{prefix}aliases", "Other names", False).split(";")))),
        kind=kind,
        formula=formula,
        stated_mass=mass,
        liquid=f"{prefix}liquid" in typed,
        washes=kind == "sterilant",
        filtered=added == "after",
        wet_with=_words(typed, f"{prefix}wet", "Dissolves in", False),
        stock_mg_per_ml=1.0 if kind == "regulator" else None,
        hazard=_words(typed, f"{prefix}hazard", "Hazard", False),
    )
    for known in filter(None, map(inventory.find, [made.name, made.formula] if made else [])):
        if known.name != typed.text("was"):
            raise UserError(f"That is already on the list, as {known.name}.", "Use or change that entry.")
    if made and mass and abs((made.molar_mass or mass) / mass - 1) > 0.005:
        raise UserError(
            f"That formula weighs {made.molar_mass:.2f} g/mol, not {mass:g}.", "Check both, water included."
        )
    return made


def _stock(typed: Typed, inventory: Inventory) -> Stock | None:
    strength = typed.number("strength", "Strength", 1e-9, 1e5, required=True)
    return _built(typed, Stock, name=_words(typed, "name", "Substance"), strength=strength, unit=typed.text("unit"))


def _mixed_stock(typed: Typed, inventory: Inventory) -> MixedStock | None:
    basal, group = inventory.basal(typed.text("basal")).name, inventory.group(typed.text("group")).name
    fold = typed.number("fold", "Times as strong", 2, 1e6, required=True)
    name = _words(typed, "name", "Name", False) or f"{basal} {group} stock"
    return _built(typed, MixedStock, name=name, basal=basal, group=group, fold=fold)


def _powder(typed: Typed, inventory: Inventory) -> Powder | None:
    basal, vitamins = (
        inventory.basal(typed.text("basal")).name,
        _picked(typed, "vitamins", "Vitamins", ("with", "without")),
    )
    name = _words(typed, "name", "Name", False) or f"{basal} powder {vitamins} vitamins"
    weight = typed.number("weight", "Weight for a litre", 0.01, 100, required=True)
    return _built(typed, Powder, name=name, basal=basal, vitamins=vitamins == "with", g_per_l=weight)


def _bottle(typed: Typed, inventory: Inventory) -> Bottle | None:
    substance = inventory.substance(typed.text("name"))
    is_open = typed.text("state") or not substance.liquid
    state = _picked(typed, "state", "Solution or powder", ("solution", "powder")) if is_open else None
    strength = typed.number("strength", "Strength", 1e-6, required=True)
    unit = _picked(typed, "unit", "What the label gives", get_args(BottleUnit))
    density = typed.number("density", "Density", 0.5, 2)
    if density and unit in ("g/L", "mg/L"):
        typed.errors["density"] = UserError("Only a percentage by weight needs a density.", "Empty this box.")
    return _built(typed, Bottle, name=substance.name, strength=strength, unit=unit, density=density, state=state)


def _basal(typed: Typed, inventory: Inventory) -> Basal | None:
    rows = []
    for index in range(MOST_INGREDIENTS):
        field = f"row-{index}"
        if typed.text(field) or typed.text(f"{field}-mg"):
            mg = typed.number(f"{field}-mg", typed.text(field), 0, 1e6, required=True)
            with typed.catching(field):
                rows += [Ingredient(substance=inventory.weighed(typed.text(field)).name, mg_per_l=mg)] if mg else []
    name = _words(typed, "name", "Name")
    known = inventory.find_basal(name)
    if known and known.name != typed.text("was"):
        typed.errors["name"] = UserError(f"There is already a medium called {known.name}.", "Choose another name.")
    return _built(typed, Basal, name=known.name if known else name, ingredients=rows)


def _group(typed: Typed, inventory: Inventory) -> Group | None:
    name, members = _words(typed, "name", "Name"), []
    with typed.catching("members"):
        members = [
            inventory.substance(text).name for text in re.split(r"[\r\n;]+", typed.text("members")) if text.strip()
        ]
    known = next((each for each in inventory.all_groups if each == inventory.find_group(name)), None)
    if known and known.name != typed.text("was"):
        typed.errors["name"] = UserError(f"That name already stands for {known.name}.", "Choose another.")
    return _built(
        typed, Group, name=known.name if known else name, aliases=known.aliases if known else (), members=members
    )


READERS: dict[Section, Callable[[Typed, Inventory], Item | None]] = {
    "stocks": _stock,
    "mixed_stocks": _mixed_stock,
    "powders": _powder,
    "bottles": _bottle,
    "substances": read_substance,
    "media": _basal,
    "groups": _group,
}
