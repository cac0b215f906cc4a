"""Draws from a Gaussian process prior, in random Fourier features (Rahimi and Recht 2007)."""

import numpy as np

from app.core.arrays import Array

WAVES = 128


def random_surfaces(x: Array, count: int, seed: int) -> Array:
    """(rows, count): standard normal at each row of `x`, and alike within a distance of about 1.

    With the same count and seed, a column is the same surface in every call.
    """
    rng = np.random.default_rng(seed)
    angles = x @ rng.normal(size=(x.shape[1], WAVES))
    surfaces: Array = np.hstack([np.cos(angles), np.sin(angles)]) @ rng.normal(size=(2 * WAVES, count))
    return surfaces / float(np.sqrt(WAVES))
