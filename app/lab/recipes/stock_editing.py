"""Changing the inventory, so that it never holds an entry that no recipe could use."""

from typing import Any, TypeVar

from pydantic import ValidationError

from app.errors import UserError
from app.lab.chemistry.formulas import is_readable
from app.lab.chemistry.substances import Substance, spelling
from app.lab.recipes.doses import bottle_mg_per_l, written
from app.lab.recipes.measures import own_stock
from app.lab.recipes.media import Basal, Group
from app.lab.recipes.premixes import from_mixed_stock, from_powder
from app.lab.recipes.stocks import Bottle, Inventory, MixedStock, Powder, Removed, Section, Stock, merged
from app.lab.recipes.treatment import about
from app.lab.stored import Stored
from app.lab.text.words import number

Model = TypeVar("Model", bound=Stored)
Item = Stock | MixedStock | Powder | Bottle | Substance | Basal | Group
SECTIONS: dict[type[Item], Section] = {
    Substance: "substances",
    Basal: "media",
    Group: "groups",
    Stock: "stocks",
    MixedStock: "mixed_stocks",
    Powder: "powders",
    Bottle: "bottles",
}
_FIELD_WORDS = {"ph": "pH", "gel_g_per_l": "gel", "g_per_l": "weight", "mg_per_l": "amount", "fold": "strength"}


def valid(kind: type[Model], /, **fields: Any) -> Model:
    """Build a record from what was typed, with a user's error for what is out of range."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise plain_error(error) from None


def plain_error(error: ValidationError) -> UserError:
    first = error.errors()[0]
    field = str(first["loc"][-1])
    why = "is missing" if first["type"].endswith("too_short") else first["msg"].removeprefix("Input ")
    return UserError(f"The {_FIELD_WORDS.get(field, field.replace('_', ' '))} {why}.")


def title(item: Item) -> str:
    """What tells an entry from the others of its section. A lab may keep one thing at several strengths."""
    if isinstance(item, Stock | Bottle):
        return f"{item.name}, {written(item.strength, item.unit)}"
    return f"{item.name} ({number(item.fold)} ×)" if isinstance(item, MixedStock) else item.name


def put(inventory: Inventory, item: Item, in_place_of: Item | None = None) -> Inventory:
    """Add an entry. A substance, medium or group changes the one of its name; any other changes only `in_place_of`."""
    section = SECTIONS[type(item)]
    entries = list(getattr(inventory, section))
    if isinstance(item, Substance):
        _check_names(inventory, item)
    if isinstance(item, Substance | Basal | Group):
        return check_inventory(inventory.changed(**{section: merged(entries, [item])}))
    if isinstance(item, Stock | Bottle):
        item = item.model_copy(update={"name": (inventory.stated(item.name) or inventory.substance(item.name)).name})
    if any(title(each) == title(item) and each not in (item, in_place_of) for each in entries):
        raise UserError(
            f'Your stocks already have another "{title(item)}".', "Change that one, or name this differently."
        )
    entries = [item if each == in_place_of else each for each in entries]
    return check_inventory(inventory.changed(**{section: list(dict.fromkeys([*entries, item]))}))


def use_first(inventory: Inventory, bottle: Bottle) -> Inventory:
    """Make this the bottle that recipes take its sterilant from."""
    return inventory.changed(bottles=list(dict.fromkeys([bottle, *inventory.bottles])))


def remove(inventory: Inventory, item: Item) -> Inventory:
    """Take an entry off, so that it can be put back. A built-in one that had been changed goes back to how it was."""
    section = SECTIONS[type(item)]
    entries = getattr(inventory, section)
    if item not in entries:
        return inventory
    was_checked = isinstance(item, Basal) and item.name in inventory.checked
    record = Removed(
        section=section,
        title=title(item),
        entry=item.model_dump(mode="json"),
        place=entries.index(item),
        was_checked=was_checked,
    )
    smaller = inventory.changed(
        **{section: [each for each in entries if each != item]},
        checked=[name for name in inventory.checked if not (was_checked and name == item.name)],
        removed=[*(each for each in inventory.removed if each.key != record.key), record],
    )
    try:
        return check_inventory(smaller)
    except UserError as error:
        raise UserError(
            f'"{error.where}" in your stocks needs "{item.name}".', "Change or remove that first."
        ) from None


def put_back(inventory: Inventory, record: Removed) -> Inventory:
    """Undo a removal, unless another entry has taken the name since."""
    item = next(kind for kind, section in SECTIONS.items() if section == record.section).model_validate(record.entry)
    entries = [each for each in getattr(inventory, record.section) if each != item]
    if any(_clash(each, item) for each in entries):
        raise UserError(f'Your stocks have another "{record.title}" now.', "Remove that first.")
    entries.insert(record.place, item)
    restored = inventory.changed(
        **{record.section: entries},
        checked=sorted({*inventory.checked, item.name}) if record.was_checked else inventory.checked,
        removed=[each for each in inventory.removed if each != record],
    )
    return check_inventory(restored)


def _clash(first: Item, second: Item) -> bool:
    if not isinstance(first, Substance | Basal | Group):
        return title(first) == title(second)
    names = [{spelling(name) for name in (each.name, *getattr(each, "aliases", ()))} for each in (first, second)]
    return bool(names[0] & names[1])


def check_inventory(inventory: Inventory) -> Inventory:
    for section in SECTIONS.values():
        for item in getattr(inventory, section):
            with about(item.name):
                _check(inventory, item)
    return inventory


def _check(inventory: Inventory, item: Item) -> None:
    if isinstance(item, Substance):
        _check_substance(item)
    elif isinstance(item, Basal):
        if len(inventory.amounts(item.name)) < len(item.ingredients):
            raise UserError("A substance is listed twice.", "Give it one row.")
        for substance in inventory.amounts(item.name):
            if substance.liquid or substance.kind in ("sugar", "gel", "sterilant"):
                raise UserError(
                    f"A basal medium can't hold {substance.name}.", "Put it in the experiment's base medium."
                )
    elif isinstance(item, Group):
        if len(set(inventory.members(item.name))) < len(item.members):
            raise UserError("A substance is listed twice.", "Name it once.")
        if inventory.group(item.name) != item:
            raise UserError(
                f'That is another name for "{inventory.group(item.name).name}".', "Change that group instead."
            )
    elif isinstance(item, Stock):
        own_stock(inventory, item)
    elif isinstance(item, MixedStock):
        from_mixed_stock(inventory, item)
    elif isinstance(item, Powder):
        from_powder(inventory, item)
    else:
        bottle_mg_per_l(inventory.substance(item.name), item)


def _check_substance(substance: Substance) -> None:
    # A mistyped character that an earlier release accepted stops only the recipes that use it.
    if substance.hydrates or substance.ions or (substance.formula and not is_readable(substance.formula)):
        raise UserError("Its formula is not in the usual spelling.", "Enter the substance again.")
    if substance.kind == "gel" and (substance.filtered or substance.liquid):
        raise UserError("A gelling agent is a solid that is autoclaved.", "Change its kind.")


def _check_names(inventory: Inventory, new: Substance) -> None:
    """Refuse a name that would mean two things. A substance of the lab's own may be changed."""
    for other in filter(None, map(inventory.find, (new.name, *new.aliases))):
        if other not in inventory.substances or spelling(other.name) != spelling(new.name):
            raise UserError(f"That name already stands for {other.name}.", "Use that, or choose another name.")
