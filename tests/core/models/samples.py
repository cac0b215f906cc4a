"""Samples and fits for the models' tests."""

import numpy as np

from app.core.models import MODELS
from app.core.models.base import Sample


def sample_of(x, y, levels=None):
    x = np.asarray(x, dtype=float)
    return Sample(x, np.asarray(y, dtype=float), np.zeros(len(x)), levels or (0,) * x.shape[1])


def scattered(count, lows, highs, seed=0):
    return np.random.default_rng(seed).uniform(lows, highs, (count, len(lows)))


def fitted(name, sample, seed=0, **parameters):
    return MODELS[name].fit(sample, seed, MODELS[name].parameters(**parameters))


def r_squared(predicted, observed):
    return 1 - np.mean((predicted - observed) ** 2) / observed.var()


def mixed_settings(count, seed=0):
    """A dose from zero, a temperature that goes below zero, a pH far from zero, and one of three clones."""
    x = scattered(count, [0, -10, 5.5, 0], [4, 20, 6, 3], seed).round(2)
    x[:, 3] = np.arange(count) % 3
    return x


def mixed_sample(count=48):
    x = mixed_settings(count)
    y = (
        20
        + 6 * x[:, 0]
        - x[:, 0] ** 2
        + 5 * np.cbrt(x[:, 1])
        + 8 * x[:, 2]
        + np.array([0, 15, -9])[x[:, 3].astype(int)]
    )
    return sample_of(x, y + np.random.default_rng(1).normal(0, 0.3, count), (0, 0, 0, 3))
