"""The default model: an even blend of Gaussian processes that see doses and the response in different ways."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array, Indices, SavedArray
from app.core.models.base import Model, Parameters, Sample
from app.core.models.gp_inputs import VIEWS, Inputs, Seen, View
from app.core.models.gp_process import JITTER, correlations, solve, tune, weighted_correlations
from app.core.models.warps import WARPS, Warp, suited

TUNING_TREATMENTS = 200
"""Tuning costs the cube of the treatments, so larger trials tune on a sample and then condition on them all."""
HARMLESS = 0.01
"""Rounding may move a prediction by this share of a treatment's noise."""


class Member(BaseModel):
    view: View
    warp: Warp
    weight: int = 1
    """How many views it stands for."""
    centre: float
    scale: float
    lengths: SavedArray
    """For the view's inputs, then for the categories."""
    signal: float
    nugget: float
    alpha: SavedArray


class GaussianBlend(Model):
    title: ClassVar[str] = "Gaussian process blend"

    x: SavedArray
    levels: tuple[int, ...]
    noise: SavedArray
    """Each mean's known variance, as a share of the variance between means."""
    origin: float
    span: float
    tuned_on: list[int]
    """Doubt is judged from these rows alone. In a large trial that overstates it, which calibration then undoes."""
    members: list[Member]

    @classmethod
    def fit(cls, sample: Sample, seed: int, parameters: Parameters) -> Self:
        warp, origin, span = suited(sample)
        warps: list[Warp] = ["plain"] if warp == "plain" else ["plain", warp]
        noise = np.minimum(sample.noise / (sample.y.var() if np.ptp(sample.y) else 1.0), 1e3)
        rows = np.sort(np.random.default_rng(seed).permutation(len(sample.y))[:TUNING_TREATMENTS])
        model = cls(
            x=sample.x, levels=sample.levels, noise=noise, origin=origin, span=span, tuned_on=rows.tolist(), members=[]
        )
        views = model.inputs.seen.views
        for view in VIEWS:
            # Evenly spaced doses look the same by rank, and doses without a zero have no flag.
            same = views[view].shape == views["plain"].shape and np.allclose(views[view], views["plain"])
            if view != "plain" and same:
                for member in model.members[: len(warps)]:
                    member.weight += 1
            else:
                gaps = model.inputs.gaps(view, rows)
                model.members += [model._train(view, warp, sample.y, gaps, rows) for warp in warps]
        return model

    def predict(self, x: Array) -> Array:
        seen = self.inputs.see(x)
        means = [self._unwarp(member, self._mean(member, self._placed(member, seen))) for member in self.members]
        return self._blend(means)

    def spread(self, x: Array) -> Array:
        """The SD of a new treatment's mean: each member's own doubt, the noise, and the members' disagreement."""
        seen, usual = self.inputs.see(x), np.median(self.noise)
        means, variances = [], []
        for member, inverse in zip(self.members, self._inverses, strict=True):
            placed = self._placed(member, seen)
            near = member.signal * correlations(placed, self._placed(member)[self.tuned_on])
            doubt = np.maximum(member.signal - ((near @ inverse) * near).sum(axis=1), 0)
            mean, sd = self._mean(member, placed), np.sqrt(doubt + member.nugget + usual)
            means.append(self._unwarp(member, mean))
            variances.append(((self._unwarp(member, mean + sd) - self._unwarp(member, mean - sd)) / 2) ** 2)
        return np.sqrt(self._blend(np.array(variances) + (np.array(means) - self._blend(means)) ** 2))

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.x, self.levels)

    @cached_property
    def _inverses(self) -> list[Array]:
        return [np.asarray(np.linalg.inv(self._matrix(member, np.array(self.tuned_on)))) for member in self.members]

    def _train(self, view: View, warp: Warp, y: Array, gaps: Array, rows: Indices) -> Member:
        warped = WARPS[warp][0]((y - self.origin) / self.span)
        centre, scale = warped.mean(), warped.std() if np.ptp(warped) else 1e-9
        standard = (warped - centre) / scale
        *lengths, signal, nugget = np.exp(tune(gaps, standard[rows], self.noise[rows], len(self.levels)))
        member = Member(
            view=view, warp=warp, centre=centre, scale=scale, lengths=lengths, signal=signal, nugget=nugget, alpha=[]
        )
        member.alpha = solve(self._matrix(member, np.arange(len(y))), standard)
        return member

    def _placed(self, member: Member, seen: Seen | None = None) -> Array:
        """Some settings, or else the treatments, in units of the member's length scales."""
        return self.inputs.place(seen or self.inputs.seen, member.view, member.lengths)

    def _mean(self, member: Member, placed: Array) -> Array:
        treatments, weights = self._placed(member), member.signal * member.alpha
        precision: type[np.floating] = np.float64
        # Most of a large trial's time goes here, and single precision is three times as fast.
        if len(weights) > TUNING_TREATMENTS:
            rounding = np.finfo(np.float32).eps * np.linalg.norm(weights) * (1 + (treatments**2).sum(axis=1).max())
            if rounding < HARMLESS * np.sqrt(member.nugget + self.noise.min()):
                precision = np.float32
        return weighted_correlations(placed, treatments, weights, precision)

    def _matrix(self, member: Member, rows: Indices) -> Array:
        placed = self._placed(member)[rows]
        matrix = correlations(placed, placed)
        matrix *= member.signal
        matrix.flat[:: len(matrix) + 1] += member.nugget + JITTER + self.noise[rows]
        return matrix

    def _blend(self, values: Sequence[Array] | Array) -> Array:
        weights = np.array([member.weight for member in self.members])
        blend: Array = weights @ np.asarray(values) / weights.sum()
        return blend

    def _unwarp(self, member: Member, standard: Array) -> Array:
        return self.origin + self.span * WARPS[member.warp][1](member.centre + member.scale * standard)
