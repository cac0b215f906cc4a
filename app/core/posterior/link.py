"""The link between a response's own scale and the scale on which effects add.

The log and the logit are taken of the distance from an end plus an offset. Without it a treatment that gave nothing
would lie at minus infinity, and its distance from the rest would set the size of every other effect. The offset is a
hyperparameter: as it grows, the link tends to the identity.
"""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array

LARGEST_EXPONENT = 100.0


@dataclass(frozen=True)
class Link:
    """Each method takes and gives (sets, rows)."""

    low: float | None
    high: float | None
    offset: Array
    """(sets, 1), in the response's unit."""

    def __call__(self, means: Array) -> Array:
        if self.low is None:
            return means + np.zeros_like(self.offset)
        above: Array = np.log(means - self.low + self.offset)
        return above if self.high is None else above - np.log(self.high - means + self.offset)

    def derivative(self, means: Array) -> Array:
        if self.low is None:
            return np.ones_like(means + self.offset)
        above: Array = 1 / (means - self.low + self.offset)
        return above if self.high is None else above + 1 / (self.high - means + self.offset)

    def inverse(self, linked: Array) -> Array:
        """Means, which never leave the response's scale."""
        means = linked
        if self.low is not None:
            odds = np.exp(np.minimum(linked, LARGEST_EXPONENT))
            above = odds if self.high is None else (self.high - self.low + 2 * self.offset) * odds / (1 + odds)
            means = self.low - self.offset + above
        on_scale: Array = np.clip(means, self.low, self.high)
        return on_scale
