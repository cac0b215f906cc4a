"""Whether untested settings can be predicted."""

from math import sqrt
from typing import Literal

Verdict = Literal["reliable", "rough", "unreliable"]
FEWEST_IN_A_SPLIT = 6
"""A single split that holds out fewer treatments shows nothing, however near its predictions come."""


def chance_level(treatments: int) -> float:
    """The Q² that a response must reach to be better than unreliable."""
    return max(0.2, 1.2 / sqrt(treatments))


def judge(q2: float | None, treatments: int) -> Verdict:
    if q2 is None or q2 < chance_level(treatments):
        return "unreliable"
    return "reliable" if q2 >= 0.5 else "rough"
