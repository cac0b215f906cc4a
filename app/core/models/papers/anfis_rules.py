"""Fuzzy rules on a grid of Gaussian memberships, and how the memberships learn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from app.core.arrays import Array, Indices

# Added to the sum of strengths. Where no rule fires, the prediction is then the mean instead of 0 ÷ 0.
FAINT = 1e-200
NARROWEST = 0.05
# The σ, as a share of their spacing, at which neighbouring memberships cross at one half.
HALF_CROSSING = 1 / np.sqrt(8 * np.log(2))


def shares(z: Array, centres: Array, widths: Array) -> Array:
    """Normalised firing strengths, (rows, rules). A rule's strength is the product of its memberships."""
    sharpness = 0.5 / widths**2
    strengths = np.exp(2 * z @ (centres * sharpness).T - z**2 @ sharpness.T - (centres**2 * sharpness).sum(axis=1))
    parts: Array = strengths / (strengths.sum(axis=1, keepdims=True) + FAINT)
    return parts


@dataclass(frozen=True)
class Premises:
    """The "if" parts. Rules share memberships, so moving one moves it in every rule that uses it."""

    memberships: Array
    """(2, columns, memberships): the centres and the widths."""
    choices: Indices
    """(rules, columns): which membership each rule uses."""

    @classmethod
    def around(cls, clusters: Array, count: int, overlap: float) -> Self:
        """`count` evenly spaced memberships, and a rule for each cell of their grid that holds a cluster's centre."""
        memberships = np.empty((2, clusters.shape[1], count))
        memberships[0], memberships[1] = np.linspace(0, 1, count), overlap * HALF_CROSSING / (count - 1)
        return cls(memberships, np.unique(np.rint(clusters * (count - 1)).astype(np.intp), axis=0))

    @property
    def by_rule(self) -> Array:
        """(2, rules, columns): the centres and the widths."""
        return self.memberships[:, np.arange(self.choices.shape[1]), self.choices]

    def gradient(self, z: Array, y: Array, outputs: Array) -> Array:
        """The gradient of half the sum of squared errors by `memberships`.

        `outputs` is each rule's y, (rows, rules).
        """
        centres, widths = self.by_rule
        parts = shares(z, centres, widths)
        predicted = (parts * outputs).sum(axis=1, keepdims=True)
        blame = ((predicted - y[:, None]) * parts * (outputs - predicted)).T
        total, first, second = blame.sum(axis=1, keepdims=True), blame @ z, blame @ z**2
        by_centre = (first - centres * total) / widths**2
        by_width = (second - 2 * centres * first + centres**2 * total) / widths**3
        gradient = np.zeros_like(self.memberships)
        for rule, chosen in enumerate(self.choices):
            gradient[:, np.arange(len(chosen)), chosen] += by_centre[rule], by_width[rule]
        return gradient

    def moved(self, gradient: Array, step: float) -> Self:
        """One gradient-descent step of fixed length, as in Jang's method."""
        memberships = self.memberships - step * gradient / max(float(np.linalg.norm(gradient)), 1e-9)
        memberships[1] = np.maximum(memberships[1], NARROWEST)
        return replace(self, memberships=memberships)
