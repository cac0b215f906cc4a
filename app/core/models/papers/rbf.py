"""A radial basis function network: Gaussian units on chosen treatments, and a linear output."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.papers.neighbours import squared_distances
from app.core.models.papers.planes import height, ridge
from app.core.models.papers.scaled import ScaledModel, library_seed
from app.core.models.papers.scaling import Scaling

# As shares of the diagonal of the scaled factors.
WIDTHS = np.geomspace(0.05, 1.6, 11)


class BasisParameters(Parameters):
    centres: int = Field(120, ge=1, le=1000, title="Centres", description="The most treatments that get a unit")
    width: float | None = Field(
        None, ge=0.01, le=10, title="Width", description="How far a unit reaches (σ); 1 is a whole range"
    )


class RadialBasis(ScaledModel):
    title: ClassVar[str] = "Radial basis function network"
    parameters: ClassVar[type[Parameters]] = BasisParameters
    fewest_treatments: ClassVar[int] = 3

    centres: SavedArray
    width: float
    plane: SavedArray

    @classmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: BasisParameters) -> Self:
        from sklearn.cluster import kmeans_plusplus

        centres = np.unique(z, axis=0)
        if len(centres) > parameters.centres:
            centres, _ = kmeans_plusplus(centres, parameters.centres, random_state=library_seed(rng))
        squares = squared_distances(z, centres)
        widths = [parameters.width] if parameters.width else list(WIDTHS * np.sqrt(len(set(scaling.factors))))
        fits = {width: ridge(_units(squares, width), y) for width in widths}
        width = min(fits, key=lambda width: fits[width].error)
        return cls(scaling=scaling, centres=centres, width=width, plane=fits[width].plane)

    def respond(self, z: Array) -> Array:
        return height(self.plane, _units(squared_distances(z, self.centres), self.width))


def _units(squares: Array, width: float) -> Array:
    return np.exp(-squares / (2 * width**2))
