"""Changing a shelf, so that it never holds an entry that no recipe could use."""

from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from app.errors import UserError
from app.lab.bench.doses import bottle_mg_per_l
from app.lab.bench.measures import own_stock
from app.lab.bench.media import Basal, Group
from app.lab.bench.premixes import from_mixed_stock, from_powder
from app.lab.bench.shelf import Bottle, MixedStock, Powder, Shelf, Stock, merged
from app.lab.bench.treatment import about
from app.lab.chemistry.formulas import is_readable
from app.lab.chemistry.substances import Substance, spelling
from app.lab.stored import Stored

Model = TypeVar("Model", bound=Stored)
Item = Stock | MixedStock | Powder | Bottle | Substance | Basal | Group
Section = Literal["stocks", "mixed_stocks", "powders", "bottles", "substances", "media", "groups"]
SECTIONS: dict[type[Stored], Section] = {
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


def put(shelf: Shelf, item: Item) -> Shelf:
    """Add an entry, in place of any other for the same thing."""
    section = SECTIONS[type(item)]
    others = getattr(shelf, section)
    if isinstance(item, Substance):
        _check_names(shelf, item)
    if isinstance(item, Stock | Bottle):
        substance = shelf.substance(item.name)
        item = item.model_copy(update={"name": (shelf.stated(item.name) or substance).name})
        others = [each for each in others if shelf.find(each.name) != substance]
    return check_shelf(shelf.changed(**{section: merged(others, [item])}))


def remove(shelf: Shelf, section: Section, name: str) -> Shelf:
    """A built-in entry that had been changed goes back to how it was."""
    smaller = shelf.changed(**{section: [each for each in getattr(shelf, section) if each.name != name]})
    try:
        return check_shelf(smaller)
    except UserError as error:
        raise UserError(f'"{error.where}" on the shelf needs "{name}".', "Change or remove that first.") from None


def check_shelf(shelf: Shelf) -> Shelf:
    for section in SECTIONS.values():
        for item in getattr(shelf, section):
            with about(item.name):
                _check(shelf, item)
    return shelf


def _check(shelf: Shelf, item: Item) -> None:
    if isinstance(item, Substance):
        _check_substance(item)
    elif isinstance(item, Basal):
        if len(shelf.amounts(item.name)) < len(item.ingredients):
            raise UserError("A substance is listed twice.", "Give it one row.")
        for substance in shelf.amounts(item.name):
            if substance.liquid or substance.kind in ("sugar", "gel", "sterilant"):
                raise UserError(
                    f"A basal medium can't hold {substance.name}.", "Put it in the experiment's base medium."
                )
    elif isinstance(item, Group):
        if len(set(shelf.members(item.name))) < len(item.members):
            raise UserError("A substance is listed twice.", "Name it once.")
        if shelf.group(item.name) != item:
            raise UserError(f'That is another name for "{shelf.group(item.name).name}".', "Change that group instead.")
    elif isinstance(item, Stock):
        own_stock(shelf, item)
    elif isinstance(item, MixedStock):
        from_mixed_stock(shelf, item)
    elif isinstance(item, Powder):
        from_powder(shelf, item)
    else:
        bottle_mg_per_l(shelf.substance(item.name), item)


def _check_substance(substance: Substance) -> None:
    # A mistyped character that an earlier release accepted stops only the recipes that use it.
    if substance.hydrates or substance.ions or (substance.formula and not is_readable(substance.formula)):
        raise UserError("Its formula is not in the usual spelling.", "Enter the substance again.")
    if substance.kind == "gel" and (substance.filtered or substance.liquid):
        raise UserError("A gelling agent is a solid that is autoclaved.", "Change its kind.")


def _check_names(shelf: Shelf, new: Substance) -> None:
    """A substance of the lab's own may be changed, but no name may come to mean two things."""
    for other in filter(None, map(shelf.find, (new.name, *new.aliases))):
        if other not in shelf.substances or spelling(other.name) != spelling(new.name):
            raise UserError(f"That name already stands for {other.name}.", "Use that, or choose another name.")
