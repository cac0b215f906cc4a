"""Text without the accents, case and punctuation that vary between typists."""

import re
import unicodedata
from functools import lru_cache


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: "ShootLength_2" is "shoot length 2"."""
    spaced = re.sub(r"(?:(?<=[a-z]{2})|(?<=\bn))(?=[A-Z][a-z])", " ", unaccented(text))
    return " ".join(re.findall(r"[a-z]+|\d+|[^\W\d_a-z]+", spaced.casefold()))
