"""The face-centred central composite design (Box and Wilson 1951), which stays inside the ranges."""

from collections.abc import Sequence

import numpy as np

from app.core.arrays import Array
from app.core.designs.base import Design
from app.core.designs.fractional import two_level


class CentralComposite(Design):
    title = "Central composite"
    purpose = (
        "It tests the corners of the ranges, the middle of each face and the centre, which is enough to fit a curved "
        "surface. Nothing lies outside your ranges."
    )
    needs = "2 to 8 numeric factors, each with at least three settings"

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        size = len(choices)
        if not 2 <= size <= 8 or min(choices) < 3:
            return []
        # From five factors, half of the corners still tell every pair's interaction from every other's.
        return [2**power + 2 * size + 1 for power in ((size - 1, size) if size >= 5 else (size,))]

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        size = len(choices)
        faces = np.eye(size) / 2
        return np.vstack([two_level(size, runs - 2 * size - 1), 0.5 - faces, 0.5 + faces, np.full(size, 0.5)])
