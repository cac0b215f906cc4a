"""Cross-validation: predicting treatments that the model has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array, Indices
from app.core.models.base import Model, Sample


@dataclass(frozen=True)
class HeldOut:
    """Out-of-fold predictions, one for each time that a treatment was held out."""

    rows: Indices
    predicted: Array
    spread: Array


def hold_out(sample: Sample, train: Callable[[Sample], Model], folds: Sequence[Indices]) -> HeldOut:
    """Train afresh for each fold, tuning included, on the other treatments alone."""
    predicted, spread = [], []
    for held in folds:
        model = train(sample.take(np.setdiff1d(np.arange(len(sample.y)), held)))
        predicted.append(on_scale(model.predict(sample.x[held]), sample.low, sample.high))
        spread.append(floored(model.spread(sample.x[held]), sample.y))
    return HeldOut(np.concatenate(folds), np.concatenate(predicted), np.concatenate(spread))


def on_scale(values: Array, low: float | None, high: float | None) -> Array:
    """Clip to the ends of the response's scale."""
    clipped: Array = np.clip(values, low, high)
    return clipped


def floored(spread: Array, y: Array) -> Array:
    """Raise a predictive SD to at least 2% of the response's SD.

    A model trained on equal values is sure of everything, and one miss would then widen every range without end.
    """
    floor: Array = np.maximum(spread, 0.02 * y.std())
    return floor
