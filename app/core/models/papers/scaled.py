"""What the papers' models share: they see only scaled columns and a standardised response."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from app.core.arrays import Array, Indices
from app.core.models.base import Model, Sample
from app.core.models.papers.scaling import Scaling
from app.errors import UnsuitableModelError

MOST_COLUMNS = 300
# Predictions are made in blocks, since some models compare every row with every treatment.
BLOCK = 1024
OTHER_MODEL = "Choose another model."


class ScaledModel(Model):
    fewest_treatments: ClassVar[int] = 2
    needs_an_amount: ClassVar[bool] = False

    scaling: Scaling

    @classmethod
    def fit(cls, sample: Sample, seed: int, parameters: Any) -> Self:
        if len(sample.y) < cls.fewest_treatments:
            why = (
                f"This model needs at least {cls.fewest_treatments} treatments to learn from, and has {len(sample.y)}."
            )
            raise UnsuitableModelError(why, "Choose another model, or add treatments.")
        scaling = Scaling.of(sample)
        if not scaling.columns:
            raise UnsuitableModelError("No factor varies among the treatments.", "Add treatments that differ.")
        if cls.needs_an_amount and scaling.flags.all():
            raise UnsuitableModelError("This model needs an amount that varies, and only categories do.", OTHER_MODEL)
        if len(scaling.columns) > MOST_COLUMNS:
            why = (
                f"This model takes {MOST_COLUMNS} amounts and category levels, and there are {len(scaling.columns):,}."
            )
            raise UnsuitableModelError(why, OTHER_MODEL)
        z, y = scaling.encode(sample.x), scaling.standardise(sample.y)
        return cls.train(scaling, z, y, np.random.default_rng(seed), parameters)

    def predict(self, x: Array) -> Array:
        z = self.scaling.encode(x)
        y = np.empty(len(z))
        for start in range(0, len(z), BLOCK):
            y[start : start + BLOCK] = self.respond(z[start : start + BLOCK])
        return self.scaling.restore(y)

    @classmethod
    @abstractmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: Any) -> Self:
        """Fit to `z`, which is (treatments, columns) in 0–1, and a standardised `y`."""

    @abstractmethod
    def respond(self, z: Array) -> Array:
        """The standardised response for each row."""


def at_most(limit: int, count: int, rng: np.random.Generator) -> Indices:
    """All of `count` rows, or a random `limit` of them, to bound the time that tuning takes."""
    return np.arange(count) if count <= limit else np.sort(rng.choice(count, limit, replace=False))


def library_seed(rng: np.random.Generator) -> int:
    """Draw an integer seed for scikit-learn, which takes no Generator."""
    return int(rng.integers(2**31))
