"""Finding the column that someone means by a name."""

from collections.abc import Sequence
from typing import TypeVar

from app.errors import UserError
from app.lab.text.words import listed
from app.lab.trial import Quantity

Named = TypeVar("Named", bound=Quantity)


def find(name: str, quantities: Sequence[Named]) -> Named:
    """Find a column by its name, or failing that by its name in any case, with or without its unit."""
    if quantity := named(name, quantities):
        return quantity
    raise UserError(f'No column is called "{name.strip()}".', f"There are {listed((q.name for q in quantities), 20)}.")


def named(name: str, quantities: Sequence[Named]) -> Named | None:
    name = " ".join(name.split())
    exact = [quantity for quantity in quantities if quantity.name == name]
    loose = [q for q in quantities if name.casefold() in (q.name.casefold(), q.label.casefold())]
    return (exact or loose)[0] if len(exact or loose) == 1 else None
