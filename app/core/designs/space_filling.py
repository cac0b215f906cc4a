"""A Latin hypercube of low centred discrepancy (Fang, Li and Sudjianto 2006), stretched to the ends of the ranges."""

from collections.abc import Sequence
from math import prod

import numpy as np

from app.core.arrays import Array
from app.core.designs.base import MOST_RUNS, Design


class SpaceFilling(Design):
    title = "Space-filling"
    purpose = (
        "It spreads the treatments over the ranges and tries many doses of every factor, so a small first round shows "
        "where to look in the next."
    )
    any_size = True

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        return range(1, min(prod(choices), MOST_RUNS) + 1)

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        from scipy.stats import qmc  # Slow to import.

        if runs == 1 or not choices:
            return np.full((runs, len(choices)), 0.5)
        rng = np.random.default_rng(seed)
        cells: Array = qmc.LatinHypercube(len(choices), scramble=False, optimization="random-cd", rng=rng).random(runs)
        # Nothing is ever recommended beyond what was tested, so both ends must be.
        return (cells * runs - 0.5) / (runs - 1)


def shrink_to_centre(points: Array) -> Array:
    """Shrink numeric columns towards the middle of their ranges by a power law, and keep the ends.

    Of six evenly spread doses, one is nearly always extreme, and one bad dose spoils a medium whatever the others are.
    Such treatments teach little, so the more factors there are, the harder they are drawn in.
    """
    offsets, power = 2 * points - 1, 1 + 0.1 * min(points.shape[1] - 1, 5)
    drawn: Array = 0.5 + np.sign(offsets) * np.abs(offsets) ** power / 2
    return drawn
