"""What a response could be at untested settings, given the treatment means and how cultures usually behave.

A small round is too little for a model to learn the shape of a response from scratch. This supplies the usual shape:
the factors' effects multiply, each is a gentle curve, growth falls off towards both ends of a range, and a smooth
remainder holds the interactions. Nothing is tuned. The data overrule these expectations by Bayes' rule, and the
remainder is a Matérn-5/2 process in random features, so a draw can be evaluated anywhere (Wilson et al. 2020).

It chooses what to test, and judges what that may gain. No recommendation, prediction or verdict rests on it.
"""

import numpy as np

from app.core.arrays import Array
from app.core.models.base import Sample
from app.core.models.warps import WARPS, suited
from app.core.space.maximin import Ruler

WAVES = 192
# Prior SDs for a standardised response of six factors. For more or fewer, they are scaled to the same total.
SLOPE, CURVE, SHARED_CURVE, REMAINDER = 0.5, 0.4, 0.3, 0.6
DOME = 0.6
"""How far a peaked response is expected to fall, from the middle of one factor's range to its ends."""
UNDERSTATED = 0.4
NUGGET, UNREPLICATED_NUGGET = 0.03, 0.1


class Belief:
    def __init__(self, sample: Sample, extent: Array, peaked: bool, draws: int, rng: np.random.Generator) -> None:
        """`extent` holds settings that span the ranges. `peaked` is for a response that measures good growth."""
        self._varied = np.flatnonzero(np.ptp(extent, axis=0) > 0)
        levels = np.array(sample.levels)[self._varied]
        self._ruler = Ruler.of(extent[:, self._varied], levels.tolist())
        self._low = np.where(levels, 0, extent[:, self._varied].min(axis=0))
        self._numeric = np.repeat(levels == 0, np.maximum(levels, 1))
        self._each = float(np.sqrt(6 / max(len(levels), 1)))
        # The spectrum of the Matérn-5/2 kernel is a t distribution with 5 degrees of freedom.
        self._waves = self._each * rng.normal(size=(len(self._numeric), WAVES)) / np.sqrt(rng.chisquare(5, WAVES) / 5)

        warp, self._origin, self._span = suited(sample)
        self._warp, self._unwarp = WARPS[warp]
        error = np.sqrt(sample.noise)
        z, above, below = (self._warp((sample.y + shift - self._origin) / self._span) for shift in (0, error, -error))
        self._centre, self._scale = z.mean(), z.std() or 1e-9
        noise = np.minimum(((above - below) / 2 / self._scale) ** 2, 1e3)
        noise += NUGGET if sample.noise.any() else UNREPLICATED_NUGGET

        features = self._features(sample.x)
        usual = np.zeros(features.shape[1])
        usual[: self._numeric.sum()] = -DOME / CURVE * peaked
        # Solved over the features, whose number is fixed, and not over the treatments, which may be thousands.
        weighed = features.T / noise
        update = np.linalg.solve(weighed @ features + np.eye(len(usual)), weighed)
        standard = (z - self._centre) / self._scale
        likely = usual + update @ (standard - features @ usual)
        prior = rng.normal(size=(len(usual), draws // 2))
        seen = features @ prior + np.sqrt(noise)[:, None] * rng.normal(size=(len(z), draws // 2))
        # A few treatments understate how far a response can go, and these priors are scaled by their spread.
        errors = (1 + UNDERSTATED * min(3 * len(levels) / len(z), 1)) * (prior - update @ seen)
        # Every draw has its mirror image, so that together they lean neither way.
        self._weights = likely[:, None] + np.hstack([0 * usual[:, None], errors, -errors])
        leverage = (features * update.T).sum(axis=1)
        left_out = self._in_units(standard - (standard - features @ likely) / (1 - leverage))
        self.rmse = float(np.sqrt(np.mean((left_out - sample.y) ** 2)))
        """Its error on each treatment when that one is left out."""

    def __call__(self, x: Array) -> Array:
        """(rows, 1 + draws), in the response's unit. The first column is the most likely."""
        return self._in_units(self._features(x) @ self._weights)

    def _in_units(self, standard: Array) -> Array:
        return self._origin + self._span * self._unwarp(self._centre + self._scale * standard)

    def _features(self, x: Array) -> Array:
        placed = self._ruler.place(x[:, self._varied] - self._low)
        lines = np.where(self._numeric, 2 * placed - 1, 2 * placed)
        curves = lines[:, self._numeric] ** 2 - 1 / 3
        angles = (placed @ self._waves).astype(np.float32)
        shapes = np.hstack([CURVE * curves, SHARED_CURVE * curves.sum(axis=1, keepdims=True), SLOPE * lines])
        waves = np.hstack([np.cos(angles), np.sin(angles)]) * REMAINDER / np.sqrt(WAVES)
        return np.hstack([self._each * shapes, waves, np.full((len(x), 1), 2.0)])
