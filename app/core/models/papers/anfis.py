"""ANFIS (Jang 1993): first-order Takagi–Sugeno rules, trained by turns of least squares and gradient descent."""

from collections.abc import Sequence
from itertools import product
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.explanation import Excel, Explanation, Plain, Term
from app.core.models.papers.anfis_rules import FAINT, Premises, shares
from app.core.models.papers.planes import PENALTIES, Ridge, ridge, with_ones
from app.core.models.papers.scaled import ScaledModel, at_most, library_seed
from app.core.models.papers.scaling import Scaling

RULES = (2, 4, 9, 16)
MEMBERSHIPS = (3, 4, 5)
OVERLAPS = (1, 2)
MOST_COEFFICIENTS = 700
TUNING_ROWS = 250
FIRST_STEP = 0.05


class FuzzyParameters(Parameters):
    memberships: int | None = Field(
        None, ge=3, le=5, title="Memberships", description="How many fuzzy levels each factor has"
    )
    rules: int | None = Field(None, ge=2, le=64, title="Rules", description="The most rules")
    epochs: int = Field(10, ge=1, le=100, title="Epochs", description="How many times the rules are fitted and moved")


class NeuroFuzzy(ScaledModel):
    title: ClassVar[str] = "Neuro-fuzzy rules (ANFIS)"
    parameters: ClassVar[type[Parameters]] = FuzzyParameters
    fewest_treatments: ClassVar[int] = 6
    needs_an_amount: ClassVar[bool] = True

    centres: SavedArray
    widths: SavedArray
    """Both (rules, columns)."""
    planes: SavedArray
    """(rules, 1 + columns)."""

    @classmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: FuzzyParameters) -> Self:
        rows = at_most(TUNING_ROWS, len(y), rng)
        starts = [
            Premises.around(clusters, count, overlap)
            for clusters in _clusterings(z, parameters.rules, rng)
            for count, overlap in product([parameters.memberships] if parameters.memberships else MEMBERSHIPS, OVERLAPS)
        ]
        premises = min(starts, key=lambda start: _consequents(start, z[rows], y[rows]).error)
        fitted, step = _consequents(premises, z, y), FIRST_STEP
        for _ in range(parameters.epochs - 1):
            moved = premises.moved(premises.gradient(z, y, with_ones(z) @ _planes(fitted, z).T), step)
            refitted = _consequents(moved, z, y, [fitted.penalty])
            if refitted.error < fitted.error:
                premises, fitted, step = moved, refitted, step * 1.5
            else:
                step /= 2
        centres, widths = premises.by_rule
        return cls(scaling=scaling, centres=centres, widths=widths, planes=_planes(fitted, z))

    def respond(self, z: Array) -> Array:
        y: Array = (shares(z, self.centres, self.widths) * (with_ones(z) @ self.planes.T)).sum(axis=1)
        return y

    def explain(self, columns: Sequence[Term]) -> Explanation:
        plain, excel, scaling = Plain(columns), Excel(columns), self.scaling
        lines, strengths, outputs = [], [], []
        for rule, plane in enumerate(self.planes):
            centres, widths = scaling.lows + scaling.spans * self.centres[rule], scaling.spans * self.widths[rule]
            memberships = list(zip(scaling.columns, centres, widths, strict=True))
            premise = " and ".join(
                f"{column.written(plain)} is near {plain.number(centre)} (σ {plain.number(width)})"
                for column, centre, width in memberships
            )
            lines.append(f"If {premise}, then y = {scaling.linear(plane, plain)}")
            squares = [
                (-0.5 / width**2, excel.shifted(column.written(excel), centre) + excel.squared)
                for column, centre, width in memberships
            ]
            strengths.append(f"EXP({excel.total(0, squares)})")
            outputs.append(f"{strengths[-1]}*({scaling.linear(plane, excel)})")
        lines.append(
            "The prediction is the mean of the rules' y, weighted by their strengths. "
            "A rule's strength is the product of exp(−(value − near)² ÷ 2σ²) over its conditions."
        )
        faint = excel.number(FAINT)
        above = "+".join([*outputs, f"{faint}*({excel.number(scaling.centre)})"])
        return Explanation.of(lines, f"({above})/({'+'.join([*strengths, faint])})")


def _clusterings(z: Array, rules: int | None, rng: np.random.Generator) -> list[Array]:
    """Centres for each number of rules worth trying. A full grid of rules would far outnumber the treatments."""
    from sklearn.cluster import KMeans

    distinct = np.unique(z.round(6), axis=0)
    most = min(len(distinct), max(2, MOST_COEFFICIENTS // (1 + z.shape[1])))
    counts = [rules] if rules else [count for count in RULES if 3 * count <= len(z)]
    return [
        KMeans(count, n_init=1, random_state=library_seed(rng)).fit(distinct).cluster_centers_
        for count in sorted({min(count, most) for count in counts})
    ]


def _consequents(premises: Premises, z: Array, y: Array, penalties: Sequence[float] = PENALTIES) -> Ridge:
    """Fit the rules' linear consequents.

    One plane for all rules, then each rule's departure from it, so that a rule with little data follows the rest.
    """
    departures = shares(z, *premises.by_rule)[:, :, None] * with_ones(z)[:, None]
    return ridge(np.hstack([z, departures.reshape(len(z), -1)]), y, penalties)


def _planes(fitted: Ridge, z: Array) -> Array:
    planes = fitted.plane.reshape(-1, 1 + z.shape[1])
    each: Array = planes[0] + planes[1:]
    return each
