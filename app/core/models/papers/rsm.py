"""The full quadratic response surface (Box and Wilson 1951)."""

from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.explanation import Excel, Explanation, Notation, Plain, Term
from app.core.models.papers.planes import height, least_squares, one_standard_error_penalty, ridge
from app.core.models.papers.scaled import OTHER_MODEL, ScaledModel
from app.core.models.papers.scaling import Scaling
from app.errors import UnsuitableModelError

MOST_TERMS = 1500
# With this many treatments for each term, plain least squares is safe, and matches Design-Expert and JMP.
PLENTY = 1.5


class SurfaceParameters(Parameters):
    penalty: float | None = Field(
        None,
        ge=0,
        le=1000,
        title="Penalty",
        description="Shrinks the coefficients; 0 is plain least squares. If blank, tuned where treatments are few",
    )


class ResponseSurface(ScaledModel):
    title: ClassVar[str] = "Quadratic response surface"
    parameters: ClassVar[type[Parameters]] = SurfaceParameters
    fewest_treatments: ClassVar[int] = 3

    pairs: list[tuple[int, int]]
    """The two columns of each interaction or square."""
    plane: SavedArray
    penalty: float

    @classmethod
    def train(
        cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: SurfaceParameters
    ) -> Self:
        factors = scaling.factors
        pairs = [(one, other) for one, other in combinations(range(len(factors)), 2) if factors[one] != factors[other]]
        # Two doses can't show a curve.
        pairs += [(column, column) for column, values in enumerate(z.T) if len(np.unique(values)) > 2]
        terms = 1 + len(factors) + len(pairs)
        if terms > MOST_TERMS:
            why = f"The surface would have {terms:,} terms, and the limit is {MOST_TERMS:,}."
            raise UnsuitableModelError(why, OTHER_MODEL)
        design, penalty = _design(scaling, z, pairs), parameters.penalty
        if penalty == 0 or (penalty is None and len(y) >= PLENTY * terms):
            return cls(scaling=scaling, pairs=pairs, plane=least_squares(design, y), penalty=0)
        fitted = ridge(design, y, [penalty or one_standard_error_penalty(design, y)])
        return cls(scaling=scaling, pairs=pairs, plane=fitted.plane, penalty=fitted.penalty)

    def respond(self, z: Array) -> Array:
        return height(self.plane, _design(self.scaling, z, self.pairs))

    def explain(self, columns: Sequence[Term]) -> Explanation:
        return Explanation.of([f"y = {self._written(Plain(columns))}"], self._written(Excel(columns)))

    def _written(self, notation: Notation) -> str:
        """Write the surface as an equation.

        Amounts stay centred, since multiplying out gives huge coefficients that nearly cancel.
        """
        scaling = self.scaling
        middles = scaling.lows + _middles(scaling) * scaling.spans
        names = [notation.shifted(column.written(notation), middles[i]) for i, column in enumerate(scaling.columns)]
        spans = list(scaling.spans)
        for one, other in self.pairs:
            names.append(names[one] + (notation.squared if one == other else notation.times + names[other]))
            spans.append(spans[one] * spans[other])
        weights = scaling.scale * self.plane[1:] / spans
        return notation.total(scaling.centre + scaling.scale * self.plane[0], zip(weights, names, strict=True))


def _middles(scaling: Scaling) -> Array:
    return np.where(scaling.flags, 0, 0.5)


def _design(scaling: Scaling, z: Array, pairs: list[tuple[int, int]]) -> Array:
    centred = z - _middles(scaling)
    ones, others = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return np.hstack([centred, centred[:, ones] * centred[:, others]])
