"""Finding a region's distinct settings, and choosing some that lie far apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.models.papers.neighbours import squared_distances
from app.core.space.region import Region, excess


@dataclass(frozen=True)
class Ruler:
    """Places settings where distances mean something: a whole range is 1, and so is a change of category."""

    levels: Sequence[int]
    spans: Array

    @classmethod
    def of(cls, x: Array, levels: Sequence[int]) -> "Ruler":
        spans = np.ptp(x, axis=0)
        return cls(levels, np.where((spans > 0) & (np.array(levels) == 0), spans, 1.0))

    def place(self, x: Array) -> Array:
        columns = [
            (values[:, None] == np.arange(count)) / np.sqrt(2) if count else values[:, None]
            for values, count in zip(x.T, self.levels, strict=True)
        ]
        placed: Array = np.hstack(columns) / np.repeat(self.spans, np.maximum(self.levels, 1))
        return placed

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
    found, drawn = np.empty((0, region.x.shape[1])), 0
    while not drawn or (len(found) < wanted and drawn < 30 * len(found)):
        x = region.decode(rng.random((max(2 * wanted, 200), region.size)))
        found, drawn = np.unique(np.vstack([found, x[allowed(region, x)]]), axis=0), drawn + len(x)
    return found


def far_apart(ruler: Ruler, candidates: Array, taken: Array, count: int) -> Indices:
    """Choose in turn the candidate with the most room round it, until there are `count` or none is left.

    Distance alone would send every choice to a corner, so room ends a little beyond the edges of the ranges as well.
    """
    numeric = candidates[:, np.array(ruler.levels) == 0]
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
    return np.array(chosen, dtype=np.intp)
