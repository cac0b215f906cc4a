"""The full factorial design: every combination of evenly spaced levels."""

from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np

from app.core.arrays import Array
from app.core.designs.base import MOST_RUNS, Design


class Factorial(Design):
    title = "Full factorial"
    purpose = "It tests every combination of a few levels. That is easy to read, but grows quickly with the factors."
    needs = f"so few factors that their combinations number at most {MOST_RUNS:,}"

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        return list(_grids(choices))

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        return np.array(list(product(*(np.linspace(0, 1, levels) for levels in _grids(choices)[runs]))))


def _grids(choices: Sequence[int]) -> dict[int, list[int]]:
    """Each column's number of levels, by the number of runs. Three levels are usual, as the fewest that show a peak."""
    grids = ([min(levels, most) for most in choices] for levels in (3, 2, *range(4, max(choices, default=0) + 1)))
    return {prod(grid): grid for grid in grids if prod(grid) <= MOST_RUNS}
