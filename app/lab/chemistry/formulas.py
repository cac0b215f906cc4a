"""Chemical formulas: their molar masses, and the slips of typing that would give a wrong one."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import lru_cache

from molmass import Formula

from app.errors import UserError

_SHAPE = re.compile(r"[A-Z(][A-Za-z\d()]{0,60}(\.\d{0,2}[A-Z]\w{0,9}){0,3}")
_LONGEST = 120
_ELEMENT = re.compile(r"([A-Z][a-z]?|\))(\d*)")
_ZERO = 'a zero, "0", where the letter "O" belongs'
# Each of these is a valid formula of something that no lab has. The group is the wrong character.
_LOOK_ALIKES = {
    r"[CA](I)": 'a capital "I", where a small "l" belongs, as in Cl',
    r"C(1)(?!\d)|(?<=[A-Za-z\d])C(1)\d(?![\dH])": 'a one, "1", where a small "l" belongs, as in Cl',
    r"C(U)": 'a capital "U", where a small "u" belongs, as in Cu',
    r"^N(I)": 'a capital "I", where a small "i" belongs, as in Ni',
    r"^C(O)(?=Cl|SO|\(NO)": 'a capital "O", where a small "o" belongs, as in Co',
}


@lru_cache(maxsize=512)
def molar_mass(formula: str) -> float:
    # Left to itself, molmass reads NAA as a peptide.
    parsed = Formula(formula, parse_groups=False, parse_oligos=False, parse_fractions=False, allow_empty=False)
    return float(parsed.mass)


def is_organic(formula: str) -> bool:
    """Whether the formula is that of an organic compound.

    Isomers share a formula, so only that of an inorganic substance is a name.
    """
    return bool(re.match(r"C\d", formula))


def is_readable(formula: str) -> bool:
    """Whether it is in the spelling that molmass reads rightly."""
    # Abbreviations such as KIN and CPPU are also strings of elements.
    is_abbreviation = formula.isalpha() and formula.isupper()
    if not is_abbreviation and _SHAPE.fullmatch(formula):
        with suppress(ValueError):
            return 1 <= molar_mass(formula) <= 1e7
    return False


def checked_formula(text: str) -> str:
    """Put a typed formula in the usual spelling, or refuse it."""
    fix = "Type it as in C12H11N5 or MgSO4.7H2O, or give the molar mass from the label instead."
    if len(text) > _LONGEST:
        raise UserError("This is too long for a formula.", fix)
    formula = re.sub(r"[\s·•∙⋅*.]{1,9}(\d*)\s{0,9}H2([O0])$", r".\1H2\2", unicodedata.normalize("NFKC", text).strip())
    formula = re.sub(r"\s{0,9}[·•∙⋅*]\s*", ".", formula)
    check_characters(formula)
    if not is_readable(formula):
        raise UserError(f'"{text}" is not a formula that can be read.', fix)
    return formula


def check_characters(formula: str) -> None:
    """Refuse a character that only looks like the right one, as in KH2P04 or CaCI2."""
    slips = dict.fromkeys(_zeros_for_oxygen(formula), _ZERO)
    for pattern, words in _LOOK_ALIKES.items():
        slips |= {match.start(match.lastindex or 0): words for match in re.finditer(pattern, formula)}
    if slips:
        index = min(slips)
        raise UserError(
            f'In "{formula}", character {index + 1} is {slips[index]}.',
            "Correct it. If the formula is right, give the molar mass from the label instead.",
        )


def _zeros_for_oxygen(formula: str) -> list[int]:
    """The places of zeros that make a count start with 0, or make it larger than a molecule could hold."""
    places = []
    for part in re.finditer(r"[^.]+", formula):
        elements = list(_ELEMENT.finditer(formula, part.start(), part.end()))
        atoms: Counter[str] = Counter()
        for element in elements:
            atoms[element[1]] += int(element[2] or 1)
        most = {"C": 100, "H": 2 * atoms["C"] + 3 * atoms["N"] + atoms["O"] + 4, "O": max(atoms["C"], 10)}
        for element in elements:
            symbol, count = element.groups()
            if "0" in count and (count[0] == "0" or int(count) > most.get(symbol, 10)):
                places.append(element.start(2) + count.rindex("0"))
    return places
