"""What a lab owns and can measure. Its own entries stand in for built-in ones of the same name."""

import json
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, Protocol, Self, TypeVar

from pydantic import Field

from app.errors import UserError
from app.lab.chemistry.catalogue import built_in_substances
from app.lab.chemistry.substances import Form, Substance, spelling, spellings
from app.lab.recipes.media import Basal, Group, built_in_groups, built_in_media
from app.lab.stored import Stored
from app.lab.text.words import listed

Amounts = dict[Substance, float]
"""In a litre: mg of each anhydrous solid, and mL of each liquid."""
BottleUnit = Literal["%", "% available chlorine", "g/L", "mg/L"]
Section = Literal["stocks", "mixed_stocks", "powders", "bottles", "substances", "media", "groups"]


class Named(Protocol):
    @property
    def name(self) -> str: ...


Entry = TypeVar("Entry", bound=Named)


class Stock(Stored):
    """A solution of one substance."""

    name: str
    """The substance, with the hydrate that was weighed."""
    strength: float = Field(ge=1e-9, le=1e5)
    unit: Literal["mg/mL", "mM"] = "mg/mL"


class Powder(Stored):
    name: str = Field(min_length=1)
    basal: str
    vitamins: bool
    g_per_l: float = Field(gt=0)


class MixedStock(Stored):
    """A concentrate of one group of a basal medium, such as MS vitamins at 1000 ×."""

    name: str = Field(min_length=1)
    basal: str
    group: str
    fold: float = Field(ge=2, le=1e6)


class Bottle(Stored):
    """A sterilant as it is bought."""

    name: str
    strength: float = Field(ge=1e-6)
    unit: BottleUnit = "%"
    density: float | None = Field(None, ge=0.5, le=2)
    """In g/mL, for a label that gives a percentage by weight."""
    state: Literal["solution", "powder"] | None = None
    """For a sterilant that is a solid. None where nobody has said."""


class Removed(Stored):
    """An entry that was removed from the inventory, with all that is needed to put it back."""

    section: Section
    title: str
    entry: dict[str, Any]
    place: int = 0
    was_checked: bool = False

    @property
    def key(self) -> str:
        """A digest that tells it from an earlier removal under the same title."""
        return sha256(json.dumps(self.entry, sort_keys=True).encode()).hexdigest()[:16]


class Inventory(Stored):
    """All that the Stocks page holds: the lab's solutions, powders and bottles, and its own definitions."""

    smallest_mg: float = Field(10.0, ge=0.01, le=10_000)
    smallest_ul: float = Field(20.0, ge=0.1, le=10_000)
    chelated_iron: bool = False
    """Whether the lab uses FeNaEDTA in place of ferrous sulfate with disodium EDTA."""
    hydrates: dict[str, int] = Field(default_factory=dict)
    stocks: tuple[Stock, ...] = ()
    mixed_stocks: tuple[MixedStock, ...] = ()
    powders: tuple[Powder, ...] = ()
    bottles: tuple[Bottle, ...] = ()
    substances: tuple[Substance, ...] = ()
    media: tuple[Basal, ...] = ()
    groups: tuple[Group, ...] = ()
    checked: tuple[str, ...] = ()
    """The unconfirmed media that someone has compared with a label."""
    removed: tuple[Removed, ...] = ()
    """The latest last."""

    def changed(self, **fields: Any) -> Self:
        """A copy with these fields changed, which is validated and shares no cached index."""
        return self.model_validate({name: getattr(self, name) for name in type(self).model_fields} | fields)

    @cached_property
    def all_substances(self) -> list[Substance]:
        return merged(built_in_substances(), self.substances)

    @cached_property
    def all_media(self) -> list[Basal]:
        return merged(built_in_media(), self.media)

    @cached_property
    def all_groups(self) -> list[Group]:
        return merged(built_in_groups(), self.groups)

    @cached_property
    def _index(self) -> dict[str, tuple[Substance, int | None]]:
        index = {key: (s, water) for s in reversed(self.all_substances) for key, water in spellings(s).items()}
        # The lab's names keep their meaning, whatever a later release builds in.
        own = {key: (each, None) for each in reversed(self.substances) for key in map(spelling, each.aliases)}
        return index | own | {spelling(each.name): (each, None) for each in self.substances}

    def find(self, text: str) -> Substance | None:
        entry = self._index.get(spelling(text))
        return entry[0] if entry else None

    def substance(self, text: str) -> Substance:
        if substance := self.find(text):
            return substance
        raise UserError(f'"{text}" is not a known substance.', "Check its spelling, or add it on the Stocks page.")

    def owned(self, substance: Substance, otherwise: Form | None = None) -> Form:
        """The hydrate that the lab has."""
        water = self.hydrates.get(substance.name)
        return Form(substance, water) if water in substance.hydrates else otherwise or substance.forms[0]

    def stated(self, text: str) -> Form | None:
        """The hydrate that a name spells out, if it does."""
        substance = self.substance(text)
        water = self._index[spelling(text)][1]
        return None if water is None else Form(substance, water)

    def weighed(self, text: str) -> Form:
        """The form that a mass refers to. "MgSO4" is written for both the dry salt and one twice as heavy."""
        substance, stated = self.substance(text), self.stated(text)
        if stated or not substance.forms[0].water:
            return stated or self.owned(substance)
        choices = listed((f'"{form.label}"' for form in substance.forms), last="or")
        raise UserError(
            f"A mass of {substance.name} depends on its hydrate.", f"Name the one that is meant: {choices}."
        )

    def find_basal(self, name: str) -> Basal | None:
        return next((basal for basal in self.all_media if spelling(basal.name) == spelling(name)), None)

    def basal(self, name: str) -> Basal:
        if medium := self.find_basal(name):
            return medium
        known = listed((basal.name for basal in self.all_media), 20, "or")
        raise UserError(f'"{name}" is not a known basal medium.', f"Choose {known}, or add it on the Stocks page.")

    def is_checked(self, basal: Basal) -> bool:
        return basal.confirmed or basal.name in self.checked

    def contents(self, basal: str) -> dict[Form, float]:
        """A basal medium at full strength, in mg/L of the hydrates that its table names."""
        return {self.weighed(row.substance): row.mg_per_l for row in self.basal(basal).ingredients}

    def amounts(self, basal: str) -> Amounts:
        return {form.substance: mg / form.heavier for form, mg in self.contents(basal).items()}

    def find_group(self, name: str) -> Group | None:
        """A group by its name, or any sum of substances such as "KNO3 + NH4NO3"."""
        for group in self.all_groups:
            if spelling(name) in map(spelling, (group.name, *group.aliases)):
                return group
        parts = tuple(name.split("+"))
        return Group(name=name, members=parts) if len(parts) > 1 and all(map(self.find, parts)) else None

    def group(self, name: str) -> Group:
        if group := self.find_group(name):
            return group
        raise UserError(f'"{name}" is not a known group of salts.', "Choose another, or add it on the Stocks page.")

    def members(self, group: str) -> list[Substance]:
        return [self.substance(member) for member in self.group(group).members]

    def stocks_of(self, substance: Substance) -> list[Stock]:
        return [stock for stock in self.stocks if self.find(stock.name) == substance]

    def bottles_of(self, substance: Substance) -> list[Bottle]:
        """The bottles of a sterilant, the one in use first."""
        return [bottle for bottle in self.bottles if self.find(bottle.name) == substance]


def merged(old: Iterable[Entry], new: Iterable[Entry]) -> list[Entry]:
    """Both lists, with a new entry taking the place of an old one of its name."""
    return list({spelling(entry.name): entry for entry in (*old, *new)}.values())
