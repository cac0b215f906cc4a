"""Substances, their hydrates and their molar masses."""

import csv
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from molmass import Formula
from pydantic import BaseModel, ConfigDict, Field

from app.errors import UserError

DATA = Path(__file__).parent / "data"
Kind = Literal["macro", "micro", "iron", "vitamin", "sugar", "additive", "regulator", "gel", "sterilant"]
ORDER_OF_WORK: tuple[Kind, ...] = get_args(Kind)
_PREFIXES = {1: "mono", 2: "di", 3: "tri", 4: "tetra", 5: "penta", 6: "hexa", 7: "hepta", 10: "deca"}


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Substance(Stored):
    name: str = Field(min_length=1)
    aliases: tuple[str, ...] = ()
    kind: Kind = "additive"
    formula: str = ""
    """Without the water of `hydrates`. Mixtures, polymers and particles have none."""
    stated_mass: float | None = Field(None, gt=0)
    """The molar mass on the label, where there is no formula."""
    hydrates: tuple[int, ...] = ()
    """The molecules of water in each form that is sold, the usual one first."""
    ions: tuple[str, ...] = ()
    """One entry for each ion in the formula: Ca, Cl, Cl."""
    liquid: bool = False
    washes: bool = False
    """Whether explants are soaked in it."""
    filtered: bool = False
    """Heat destroys it, so it goes in after autoclaving."""
    wet_with: str = ""
    solvent: str = "water"
    stock_mg_per_ml: float | None = Field(None, gt=0)
    handling: str = ""
    hazard: str = ""
    waste: str = ""

    @property
    def forms(self) -> list["Form"]:
        return [Form(self, water) for water in self.hydrates or (0,)]

    @property
    def settles(self) -> bool:
        return self.handling.startswith("does not dissolve")

    @property
    def molar_mass(self) -> float | None:
        return molar_mass(self.formula) if self.formula else self.stated_mass

    @property
    def label(self) -> str:
        """As short as it is written at the bench."""
        if self.kind == "regulator" and self.aliases:
            return self.aliases[0]
        return self.formula if self.kind in ("macro", "micro") and self.formula else self.name


@dataclass(frozen=True)
class Form:
    """A substance as it is in the jar."""

    substance: Substance
    water: int = 0

    @property
    def name(self) -> str:
        if self.water:
            return f"{self.substance.name} {_PREFIXES[self.water]}hydrate"
        return f"{self.substance.name}, anhydrous" if self.substance.hydrates else self.substance.name

    @property
    def formula(self) -> str:
        return self.substance.formula + self.suffix

    @property
    def suffix(self) -> str:
        return "" if not self.water else ".H2O" if self.water == 1 else f".{self.water}H2O"

    @property
    def label(self) -> str:
        """Short, but never without its water."""
        short = self.substance.label
        if short == self.substance.name:
            return self.name
        return short + (self.suffix or (", anhydrous" if self.substance.hydrates else ""))

    @property
    def heavier(self) -> float:
        """Its mass for each unit of the anhydrous substance."""
        return molar_mass(self.formula) / molar_mass(self.substance.formula) if self.water else 1.0


@lru_cache(maxsize=512)
def molar_mass(formula: str) -> float:
    # Left to itself, molmass reads NAA as a peptide.
    parsed = Formula(formula, parse_groups=False, parse_oligos=False, parse_fractions=False, allow_empty=False)
    return float(parsed.mass)


def checked_formula(text: str) -> str:
    """A typed formula in the spelling that molmass reads rightly."""
    formula = re.sub(r"[\s·•∙⋅*.]+(\d*)\s*H2O$", r".\1H2O", unicodedata.normalize("NFKC", text).strip())
    formula = re.sub(r"\s*[·•∙⋅*]\s*", ".", formula)
    # Abbreviations such as KIN and CPPU are also strings of elements.
    is_abbreviation = formula.isalpha() and formula.isupper()
    if not is_abbreviation and re.fullmatch(r"[A-Z(][A-Za-z\d()]{0,60}(\.\d{0,2}[A-Z]\w{0,9}){0,3}", formula):
        with suppress(ValueError):
            if 1 <= molar_mass(formula) <= 1e7:
                return formula
    fix = "Type it as in C12H11N5 or MgSO4.7H2O, or give the molar mass from the label instead."
    raise UserError(f'"{text}" is not a formula that can be read.', fix)


def spelling(name: str) -> str:
    """What is left of a name without case, spacing and punctuation."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("sulph", "sulf")
    return re.sub(r"[\W_]", "", plain) or plain.strip()


def spellings(substance: Substance) -> dict[str, int | None]:
    """Every way to name it, with the water that each states, if it does."""
    # Isomers share a formula, so only that of an inorganic substance is a name.
    is_organic = re.match(r"C\d", substance.formula)
    names = [substance.name, *substance.aliases, *([] if is_organic else [substance.formula])]
    found: dict[str, int | None] = {}
    for name in filter(None, names):
        found[spelling(name)] = None
        for form in substance.forms if substance.hydrates else ():
            ends = [form.name.removeprefix(substance.name), f"{form.water}H2O", form.suffix or "anhydrous"]
            found |= {spelling(name + end): form.water for end in ends}
            if not form.water:
                found[spelling("anhydrous" + name)] = 0
    return found


@cache
def built_in_substances() -> tuple[Substance, ...]:
    separators = {"aliases": "|", "hydrates": "|", "ions": " "}
    rows = csv.DictReader((DATA / "substances.csv").read_text("utf-8").splitlines())
    return tuple(
        Substance.model_validate({k: v.split(separators[k]) if k in separators else v for k, v in row.items() if v})
        for row in rows
    )
