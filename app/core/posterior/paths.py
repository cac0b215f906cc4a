"""Posterior draws that are functions, and so can be evaluated anywhere, at any time (Wilson et al. 2020).

A path is a draw from the prior, in random Fourier features, plus the exact update that the data make to it.
"""

import numpy as np

from app.core.arrays import Array
from app.core.posterior.conditioning import Conditioned
from app.core.posterior.kernel import Embedding, KernelSum

WAVES = 2048
"""Frequencies for each Matérn term, shared out among the sets."""
FEWEST_WAVES, MOST_WAVES = 64, 512


class Paths:
    """Draws under one hyperparameter set, on the standardised link scale."""

    def __init__(
        self, conditioned: Conditioned, weights: Array, count: int, share: float, rng: np.random.Generator
    ) -> None:
        """`weights` is (batches,), and gives the posterior mean. `share` is the set's weight in the posterior."""
        tested = conditioned.embedding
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
        update = conditioned.solve((basis @ self._prior + shifts + noise)[None])[0]
        self._mean_and_updates = KernelSum(tested, np.column_stack([weights, update])[None])
        self.count = count

    def __call__(self, at: Embedding) -> Array:
        """(rows, count). Every path has its mirror image, so that together they lean neither way."""
        (sums,) = self._mean_and_updates(at)
        mean, errors = at.mean.T + sums[:, :1], self._basis(at) @ self._prior - sums[:, 1:]
        return np.hstack([mean + errors, mean - errors])[:, : self.count]

    def _basis(self, at: Embedding) -> Array:
        columns = [at.features[0]]
        for (sd, points), frequencies in zip(at.stationary, self._frequencies, strict=True):
            # Single precision is several times as fast, and far finer than the features' own error.
            angles = (points[0] @ frequencies).astype(np.float32)
            columns.append(sd[0] / np.sqrt(frequencies.shape[1]) * np.hstack([np.cos(angles), np.sin(angles)]))
        return np.hstack(columns)
