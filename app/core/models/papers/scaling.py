"""From the user's units to columns in 0–1 and a standardised response, and back."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array, Indices, Mask
from app.core.models.base import Sample
from app.core.models.explanation import Notation


class Column(BaseModel):
    """An amount, or a 0/1 flag for one level of a category."""

    factor: int
    level: int | None = None
    low: float = 0
    high: float = 1

    @property
    def span(self) -> float:
        return self.high - self.low

    def scaled(self, value: float) -> float:
        return (value - self.low) / self.span

    def written(self, notation: Notation) -> str:
        """The column as a term of an equation, in the user's units."""
        if self.level is None:
            return notation.amount(self.factor)
        return notation.flag(notation.has_level(self.factor, self.level))


class Scaling(BaseModel):
    """Maps factors to columns in 0–1.

    A factor that doesn't vary has no column, nor has a level that the sample lacks.
    """

    columns: list[Column]
    centre: float
    scale: float
    """The response's standard deviation. It is 0 for a constant, which every model then predicts exactly."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        columns: list[Column] = []
        for factor, values in enumerate(sample.x.T):
            seen = np.unique(values)
            if len(seen) > 1 and sample.levels[factor]:
                columns += [Column(factor=factor, level=int(level)) for level in seen]
            elif len(seen) > 1:
                columns.append(Column(factor=factor, low=seen[0], high=seen[-1]))
        # Through 0–1, since the squares of extreme values overflow or vanish.
        low, span = sample.y.min(), np.ptp(sample.y)
        unit = (sample.y - low) / (span or 1)
        return cls(columns=columns, centre=low + span * unit.mean(), scale=span * unit.std())

    @cached_property
    def lows(self) -> Array:
        return np.array([column.low for column in self.columns])

    @cached_property
    def spans(self) -> Array:
        return np.array([column.span for column in self.columns])

    @cached_property
    def flags(self) -> Mask:
        return np.array([column.level is not None for column in self.columns], dtype=bool)

    @cached_property
    def factors(self) -> Indices:
        return np.array([column.factor for column in self.columns], dtype=np.intp)

    @cached_property
    def levels(self) -> Array:
        return np.array([column.level or 0 for column in self.columns], dtype=float)

    def encode(self, x: Array) -> Array:
        """Scale (rows, factors) to (rows, columns)."""
        values = x[:, self.factors]
        return np.where(self.flags, values == self.levels, (values - self.lows) / self.spans)

    def standardise(self, y: Array) -> Array:
        return (y - self.centre) / (self.scale or 1)

    def restore(self, y: Array) -> Array:
        return self.centre + self.scale * y

    def linear(self, plane: Array, notation: Notation) -> str:
        """Write `plane`, an intercept and then a slope for each scaled column, in the user's units."""
        slopes = self.scale * plane[1:] / self.spans
        constant = self.centre + self.scale * plane[0] - slopes @ self.lows
        return notation.total(constant, zip(slopes, (column.written(notation) for column in self.columns), strict=True))
