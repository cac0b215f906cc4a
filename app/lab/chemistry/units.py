"""Units: their usual spellings, and conversion between them."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from app.lab.text.folding import unaccented

DOSES = ("mass_concentration", "molar_concentration", "volume_concentration")
# One per cent is 10 g/L by weight, or 10 mL/L by volume.
_PER_CENT = {"mass_concentration": 10_000.0, "volume_concentration": 10.0}


class _Unit(NamedTuple):
    dimension: str
    size: float
    spellings: list[str]


def _key(text: str) -> str:
    key = unaccented(text).casefold().replace("μ", "u").replace("×", "x").replace(" per ", "/")
    key = re.sub(r"[−–‐‑]", "-", key).replace("^", "")
    key = re.sub(r"[\s.·•∙⋅*_]{0,9}(dm|ml|l|m|s|g)\s?-\s?([123])", lambda m: f"/{m[1]}{m[2].strip('1')}", key)
    return re.sub(r"[\s.,·_]", "", key).replace("//", "/")


@cache
def _units() -> dict[str, _Unit]:
    table = tomllib.loads((Path(__file__).parent / "data" / "units.toml").read_text("utf-8"))
    return {
        name: _Unit(measure, size, [_key(spelling) for spelling in (name, *others)])
        for measure, group in table.items()
        for name, (size, *others) in group.items()
    }


@lru_cache(maxsize=1024)
def usual(text: str, dose: bool | None = None) -> str | None:
    """The usual spelling of a known unit. `dose` tells mM from mm where the letter case can't be trusted."""
    key = _key(text)
    names = [name for name, unit in _units().items() if key in unit.spellings]
    if len(names) > 1:
        molar = text.strip().endswith("M") if dose is None else dose
        return next(name for name in names if (dimension(name) in DOSES) == molar)
    return names[0] if names else None


def is_strength(unit: str | None) -> bool:
    """Whether it is a multiple of a basal medium's own amount, such as "× MS"."""
    return dimension((unit or "").partition(" ")[0]) == "strength"


def dimension(unit: str | None) -> str | None:
    return _units()[unit].dimension if unit in _units() else None


def of(*dimensions: str | None) -> list[str]:
    return [name for name, unit in _units().items() if unit.dimension in dimensions]


def sizes(target: str, *dimensions: str) -> dict[str, float]:
    """Each unit of these dimensions, and how many of `target` it is."""
    return {name: size for name in of(*dimensions) if (size := ratio(name, target))}


def ratio(source: str, target: str, molar_mass: float | None = None) -> float | None:
    """What to multiply by to go from one unit to the other, or None where that is not known."""
    if source == target:
        return 1.0
    if source not in _units() or target not in _units():
        return None
    pair = _units()[source], _units()[target]
    if pair[0].dimension == pair[1].dimension:
        return pair[0].size / pair[1].size
    common = "volume_concentration" if "volume_concentration" in (u.dimension for u in pair) else "mass_concentration"
    scales = {common: 1.0, "percentage": _PER_CENT[common]}
    if molar_mass and common == "mass_concentration":
        scales["molar_concentration"] = molar_mass
    if any(unit.dimension not in scales for unit in pair):
        return None
    first, second = (unit.size * scales[unit.dimension] for unit in pair)
    return first / second
