"""Regular fractions of the two-level factorial (Box, Hunter and Hunter 2005, chapter 6)."""

from collections.abc import Sequence

import numpy as np

from app.core.arrays import Array
from app.core.designs.base import MOST_RUNS, Design


class Fractional(Design):
    title = "Fractional factorial"
    purpose = (
        "It tests a balanced part of the combinations of low and high, to find which factors matter. With only two "
        "levels it can't find a best dose between them."
    )
    needs = "at least 3 factors that are numeric or have two levels"
    category_levels = 2

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        size = len(choices)
        sizes = [2**power for power in range(size) if size < 2**power <= MOST_RUNS]
        # With twice as many runs as factors, no factor is mistaken for the interaction of two others.
        return sorted(sizes, key=lambda runs: runs < 2 * size)

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        return two_level(len(choices), runs)


def two_level(size: int, runs: int) -> Array:
    """A regular two-level fraction, (runs, size). Each column is the product of the base columns in a word's bits.

    Words of odd length come first: no three of them cancel, which gives resolution IV for as long as they last.
    """
    base = [1 << bit for bit in range(runs.bit_length() - 1)]
    others = sorted(set(range(1, runs)) - set(base), key=lambda word: (word.bit_count() % 2 == 0, word.bit_count()))
    words = [*base, runs - 1] if size == len(base) + 1 else [*base, *others][:size]
    return np.array([[(run & word).bit_count() % 2 for word in words] for run in range(runs)], dtype=float)
