"""Posterior draws that are functions, and so can be evaluated anywhere, at any time (Wilson et al. 2020).

A path is a draw from the prior, in random Fourier features, plus the exact update that the data make to it.
"""

import numpy as np

from app.core.arrays import Array
from app.core.posterior.conditioning import Conditioned
from app.core.posterior.kernel import Embedding

WAVES = 2048
"""Frequencies for each Matérn term, shared out among the sets."""
FEWEST_WAVES, MOST_WAVES = 64, 512


class Paths:
    """Errors about the posterior mean under one hyperparameter set, on the standardised link scale."""

    def __init__(self, conditioned: Conditioned, count: int, share: float, rng: np.random.Generator) -> None:
        """`share` is the set's weight in the posterior."""
        self._tested = tested = conditioned.embedding
        waves, pairs = int(np.clip(share * WAVES, FEWEST_WAVES, MOST_WAVES)), (count + 1) // 2
        # The spectrum of the Matérn-5/2 kernel is a t distribution with 5 degrees of freedom.
        self._frequencies = [
            rng.normal(size=(points.shape[2], waves)) / np.sqrt(rng.chisquare(5, waves) / 5)
            for _, points in tested.stationary
        ]
        basis, loadings = self._basis(tested), conditioned.shift_loadings[0]
        self._prior = rng.normal(size=(basis.shape[1], pairs))
        noise = np.sqrt(conditioned.noise.T) * rng.normal(size=(len(basis), pairs))
        shifts = loadings @ rng.normal(size=(loadings.shape[1], pairs))
        self._update = conditioned.solve((basis @ self._prior + shifts + noise)[None])
        self.count = count

    def __call__(self, at: Embedding) -> Array:
        """(rows, count). Every path has its mirror image, so that together they lean neither way."""
        errors = self._basis(at) @ self._prior - at.times(self._tested, self._update)[0]
        return np.hstack([errors, -errors])[:, : self.count]

    def _basis(self, at: Embedding) -> Array:
        columns = [at.features[0]]
        for (sd, points), frequencies in zip(at.stationary, self._frequencies, strict=True):
            # Single precision is several times as fast, and far finer than the features' own error.
            angles = (points[0] @ frequencies).astype(np.float32)
            columns.append(sd[0] / np.sqrt(frequencies.shape[1]) * np.hstack([np.cos(angles), np.sin(angles)]))
        return np.hstack(columns)
