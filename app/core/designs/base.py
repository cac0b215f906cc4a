"""The interface of an experimental design."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from app.core.arrays import Array

MOST_RUNS = 2000


class Design(ABC):
    """A design of experiments. `choices` has, for each column, the number of settings to choose from."""

    title: ClassVar[str]
    purpose: ClassVar[str]
    """What it is good for, in a sentence or two for a technician."""
    needs: ClassVar[str] = ""
    """The factors for which it exists, as the end of "It needs …"."""
    any_size: ClassVar[bool] = False
    """If so, it is spread over the allowed region. If not, it is a fixed table."""
    category_levels: ClassVar[int] = 0
    """A category with this many levels can take a column of the table. For any other, the table is repeated."""

    @abstractmethod
    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        """The numbers of distinct runs that it comes in, the usual one first. Empty where it doesn't exist."""

    @abstractmethod
    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        """(runs, columns), from 0 for the low end to 1 for the high. `runs` is one of the sizes."""
