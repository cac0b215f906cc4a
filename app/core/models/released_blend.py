"""The default model of release 0.1.0, a blend of Gaussian processes. It only predicts, for stored analyses."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array, SavedArray
from app.core.models.base import Model, Sample
from app.core.models.released_blend_inputs import Inputs, Seen, View

JITTER = 1e-6
Warp = Literal["plain", "arcsine", "root"]
_UNWARPS: dict[Warp, Callable[[Array], Array]] = {
    "plain": lambda warped: warped,
    "arcsine": lambda warped: np.sin(np.clip(warped, 0, np.pi / 2)) ** 2,
    "root": lambda warped: np.maximum(warped, 0) ** 2,
}


class Member(BaseModel):
    view: View
    warp: Warp
    weight: int = 1
    centre: float
    scale: float
    lengths: SavedArray
    """For the view's inputs, then for the categories."""
    signal: float
    nugget: float
    alpha: SavedArray


class ReleasedBlend(Model):
    title: ClassVar[str] = "Gaussian process blend"

    x: SavedArray
    levels: tuple[int, ...]
    noise: SavedArray
    """Each mean's known variance, as a share of the variance between means."""
    origin: float
    span: float
    tuned_on: list[int]
    """Rows used for the posterior variance."""
    members: list[Member]

    @classmethod
    def fit(cls, sample: Sample, seed: int, parameters: Any) -> Self:
        raise TypeError("The blend is restored from stored analyses, and never trained.")

    def predict(self, x: Array) -> Array:
        seen = self.inputs.see(x)
        return self._blend([self._unwarp(member, self._mean(member, seen)) for member in self.members])

    def spread(self, x: Array) -> Array:
        """The SD of a new treatment's mean: each member's own variance, the noise, and the members' disagreement."""
        seen, usual = self.inputs.see(x), np.median(self.noise)
        means, variances = [], []
        for member, inverse in zip(self.members, self._inverses, strict=True):
            near = self._covariance(member, seen)[:, self.tuned_on]
            variance = np.maximum(member.signal - ((near @ inverse) * near).sum(axis=1), 0)
            mean, sd = self._mean(member, seen), np.sqrt(variance + member.nugget + usual)
            means.append(self._unwarp(member, mean))
            variances.append(((self._unwarp(member, mean + sd) - self._unwarp(member, mean - sd)) / 2) ** 2)
        return np.sqrt(self._blend(np.array(variances) + (np.array(means) - self._blend(means)) ** 2))

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.x, self.levels)

    @cached_property
    def _inverses(self) -> list[Array]:
        tuned, inverses = self.inputs.see(self.x[self.tuned_on]), []
        for member in self.members:
            noise = np.diag(member.nugget + JITTER + self.noise[self.tuned_on])
            inverses.append(np.asarray(np.linalg.inv(self._covariance(member, tuned)[:, self.tuned_on] + noise)))
        return inverses

    def _covariance(self, member: Member, seen: Seen) -> Array:
        """The Matérn-5/2 kernel between some settings and the treatments."""
        points, tested = (self.inputs.place(each, member.view, member.lengths) for each in (seen, self.inputs.seen))
        squares = (points**2).sum(axis=1)[:, None] + (tested**2).sum(axis=1) - 2 * points @ tested.T
        distances = np.sqrt(5 * np.abs(squares))
        covariance: Array = member.signal * (1 + distances + distances**2 / 3) * np.exp(-distances)
        return covariance

    def _mean(self, member: Member, seen: Seen) -> Array:
        return self._covariance(member, seen) @ member.alpha

    def _blend(self, values: Sequence[Array] | Array) -> Array:
        weights = np.array([member.weight for member in self.members])
        blend: Array = weights @ np.asarray(values) / weights.sum()
        return blend

    def _unwarp(self, member: Member, standard: Array) -> Array:
        return self.origin + self.span * _UNWARPS[member.warp](member.centre + member.scale * standard)
