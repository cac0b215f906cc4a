"""The one catalogue of substances: their names and classes, and how the common ones are handled."""

import csv
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from app.lab.chemistry.formulas import is_organic, molar_mass
from app.lab.chemistry.substances import ORDER_OF_WORK, Kind, Substance
from app.lab.text.folding import fold, unaccented

SubstanceClass = Literal[
    "cytokinin", "auxin", "gibberellin", "growth inhibitor", "elicitor", "polyamine", "antimitotic",
    "macro", "micro", "iron", "ion", "basal", "vitamin", "amino acid", "extract",
    "sugar", "sugar alcohol", "osmoticum", "gel", "antioxidant", "adsorbent", "antimicrobial", "sterilant", "additive",
]  # fmt: skip

# Where in the order of work a class goes in. Any other goes in with the additives.
_HANDLED_AS: dict[str, Kind] = {
    **{kind: kind for kind in ORDER_OF_WORK},
    "cytokinin": "regulator",
    "auxin": "regulator",
    "gibberellin": "regulator",
    "growth inhibitor": "regulator",
    "sugar alcohol": "sugar",
}
_SEPARATORS = {"aliases": "|", "hydrates": "|", "ions": " "}


class Entry(NamedTuple):
    """Anything that a sheet may name as part of a treatment: a substance, an ion, a product or a basal medium."""

    name: str
    kind: SubstanceClass
    molar_mass: float | None
    """None for a mixture, and for a salt that is usually hydrated, whose name doesn't say what a mass is of."""
    washes: bool
    """Whether explants are soaked in it."""


@cache
def _rows() -> list[dict[str, str]]:
    return list(csv.DictReader((Path(__file__).parent / "data" / "substances.csv").read_text("utf-8").splitlines()))


@cache
def built_in_substances() -> tuple[Substance, ...]:
    """The entries of which enough is known to weigh and dissolve them."""
    substances = []
    for row in _rows():
        if not row["name_only"]:
            filled = {column: cell for column, cell in row.items() if cell}
            lists = {column: row[column].split(mark) for column, mark in _SEPARATORS.items() if row[column]}
            kind = _HANDLED_AS.get(row["class"], "additive")
            substances.append(Substance.model_validate({**filled, **lists, "kind": kind}))
    return tuple(substances)


@cache
def _aliases() -> dict[str, Entry]:
    classes: TypeAdapter[SubstanceClass] = TypeAdapter(SubstanceClass)
    entries: dict[str, Entry] = {}
    for row in _rows():
        formula, is_dry = row["formula"], row["hydrates"].split("|")[0] in ("", "0")
        mass = round(molar_mass(formula), 2) if formula and is_dry else None
        entry = Entry(row["name"], classes.validate_python(row["class"]), mass, bool(row["washes"]))
        for name in filter(None, [row["name"], *row["aliases"].split("|"), "" if is_organic(formula) else formula]):
            entries[name] = entries[name.replace("sulf", "sulph")] = entry
    return entries


def _key(alias: str) -> str:
    return fold(alias).replace(" ", "")


@cache
def _substances() -> dict[str, Entry]:
    return {_key(alias): entry for alias, entry in _aliases().items()}


@cache
def substance_pattern() -> re.Pattern[str]:
    """A regular expression for substances in unaccented text, even against a number, as in "6-BA1.0"."""
    forms = []
    for alias in sorted(map(unaccented, _aliases()), key=len, reverse=True):
        form = re.sub(r"\\[- ]", "[-_ ]?", re.escape(alias))
        # The 6 of "0.6 BA" is a dose and not the start of 6-BA; nor is the 3 of "GA30" the end of GA3.
        before = r"(?<![\d.])(?<!\d,)" if alias[0].isdigit() else ""
        if re.match(r"\d-[A-Za-z]{2}", alias):
            form = alias[:2] + form[len("6[-_ ]?") :]
        forms.append(before + form + (r"(?![.,]?\d)" if alias[-1].isdigit() else ""))
    return re.compile(r"(?<![a-z])(?:" + "|".join(forms) + r")(?![a-z])", re.IGNORECASE)


def substance(text: str) -> Entry | None:
    """The substance that the whole text names."""
    return _substances().get(_key(text))


@lru_cache(maxsize=4096)
def substances_in(text: str) -> tuple[Entry, ...]:
    if whole := substance(text):
        return (whole,)
    named = (substance(name) for name in substance_pattern().findall(unaccented(text)))
    return tuple(dict.fromkeys(filter(None, named)))
