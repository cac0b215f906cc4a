"""Basal media, and the groups of salts that trials scale together."""

import csv
import tomllib
from functools import cache
from pathlib import Path

from pydantic import Field

from app.lab.stored import Stored

DATA = Path(__file__).parent / "data"


class Ingredient(Stored):
    substance: str
    """With its hydrate."""
    mg_per_l: float = Field(gt=0, le=1e6)


class Basal(Stored):
    name: str = Field(min_length=1)
    ingredients: tuple[Ingredient, ...] = Field(min_length=1)
    confirmed: bool = True


class Group(Stored):
    name: str = Field(min_length=1)
    aliases: tuple[str, ...] = ()
    members: tuple[str, ...] = Field(min_length=1)

    @property
    def is_sum(self) -> bool:
        """Whether its name lists its members, and so promises every one of them."""
        return "+" in self.name


@cache
def built_in_media() -> tuple[Basal, ...]:
    rows = list(csv.DictReader((DATA / "basal_media.csv").read_text("utf-8").splitlines()))
    media = []
    for name in dict.fromkeys(row["medium"] for row in rows):
        own = [row for row in rows if row["medium"] == name]
        ingredients = tuple(Ingredient(substance=row["component"], mg_per_l=float(row["mg_per_l"])) for row in own)
        media.append(Basal(name=name, ingredients=ingredients, confirmed=own[0]["status"] == "confirmed"))
    return tuple(media)


@cache
def built_in_groups() -> tuple[Group, ...]:
    table = tomllib.loads((DATA / "groups.toml").read_text("utf-8"))
    return tuple(
        Group(
            name=name,
            aliases=entry.get("aliases", ()),
            members=tuple(member for part in entry.get("includes", [name]) for member in table[part]["members"]),
        )
        for name, entry in table.items()
    )
