"""Maximin sampling: finding a region's distinct settings, and choosing some that lie far apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.models.papers.neighbours import squared_distances
from app.core.space.region import Region, excess
from app.core.space.scales import LINEAR, DoseScale
from app.core.space.separation import Separation


@dataclass(frozen=True)
class Ruler:
    """Places settings where distances mean something: a whole range is 1, and so is a change of category."""

    levels: Sequence[int]
    spans: Array
    """Each factor's range, on its dose scale."""
    scales: Sequence[DoseScale]

    @classmethod
    def of(cls, x: Array, levels: Sequence[int], scales: Sequence[DoseScale] = ()) -> "Ruler":
        """For the ranges of `x`. Without `scales`, they are linear."""
        unscaled = cls(levels, np.ones(len(levels)), scales or [LINEAR] * len(levels))
        spans = np.ptp(unscaled.shares(x), axis=0)
        return replace(unscaled, spans=np.where((spans > 0) & (np.array(levels) == 0), spans, 1.0))

    def shares(self, x: Array) -> Array:
        """Each dose's position on its scale, with a whole range as the unit. A category keeps its level's number."""
        positions = np.column_stack([scale.position(values) for scale, values in zip(self.scales, x.T, strict=True)])
        shares: Array = positions / self.spans
        return shares

    def place(self, x: Array) -> Array:
        """The same, with a column for each level of a category."""
        columns = [
            (values[:, None] == np.arange(count)) / np.sqrt(2) if count else values[:, None]
            for values, count in zip(self.shares(x).T, self.levels, strict=True)
        ]
        return np.hstack(columns)

    def squares(self, x: Array, others: Array) -> Array:
        """Squared distances: (rows of x, rows of others)."""
        return squared_distances(self.place(x), self.place(others))


def allowed(region: Region, x: Array) -> Mask:
    inside: Mask = region.violation(x) + excess(region.limits, x) == 0
    return inside


def survey(region: Region, wanted: int, rng: np.random.Generator) -> Array:
    """At least `wanted` distinct settings, or else all that the region has.

    Drawing goes on until there have been 30 draws for each setting found, when missing one is next to impossible.
    """
    distinct, drawn = np.empty((0, region.x.shape[1])), 0
    while not drawn or (len(distinct) < wanted and drawn < 30 * len(distinct)):
        x = region.decode(rng.random((max(2 * wanted, 200), region.size)))
        distinct, drawn = np.unique(np.vstack([distinct, x[allowed(region, x)]]), axis=0), drawn + len(x)
    return distinct


def far_apart(ruler: Ruler, candidates: Array, taken: Array, count: int, separation: Separation) -> Indices:
    """Greedy maximin choice of `count` candidates, or of as many as `separation` allows beside each other.

    Distance alone would send every choice to a corner, so room ends a little beyond the edges of the ranges as well.
    """
    numeric = ruler.shares(candidates)[:, np.array(ruler.levels) == 0]
    room = np.full(len(candidates), np.inf)
    if len(candidates) and (varies := np.ptp(numeric, axis=0) > 0).any():
        shares = (numeric[:, varies] - numeric[:, varies].min(axis=0)) / np.ptp(numeric[:, varies], axis=0)
        room = varies.sum() * (2 * np.minimum(shares, 1 - shares).mean(axis=1) + 0.15) ** 2
    if len(taken):
        room = np.minimum(room, ruler.squares(candidates, taken).min(axis=1))
    chosen: list[int] = []
    while len(chosen) < count and room.max(initial=0) > 1e-12:
        chosen.append(int(room.round(9).argmax()))
        room = np.minimum(room, ruler.squares(candidates, candidates[chosen[-1:]])[:, 0])
        room *= separation.apart(candidates, candidates[chosen[-1:]])
    return np.array(chosen, dtype=np.intp)
