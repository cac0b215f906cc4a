"""k nearest neighbours. Unlike scikit-learn's, treatments that tie for a place share it."""

from typing import ClassVar, Literal, Self, get_args

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.papers.neighbours import nearest, squared_distances
from app.core.models.papers.scaled import ScaledModel, at_most
from app.core.models.papers.scaling import Scaling

Distance = Literal["euclidean", "manhattan", "chebyshev", "minkowski"]

MOST_TUNED_NEIGHBOURS = 20
TUNING_ROWS = 300


class NeighbourParameters(Parameters):
    neighbours: int | None = Field(
        None, ge=1, le=100, title="Neighbours", description="How many of the nearest treatments are averaged (k)"
    )
    distance: Distance | None = Field(
        None, title="Distance", description="How nearness is measured. Minkowski's power is 3"
    )


class NearestNeighbours(ScaledModel):
    title: ClassVar[str] = "k nearest neighbours"
    parameters: ClassVar[type[Parameters]] = NeighbourParameters

    z: SavedArray
    y: SavedArray
    neighbours: int
    distance: Distance

    @classmethod
    def train(
        cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: NeighbourParameters
    ) -> Self:
        left_out = at_most(TUNING_ROWS, len(y), rng)
        most = min(parameters.neighbours or MOST_TUNED_NEIGHBOURS, len(y) - 1)
        errors: dict[tuple[Distance, int], float] = {}
        for distance in [parameters.distance] if parameters.distance else get_args(Distance):
            distances = _distance_powers(z[left_out], z, distance)
            distances[np.arange(len(left_out)), left_out] = np.inf
            squares = ((_running_means(distances, y, most) - y[left_out, None]) ** 2).mean(axis=0)
            for count in [most] if parameters.neighbours else range(1, most + 1):
                # Rounded, so that the order of a sum never settles a draw.
                errors[distance, count] = round(squares[count - 1], 10)
        distance, count = min(errors, key=errors.__getitem__)
        return cls(scaling=scaling, z=z, y=y, neighbours=min(parameters.neighbours or count, len(y)), distance=distance)

    def respond(self, z: Array) -> Array:
        return _running_means(_distance_powers(z, self.z, self.distance), self.y, self.neighbours)[:, -1]


def _running_means(distances: Array, y: Array, count: int) -> Array:
    """(rows, count): the mean of each row's nearest one, two, … treatments."""
    near = nearest(distances, count)
    means: Array = near.by_place(y[near.others]).cumsum(axis=1) / np.arange(1, count + 1)
    return means


def _distance_powers(rows: Array, others: Array, distance: Distance) -> Array:
    """The distance without its final root, which would change no order."""
    if distance == "euclidean":
        return squared_distances(rows, others)
    total = np.zeros((len(rows), len(others)))
    combine = np.maximum if distance == "chebyshev" else np.add
    for row_values, other_values in zip(rows.T, np.ascontiguousarray(others.T), strict=True):
        gaps = np.abs(row_values[:, None] - other_values)
        combine(total, gaps * gaps * gaps if distance == "minkowski" else gaps, out=total)
    return total
