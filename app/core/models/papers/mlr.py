"""Multiple linear regression."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.explanation import Excel, Explanation, Plain, Term
from app.core.models.papers.planes import height, least_squares
from app.core.models.papers.scaled import ScaledModel
from app.core.models.papers.scaling import Scaling


class LinearRegression(ScaledModel):
    title: ClassVar[str] = "Multiple linear regression"

    plane: SavedArray

    @classmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: Parameters) -> Self:
        return cls(scaling=scaling, plane=least_squares(z, y))

    def respond(self, z: Array) -> Array:
        return height(self.plane, z)

    def explain(self, columns: Sequence[Term]) -> Explanation:
        plain, excel = (self.scaling.linear(self.plane, notation(columns)) for notation in (Plain, Excel))
        return Explanation.of([f"y = {plain}"], excel)
