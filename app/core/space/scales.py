"""The scale on which a factor's doses are compared: linear, or log(dose + offset)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from app.core.arrays import Array


@dataclass(frozen=True)
class DoseScale:
    offset: float | None = None
    """The c of log(dose + c), which gives zero a place. None for a linear scale."""

    @property
    def by_ratio(self) -> bool:
        return self.offset is not None

    def position(self, doses: ArrayLike) -> Array:
        """Where doses lie on the scale. Zero lies at 0 on either kind."""
        values = np.asarray(doses, dtype=float)
        return values if self.offset is None else np.sign(values) * np.log1p(np.abs(values) / self.offset)

    def dose(self, positions: ArrayLike) -> Array:
        """The inverse of `position`."""
        values = np.asarray(positions, dtype=float)
        return values if self.offset is None else np.sign(values) * np.expm1(np.abs(values)) * self.offset

    def positions(self, doses: Array) -> Array:
        """Like `position`, for all the doses of one range. Where none is zero, a ratio needs no offset."""
        return np.log(doses) if self.by_ratio and doses.min() > 0 else self.position(doses)

    def between(self, low: float, high: float, shares: ArrayLike) -> Array:
        """The doses that lie these shares of the way from `low` to `high`."""
        start, end = self.positions(np.array([low, high]))
        positions = start + np.asarray(shares) * (end - start)
        return np.clip(np.exp(positions) if self.by_ratio and low > 0 else self.dose(positions), low, high)


LINEAR = DoseScale()
