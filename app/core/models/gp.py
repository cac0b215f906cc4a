"""The default model: an even blend of Gaussian processes that see doses and the response in different ways."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import product
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array, Indices, SavedArray
from app.core.models.base import Model, Parameters, Sample
from app.core.models.gp_process import JITTER, matern, solve, tune

View = Literal["plain", "root", "flagged", "rank"]
Warp = Literal["plain", "arcsine", "root"]
VIEWS: tuple[View, ...] = ("plain", "root", "flagged", "rank")
ALL = slice(None)
CACHED_NUMBERS = 2**16
"""Predictions go in blocks that stay in the processor's cache."""
TUNING_TREATMENTS = 200
"""Tuning costs the cube of the treatments, so larger trials tune on a sample and then condition on them all."""

# Each takes the response's scale as 0 to 1, or from 0 where it has no top, there and back.
WARPS: dict[Warp, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "plain": (lambda y: y, lambda z: z),
    "arcsine": (lambda y: np.arcsin(np.sqrt(np.clip(y, 0, 1))), lambda z: np.sin(np.clip(z, 0, np.pi / 2)) ** 2),
    "root": (lambda y: np.sqrt(np.maximum(y, 0)), lambda z: np.maximum(z, 0) ** 2),
}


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


class Inputs:
    """The ways to see settings, each scaled to 0–1 by the training treatments."""

    def __init__(self, x: Array, levels: tuple[int, ...]) -> None:
        numeric = np.array(levels) == 0
        varies = np.ptp(x, axis=0) > 0
        self.numbers, self.categories = np.flatnonzero(numeric & varies), np.flatnonzero(~numeric & varies)
        doses = x[:, self.numbers]
        self.low, self.span = doses.min(axis=0), np.ptp(doses, axis=0)
        self.levels = [np.unique(column) for column in doses.T]
        self.flagged = np.flatnonzero([level[0] == 0 and len(level) > 2 for level in self.levels])
        self.labels = x[:, self.categories]
        self.views = self.see(x)

    def see(self, x: Array) -> dict[View, Array]:
        doses = x[:, self.numbers]
        plain = (doses - self.low) / self.span
        # Roots are taken from zero, where a dose starts, unless the factor goes below it.
        origin = np.minimum(self.low, 0)
        first, last = np.sqrt(self.low - origin), np.sqrt(self.low + self.span - origin)
        root = (np.sqrt(np.maximum(doses - origin, 0)) - first) / (last - first)
        # Beyond the tested ends a rank goes on as the plain dose does, so that extrapolation stays unsure.
        rank = plain - np.clip(plain, 0, 1)
        for column, level in enumerate(self.levels):
            rank[:, column] += np.interp(doses[:, column], level, np.arange(len(level)) / (len(level) - 1))
        # The flag rises to the lowest tested dose. A step at zero would promise an effect from a mere trace.
        lowest = np.array([self.levels[column][1] for column in self.flagged])
        flags = np.clip(doses[:, self.flagged] / lowest, 0, 1)
        return {"plain": plain, "root": root, "flagged": np.hstack([plain, flags]), "rank": rank}

    def gaps(self, view: View, rows: Indices) -> Array:
        """Squared differences between some training treatments: (inputs, rows, rows)."""
        seen, labels = self.views[view][rows].T, self.labels[rows].T
        return np.concatenate([(seen[:, :, None] - seen[:, None]) ** 2, labels[:, :, None] != labels[:, None]])

    def squares(self, x: Array, seen: Array, view: View, lengths: Array, rows: Indices | slice) -> Array:
        """Squared, scaled distances from each row of `x`, as `seen` in the view, to some training treatments."""
        width = seen.shape[1]
        ours, theirs = self.views[view][rows] / lengths[:width], seen / lengths[:width]
        squares: Array = theirs @ (-2 * ours.T)
        squares += (theirs**2).sum(axis=1)[:, None]
        squares += (ours**2).sum(axis=1)
        for labels, column, length in zip(self.labels[rows].T, self.categories, lengths[width:], strict=True):
            squares += (x[:, column, None] != labels) / length**2
        return np.maximum(squares, 0, out=squares)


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
        warps: list[Warp] = ["plain"]
        origin, span = 0.0, 1.0
        if sample.low is not None:
            warps.append("root" if sample.high is None else "arcsine")
            origin, span = sample.low, 1.0 if sample.high is None else sample.high - sample.low
        noise = np.minimum(sample.noise / (sample.y.var() if np.ptp(sample.y) else 1.0), 1e3)
        rows = np.sort(np.random.default_rng(seed).permutation(len(sample.y))[:TUNING_TREATMENTS])
        model = cls(
            x=sample.x, levels=sample.levels, noise=noise, origin=origin, span=span, tuned_on=rows.tolist(), members=[]
        )
        views = model.inputs.views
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
        total = np.zeros(len(x))
        block = max(CACHED_NUMBERS // len(self.x), 1)
        for member, start in product(self.members, range(0, len(x), block)):
            rows = slice(start, start + block)
            covariance = self._covariance(member, x[rows], seen[member.view][rows])
            total[rows] += member.weight * self._unwarp(member, covariance @ member.alpha)
        return total / sum(member.weight for member in self.members)

    def spread(self, x: Array) -> Array:
        """The SD of a new treatment's mean: each member's own doubt, the noise, and the members' disagreement."""
        seen = self.inputs.see(x)
        means, variances = [], []
        for member, inverse in zip(self.members, self._inverses, strict=True):
            covariance = self._covariance(member, x, seen[member.view])
            mean, near = covariance @ member.alpha, covariance[:, self.tuned_on]
            doubt = np.maximum(member.signal - ((near @ inverse) * near).sum(axis=1), 0)
            sd = np.sqrt(doubt + member.nugget + np.median(self.noise))
            means.append(self._unwarp(member, mean))
            variances.append(((self._unwarp(member, mean + sd) - self._unwarp(member, mean - sd)) / 2) ** 2)
        blend = partial(np.average, axis=0, weights=[member.weight for member in self.members])
        spread: Array = np.sqrt(blend(np.array(variances) + (np.array(means) - blend(means)) ** 2))
        return spread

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
        member.alpha = solve(self._matrix(member), standard)
        return member

    def _covariance(self, member: Member, x: Array, seen: Array, rows: Indices | slice = ALL) -> Array:
        covariance = matern(self.inputs.squares(x, seen, member.view, member.lengths, rows))
        covariance *= member.signal
        return covariance

    def _matrix(self, member: Member, rows: Indices | slice = ALL) -> Array:
        matrix = self._covariance(member, self.x[rows], self.inputs.views[member.view][rows], rows)
        matrix.flat[:: len(matrix) + 1] += member.nugget + JITTER + self.noise[rows]
        return matrix

    def _unwarp(self, member: Member, standard: Array) -> Array:
        return self.origin + self.span * WARPS[member.warp][1](member.centre + member.scale * standard)
