"""What an experiment holds for its recipes: the base medium, and what each factor stands for."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from app.lab.chemistry.substances import Kind
from app.lab.stored import Stored
from app.lab.trial import Factor

Factors = Mapping[str, Factor]
"""In their order, by a key that outlives a rename."""

MatchRole = Literal[
    "substance", "group", "ion", "strength", "ph", "sterilant", "time", "named", "basal", "substances", "sterilants",
    "condition",
]  # fmt: skip
"""`basal`, `substances` and `sterilants` are for categories. `named` is the dose of what a category names."""

ELSEWHERE = "elsewhere"
"""The target of a condition that names a substance, once someone has said that it is not in the medium."""

Scope = Literal["all", "salts", "macros"]
SCOPES: dict[Scope, str] = {"all": "salts and vitamins", "salts": "salts only", "macros": "macro salts only"}
_UNSCALED: dict[Scope, tuple[Kind, ...]] = {"all": (), "salts": ("vitamin",), "macros": ("micro", "iron", "vitamin")}


def in_scope(kind: Kind, scope: Scope) -> bool:
    return kind not in _UNSCALED[scope]


class Dose(Stored):
    substance: str
    amount: float = Field(ge=0)
    unit: str


class Base(Stored):
    """What every treatment has, unless a factor says otherwise."""

    basal: str | None = "MS"
    """None for a sterilisation that needs no medium."""
    strength: float = Field(1.0, ge=0, le=10)
    scope: Scope = "all"
    sucrose: float = Field(30.0, ge=0, le=300)
    gel: str = "agar"
    gel_g_per_l: float = Field(7.0, ge=0, le=50)
    ph: float = Field(5.8, ge=3, le=9)
    extras: tuple[Dose, ...] = ()
    minutes: float | None = Field(None, gt=0)
    """How long explants soak, where no factor says."""
    rinses: int = Field(3, ge=0, le=20)


class LabelMatch(Stored):
    """What one label of a category stands for."""

    target: str = ""
    """A basal medium or a substance; empty for none."""
    amount: float | None = Field(None, ge=0)
    """The medium's strength, or the substance's dose where no factor gives it."""
    unit: str | None = None
    """For a sterilant whose dose is a percentage: what that is a percentage of."""


class Match(Stored):
    role: MatchRole | None = None
    """None until someone says."""
    target: str = ""
    """The substance, group or ion; the scope of a strength; the key of the category for `named`."""
    unit: str | None = None
    scale: float | None = Field(None, gt=0)
    """How many of `unit` a setting of 1 is, where the header's own unit can't be used."""
    on_top: bool = False
    """Added to what the base medium has, and not in its place."""
    instead: bool = False
    """Someone has said that this sugar takes the place of the base medium's sucrose."""
    levels: dict[str, LabelMatch] = Field(default_factory=dict)
    dose: Dose | None = None
    """For the time in one sterilant: that sterilant's strength, where no factor gives it."""
    column: str = ""
    """The factor's name and unit when this was confirmed. If they change, it is asked again."""


class Setup(Stored):
    base: Base = Base()
    matches: dict[str, Match] = Field(default_factory=dict)
