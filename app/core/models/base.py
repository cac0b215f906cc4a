"""The interface of a surrogate model, and its training data."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.core.arrays import Array, Indices
from app.core.models.explanation import Explanation, Term


@dataclass(frozen=True)
class Sample:
    """One response's treatment means."""

    x: Array
    """(treatments, factors), in the user's units. A category holds its level's number."""
    y: Array
    noise: Array
    """The variance of each mean that replicates explain; 0 where that is unknown."""
    levels: tuple[int, ...]
    """For each factor, how many levels it has if it is a category, or else 0."""
    low: float | None = None
    high: float | None = None
    """The ends of the response's scale."""

    def take(self, rows: Indices) -> Self:
        return replace(self, x=self.x[rows], y=self.y[rows], noise=self.noise[rows])

    def without(self, factor: int) -> Self:
        levels = self.levels[:factor] + self.levels[factor + 1 :]
        return replace(self, x=np.delete(self.x, factor, axis=1), levels=levels)


class Parameters(BaseModel):
    """What a researcher may set for a model."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Model(BaseModel):
    """A fitted model. Its fields are its whole state, so it saves as JSON and comes back without training."""

    title: ClassVar[str]
    parameters: ClassVar[type[Parameters]] = Parameters

    @classmethod
    @abstractmethod
    def fit(cls, sample: Sample, seed: int, parameters: Any) -> Self:
        """Tune and train on `sample` alone. `parameters` is an instance of the class's own `parameters`."""

    @abstractmethod
    def predict(self, x: Array) -> Array:
        """The expected mean for each row. Callers keep it on the response's scale."""

    def spread(self, x: Array) -> Array:
        """The predictive SD of each row, above 0. Held-out errors set its scale, so it need only be relative."""
        return np.ones(len(x))

    def explain(self, columns: Sequence[Term]) -> Explanation | None:
        """The equation or rules, if the model has any. `columns` has one term for each factor."""
        return None
