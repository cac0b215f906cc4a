"""The general regression neural network (Specht 1991): a mean of the treatments, weighted by nearness."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.papers.neighbours import squared_distances
from app.core.models.papers.scaled import ScaledModel, at_most
from app.core.models.papers.scaling import Scaling

WIDTHS = np.geomspace(0.02, 5, 33)
TUNING_ROWS = 400


class KernelParameters(Parameters):
    width: float | None = Field(
        None, ge=0.001, le=10, title="Width", description="How far a treatment's weight reaches (σ); 1 is a whole range"
    )


class GeneralRegression(ScaledModel):
    title: ClassVar[str] = "General regression neural network"
    parameters: ClassVar[type[Parameters]] = KernelParameters

    z: SavedArray
    y: SavedArray
    width: float

    @classmethod
    def train(
        cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: KernelParameters
    ) -> Self:
        width = parameters.width
        if width is None:
            left_out = at_most(TUNING_ROWS, len(y), rng)
            squares = squared_distances(z[left_out], z)
            squares[np.arange(len(left_out)), left_out] = np.inf
            width = min(WIDTHS, key=lambda width: np.mean((_weighted_means(squares, y, width) - y[left_out]) ** 2))
        return cls(scaling=scaling, z=z, y=y, width=width)

    def respond(self, z: Array) -> Array:
        return _weighted_means(squared_distances(z, self.z), self.y, self.width)


def _weighted_means(squares: Array, y: Array, width: float) -> Array:
    # The nearest treatment gets a weight of 1, so that far from the data the sum is never 0.
    weights = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2 * width**2))
    means: Array = weights @ y / weights.sum(axis=1)
    return means
