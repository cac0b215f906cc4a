"""Proposing what each factor stands for, from its name and unit. It needs no database."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from app.lab.chemistry import units
from app.lab.chemistry.substances import spelling
from app.lab.recipes import doses, ions
from app.lab.recipes.media import DATA
from app.lab.recipes.questions import measures_a_condition, needs_scale, substances_named
from app.lab.recipes.setup import Factors, LabelMatch, Match
from app.lab.recipes.stocks import Inventory
from app.lab.trial import Factor
from app.sheets.read import words

_OTHER_SCRIPT = re.compile(r"[\u0400-\u1fff\u2e80-\ud7ff]+")
_STRENGTHS = {"half": 0.5, "quarter": 0.25, "full": 1.0, "double": 2.0}
_STRENGTH = re.compile(r"(?P<top>\d+(?:[.,]\d+)?)(?:\s*[/⁄]\s*(?P<bottom>[1-9]\d*))?\s*(?P<percent>%)?\s*[x×]?")


@cache
def _pattern(group: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{tomllib.loads((DATA / 'words.toml').read_text('utf-8'))[group]})\b", re.IGNORECASE)


def _without(text: str, *groups: str) -> str:
    for group in groups:
        text = _pattern(group).sub(" ", text)
    return words.collapse(re.sub(r"\(\s*\)", "", text)).strip(" ,;:-")


def propose(inventory: Inventory, factors: Factors, labels: Mapping[str, Sequence[str]]) -> dict[str, Match]:
    """A match for each factor. What a name doesn't say is left empty, to be asked."""
    matches = {
        key: _number(inventory, factor) if factor.kind == "number" else _category(inventory, factor, labels[key])
        for key, factor in factors.items()
    }
    naming = [key for key, match in matches.items() if match.role in ("substances", "sterilants")]
    timed = [key for key, factor in factors.items() if matches[key].role in (None, "condition") and _is_time(factor)]
    for key, factor in factors.items():
        match, rest = matches[key], spelling(_without(factor.label, "filler"))
        own = [each for each in naming if rest in spelling(factors[each].label)]
        if match.role is None and factor.kind == "number" and len(own) == 1:
            matches[key] = Match(role="named", target=own[0], unit=factor.unit)
        # Silver goes into media too, and is taken for a sterilant where explants are timed in something.
        elif match.role == "substance" and inventory.substance(match.target).washes and (timed or match.unit == "%"):
            matches[key] = match.model_copy(update={"role": "sterilant"})
        elif match.role == "basal" and not any(other.role == "strength" for other in matches.values()):
            levels = {
                k: LabelMatch(target=v.target, amount=1 if v.amount is None else v.amount)
                for k, v in match.levels.items()
            }
            matches[key] = Match(role="basal", levels=levels)
    if any(match.role in ("sterilant", "sterilants") for match in matches.values()):
        matches |= {key: Match(role="time", unit=factors[key].unit) for key in timed}
    for key, factor in factors.items():
        match = matches[key]
        if match.role == "condition" and substances_named(inventory, factor, labels.get(key, ())):
            matches[key] = Match()
        elif needs_scale(inventory, factor, match):
            matches[key] = match.model_copy(update={"unit": None})
    return matches


def proposed_basal(inventory: Inventory, matches: Collection[Match]) -> str | None:
    """The medium that the units name, or else MS. A sterilisation alone needs none."""
    roles = {match.role for match in matches} - {None, "condition", "named"}
    if roles and roles <= {"sterilant", "sterilants", "time"}:
        return None
    named = (inventory.find_basal(doses.basal_in(match.unit)) for match in matches)
    return next((basal.name for basal in named if basal), "MS")


def _is_time(factor: Factor) -> bool:
    named = _pattern("time").search(factor.label) and not _pattern("condition").search(factor.label)
    return factor.kind == "number" and (factor.unit in ("s", "min") or (bool(named) and factor.unit in (None, "h")))


def is_bleach(text: str) -> bool:
    """Whether it names the household product, and not the chemical in it."""
    return any(entry.name == "bleach" for entry in words.substances_in(text))


def substance_named(inventory: Inventory, text: str) -> str | None:
    """The inventory's name for the one substance that the whole text names, with the hydrate if it gives one."""
    plain = _without(_OTHER_SCRIPT.sub(" ", text), "filler")
    # In a header in two scripts, one is a translation of the other.
    latin = " ".join(word for word in text.split() if not _OTHER_SCRIPT.search(word))
    for name in (text, plain, latin):
        known = words.substance(name)
        if substance := inventory.find(name):
            return (inventory.stated(name) or substance).name
        if known and (substance := inventory.find(doses.BLEACH if is_bleach(name) else known.name)):
            return substance.name
    if glossed := re.fullmatch(r"(.+) \((.+)\)", plain):
        first, second = (substance_named(inventory, part) for part in glossed.groups())
        return first if first == second else None
    return None


def _number(inventory: Inventory, factor: Factor) -> Match:
    label, unit = factor.label, factor.unit
    plain = _without(label, "filler")
    if spelling(plain) in ("ph", "mediumph", "phmedium"):
        return Match(role="ph")
    if unit in doses.MINUTES and (name := substance_named(inventory, _without(label, "time"))):
        return (
            Match(role="time", target=name, unit=unit) if inventory.substance(name).washes else Match(role="condition")
        )
    if measures_a_condition(factor):
        return Match(role="condition")
    if (
        unit is None
        and spelling(plain) in map(spelling, (ions.RATIO, *ions.SETTABLE[ions.RATIO]))
        and re.search("[:/]", plain)
    ):
        return Match(role="ion", target=ions.RATIO)
    if bleach := _bleach(inventory, factor):
        return bleach
    if name := substance_named(inventory, label):
        return Match(
            role="sterilant" if inventory.substance(name).kind == "sterilant" else "substance", target=name, unit=unit
        )
    if match := _salts(inventory, plain, unit):
        return match
    return Match(role="condition") if _pattern("condition").search(label) else Match(unit=unit)


def _bleach(inventory: Inventory, factor: Factor) -> Match | None:
    plain = words.unaccented(factor.label)
    unbranded = words.substance_pattern().sub(lambda name: " " if is_bleach(name[0]) else name[0], plain)
    name, rest = inventory.substance(doses.BLEACH).name, _without(unbranded, "chlorine", "bottle", "filler")
    says = {group for group in ("chlorine", "bottle") if _pattern(group).search(plain)}
    says |= {"bleach"} if unbranded != plain else set()
    if not says or (rest and substance_named(inventory, rest) != name) or (says == {"bottle"} and not rest):
        return None
    # "Bleach 10%" is written both for a tenth of the bottle and for its active ingredient.
    percentage = doses.AS_CHLORINE if "chlorine" in says else doses.OF_BOTTLE if "bottle" in says else None
    by_volume = factor.unit if units.dimension(factor.unit) == "volume_concentration" else None
    return Match(role="sterilant", target=name, unit=percentage if factor.unit == "%" else by_volume)


def _salts(inventory: Inventory, label: str, unit: str | None) -> Match | None:
    """Match a factor to an ion, a group, or the strength of the whole basal medium."""
    ion = next((ion for ion, names in ions.SETTABLE.items() if spelling(label) in map(spelling, (ion, *names))), None)
    basal = next(
        (word for word in label.split() if inventory.find_basal(word)), label if inventory.find_basal(label) else ""
    )
    rest = words.collapse(label.replace(basal, " ")) if basal else label
    if basal and unit == doses.TIMES:
        unit = f"{doses.TIMES} {inventory.basal(basal).name}"
    group = inventory.find_group(rest) or inventory.find_group(_without(rest, "strength"))
    if ion and not (group and doses.is_multiple(unit)):
        return Match(role="ion", target=ion, unit=unit)
    if group:
        return Match(role="group", target=group.name, unit=unit)
    if not _without(_OTHER_SCRIPT.sub(" ", rest), "strength") and (
        basal or doses.is_multiple(unit) or "strength" in label.casefold()
    ):
        implied = doses.TIMES if "strength" in label.casefold() else None
        return Match(role="strength", target="salts" if "salt" in rest.casefold() else "", unit=unit or implied)
    return None


def _category(inventory: Inventory, factor: Factor, labels: Sequence[str]) -> Match:
    media = {label: level for label in labels if (level := basal_level(inventory, label))}
    if media and (len(media) == len(labels) or not factor.given):
        return Match(role="basal", levels=media)
    if factor.given and not substances_named(inventory, factor, labels):
        return Match(role="condition")
    nothing = {label: LabelMatch() for label in labels if label == "0" or words.says(label, "control")}
    own = substance_named(inventory, factor.label)
    levels = {label: LabelMatch(target=name) for label in labels if (name := substance_named(inventory, label) or own)}
    if levels:
        washes = all(inventory.substance(level.target).washes for level in levels.values())
        return Match(role="sterilants" if washes else "substances", levels=levels | nothing, unit=factor.unit)
    is_about_medium = factor.unit or words.has(factor.label, "code") or any(map(words.substances_in, labels))
    return Match() if is_about_medium else Match(role="condition")


def basal_level(inventory: Inventory, label: str) -> LabelMatch | None:
    """Read a label that names a basal medium, such as "WPM", "½ MS" or "half-strength MS"."""
    text = unicodedata.normalize("NFKC", label).strip()
    strength, rest = None, text
    word = next((word for word in _STRENGTHS if text.casefold().startswith(word)), None)
    if inventory.find_basal(text):
        pass
    elif word:
        strength, rest = _STRENGTHS[word], text[len(word) :]
    elif strength_match := _STRENGTH.match(text):
        strength = (
            float(strength_match["top"].replace(",", "."))
            / int(strength_match["bottom"] or 1)
            / (100 if strength_match["percent"] else 1)
        )
        rest = text[strength_match.end() :]
    known = words.substance(_without(rest, "strength"))
    basal = inventory.find_basal(rest) or inventory.find_basal(known.name if known else _without(rest, "strength"))
    return LabelMatch(target=basal.name, amount=strength) if basal else None
