"""The words and substances that the reader knows, from the files in `data`."""

import csv
import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"


class Substance(NamedTuple):
    name: str
    kind: str
    """An additive, a sterilant or a basal medium."""
    molar_mass: float | None


def collapse(text: str) -> str:
    """One space between words, and one way of writing an accent, since macOS has another."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: "ShootLength_2" is "shoot length 2"."""
    spaced = re.sub(r"(?:(?<=[a-z]{2})|(?<=\bn))(?=[A-Z][a-z])", " ", unaccented(text))
    return " ".join(re.findall(r"[a-z]+|\d+|[^\W\d_a-z]+", spaced.casefold()))


@cache
def _languages() -> list[dict[str, str]]:
    return list(tomllib.loads((DATA / "words.toml").read_text("utf-8")).values())


def terms(group: str) -> list[str]:
    """A list's words in every language, longest first."""
    found = {collapse(term) for language in _languages() for term in language.get(group, "").split(",")}
    return sorted(found - {""}, key=lambda term: (-len(term), term))


def numbered(group: str) -> dict[str, int]:
    """The place of each word, from 1, in a list that is in order: the months or the numerals."""
    lists = (language.get(group, "").split(", ") for language in _languages())
    return {name: number for names in lists for number, name in enumerate(names, 1) if name}


@cache
def _pattern(group: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(terms(group)).replace("*", r"\w*") + r")\b")


def has(text: str, *groups: str) -> bool:
    """Whether the text holds a word from any of these lists."""
    return any(_pattern(group).search(fold(text)) for group in groups)


def says(text: str, *groups: str) -> bool:
    """Whether the whole text is one entry of any of these lists."""
    return any(_pattern(group).fullmatch(fold(text)) for group in groups)


def opens_with(text: str, group: str) -> bool:
    return bool(_pattern(group).match(fold(text)))


def without(text: str, *groups: str) -> str:
    """The folded text, less the words of these lists."""
    rest = fold(text)
    # Beside words in Latin letters, those in another script are a translation.
    if not rest.isascii() and re.search("[a-z]", rest):
        rest = " ".join(word for word in rest.split() if word.isascii() or len(word) == 1)
    for group in groups:
        rest = _pattern(group).sub("", rest)
    return collapse(rest)


def names(text: str, *groups: str) -> bool:
    """Whether the text is an entry of one of these lists and no more than filler: "Jar no." names a vessel."""
    return any(has(text, group) and not without(text, group, "filler") for group in groups)


def _key(alias: str) -> str:
    return fold(alias).replace(" ", "")


@cache
def _aliases() -> dict[str, Substance]:
    found: dict[str, Substance] = {}
    for row in csv.DictReader((DATA / "substances.csv").read_text("utf-8").splitlines()):
        entry = Substance(row["name"], row["kind"], float(row["molar_mass"]) if row["molar_mass"] else None)
        found |= dict.fromkeys(filter(None, [row["name"], *row["aliases"].split("|")]), entry)
    return found


@cache
def _substances() -> dict[str, Substance]:
    return {_key(alias): entry for alias, entry in _aliases().items()}


@cache
def substance_pattern() -> re.Pattern[str]:
    """Finds substances in unaccented text, even against a number, as in "6-BA1.0"."""
    forms = []
    for alias in sorted(map(unaccented, _aliases()), key=len, reverse=True):
        form = re.sub(r"\\[- ]", "[-_ ]?", re.escape(alias))
        # The 6 of "0.6 BA" is a dose and not the start of 6-BA; nor is the 3 of "GA30" the end of GA3.
        before = r"(?<![\d.])(?<!\d,)" if alias[0].isdigit() else ""
        if re.match(r"\d-[A-Za-z]{2}", alias):
            form = alias[:2] + form[len("6[-_ ]?") :]
        forms.append(before + form + (r"(?![.,]?\d)" if alias[-1].isdigit() else ""))
    return re.compile(r"(?<![a-z])(?:" + "|".join(forms) + r")(?![a-z])", re.IGNORECASE)


def substance(text: str) -> Substance | None:
    """The substance that the whole text names."""
    return _substances().get(_key(text))


@lru_cache(maxsize=4096)
def substances_in(text: str) -> tuple[Substance, ...]:
    if whole := substance(text):
        return (whole,)
    found = (substance(name) for name in substance_pattern().findall(unaccented(text)))
    return tuple(dict.fromkeys(filter(None, found)))


def spelling(label: str) -> str:
    """What is left of a label without its case, accents and spacing. The digits of 01 and 2.10 stay as typed."""
    plain = unaccented(label).casefold().strip("'\"‘’“” ").replace("⁄", "/")
    return re.sub(r"(?<=[^\W\d])[\s._-]+(?=\w)|(?<=\d)[\s_-]+(?=[^\W\d])|\s+(?=\W)|(?<=\W)\s+|(?<=[a-z])\.$", "", plain)
