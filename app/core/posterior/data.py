"""What a posterior is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from app.core.arrays import Array


@dataclass(frozen=True)
class Input:
    """What is known of a factor before there are results."""

    levels: int = 0
    """How many levels a category has, or 0 for a number."""
    given: bool = False
    """A category such as the genotype, which can't be chosen and may well move every result."""
    hormone: bool = False
    """Whether its dose is expected to act by ratio, however narrow its range."""
    scale: Literal["ratio", "linear"] | None = None
    """A dose scale that the user has fixed. Otherwise it is learnt."""


@dataclass(frozen=True)
class Outcome:
    """What is known of a response before there are results."""

    low: float | None = None
    high: float | None = None
    """The ends of its scale. Two ends give a logit link, a low end alone a log link, and otherwise it is identity."""
    peaked: bool = False
    """Whether it measures good growth, and so is expected to fall towards both ends of a factor's range."""


@dataclass(frozen=True)
class Observations:
    """Independent results of one response, in any order: vessels, or reported means of several vessels."""

    x: Array
    """(rows, factors). Everything else has one entry for each row."""
    values: Array
    n: Array | None = None
    """How many vessels each value is the mean of; 1 if not given."""
    se: Array | None = None
    """The standard error of a mean of two or more vessels, or NaN where it is unknown."""
    totals: Array | None = None
    """How many explants a share is out of, over all its vessels. Used only if every row has one above 0."""
    rounds: Sequence[str] | None = None
    blocks: Sequence[Sequence[str]] = ()
    """The labels for each kind of block, empty where not recorded. Shelf 1 in one round is not shelf 1 in the next."""
