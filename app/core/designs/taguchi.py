"""Taguchi's three-level orthogonal arrays L9, L18 and L27."""

from collections.abc import Sequence

import numpy as np

from app.core.arrays import Array
from app.core.designs.base import Design

ARRAYS = {9: ("L9(3^4)", 4), 18: ("L18(6^1 3^6)", 7), 27: ("L27(3^13)", 13)}
"""By the number of runs: pydoe's name, and how many factors it holds."""


class Taguchi(Design):
    title = "Taguchi"
    purpose = (
        "It tests three levels of each factor, with every pair of levels together equally often. It shows each "
        "factor's own effect in few treatments, but little of how they interact."
    )
    needs = "2 to 13 factors, each a number with at least three settings or a category with three levels"
    category_levels = 3

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        size = len(choices)
        if size < 2 or min(choices) < 3:
            return []
        return [runs for runs, (_, most) in ARRAYS.items() if size <= most and runs <= 3**size]

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        from pydoe import get_orthogonal_array  # Slow to import.

        # L18's six-level column folds into three levels, and stays balanced with the others.
        table: Array = np.asarray(get_orthogonal_array(ARRAYS[runs][0]), dtype=float) % 3
        # The first columns depend on each other, so begin with three that tell all the runs apart.
        first = next(
            [0, 1, third]
            for third in range(2, table.shape[1])
            if len(np.unique(table[:, [0, 1, third]], axis=0)) == runs
        )
        order = [*first, *(column for column in range(table.shape[1]) if column not in first)]
        return table[:, order[: len(choices)]] / 2
