"""The allowed region: what may be proposed within one option, at one level of the given factors.

A region is a domain's lattice of dispensable settings. Designs and optimisers work in the unit cube, which follows each
factor's dose scale. `decode` rounds each point onto the lattice before it is predicted, so no rounding afterwards can
break a rule or spoil an optimum.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.space.domain import SLACK, Box, Domain
from app.core.space.lattice import Lattice
from app.core.space.scales import DoseScale

PAIRED_MOVES = 300


@dataclass(frozen=True)
class Bound:
    """Limits on one factor, or on the sum of several."""

    factors: tuple[int, ...]
    low: float = -np.inf
    high: float = np.inf

    def excess(self, totals: Array) -> Array:
        """How far outside each total lies, as a share of the bound."""
        scale = max(abs(end) for end in (self.low, self.high) if np.isfinite(end)) or 1.0
        beyond: Array = np.maximum(self.low - totals, totals - self.high) / scale
        return np.where(beyond > SLACK, beyond, 0.0)

    def totals(self, x: Array) -> Array:
        totals: Array = x[..., self.factors].sum(axis=-1)
        return totals


def excess(bounds: Sequence[Bound], x: Array) -> Array:
    return sum((bound.excess(bound.totals(x)) for bound in bounds), np.zeros(len(x)))


def windows(limits: Sequence[Bound]) -> dict[tuple[int, ...], tuple[float, float]]:
    """The range that all the limits on one factor, or on one sum, leave between them."""
    ranges: dict[tuple[int, ...], tuple[float, float]] = {}
    for limit in limits:
        factors = tuple(sorted(limit.factors))
        low, high = ranges.get(factors, (-np.inf, np.inf))
        ranges[factors] = max(low, limit.low), min(high, limit.high)
    return ranges


@dataclass(frozen=True)
class _Boxes:
    """The boxes of one category's levels. Each array is (levels, factors)."""

    low: Array
    high: Array
    gap: Array
    allowed: Mask
    """(levels,)"""

    @classmethod
    def of(cls, boxes: Mapping[int, Box], count: int, width: int) -> "_Boxes":
        low, high, gap = np.full((count, width), np.inf), np.full((count, width), -np.inf), np.zeros((count, width))
        for level, box in boxes.items():
            low[level], high[level], gap[level] = box.low, box.high, box.gap
        return cls(low, high, gap, np.isin(np.arange(count), list(boxes)))

    def allow(self, values: Array, labels: Indices, factors: Sequence[int]) -> Mask:
        """Whether values (rows or 1, doses, factors) lie in the ranges of each row's level: (rows, doses)."""
        low, high, gap = (ends[labels][:, None, factors] for ends in (self.low, self.high, self.gap))
        inside = ((values >= low) & (values <= high) & ~((values > 0) & (values < gap))).all(axis=2)
        return np.asarray(inside & self.allowed[labels][:, None])


class Region:
    def __init__(
        self,
        domain: Domain,
        scales: Mapping[int, DoseScale] | None = None,
        steps: Mapping[int, float] | None = None,
        limits: Sequence[Bound] = (),
        between_two_levels: bool = True,
    ) -> None:
        """Without `between_two_levels`, a factor with two tested levels stays on one: they can't locate an optimum."""
        self.x, self.limits, self._domain = domain.tested, limits, domain
        width, lattice = len(domain.levels), Lattice(scales or {}, steps or {}, windows(limits))
        self._numbers = [factor for factor, count in enumerate(domain.levels) if not count]
        self._categories = [factor for factor, count in enumerate(domain.levels) if count]
        self._overall = _Boxes.of({0: domain.box}, 1, width)
        self._by_level = [_Boxes.of(domain.by_level[c], domain.levels[c], width) for c in self._categories]
        self.totals = [Bound(group, low, high) for group, (low, high) in domain.totals.items()]

        linked = {factor for link in domain.links for factor in link.factors}
        self.links = sorted(
            [list(link.factors) for link in domain.links] + [[f] for f in domain.factors if f not in linked]
        )
        """The numeric factors, in groups that move as one. A free factor is a group of one."""
        self.held_to_two_levels: list[int] = []
        # An axis is a category or a group. Its table has a full row for each choice.
        self._axes = [[category] for category in self._categories] + self.links
        self._tables: list[Array] = []
        for axis in self._axes:
            if axis[0] in self._categories:
                values = np.array(sorted(domain.by_level[axis[0]]), dtype=float)[:, None]
            elif not between_two_levels and self._has_two_usable_levels(axis):
                values = np.unique(self.x[:, axis], axis=0)
                self.held_to_two_levels += axis
            else:
                values = lattice.rows(domain, axis)
                values = values[self._overall.allow(values[None], np.array([0]), axis)[0]]
            self._tables.append(np.zeros((len(values), width)))
            self._tables[-1][:, axis] = values
        self._counts = np.array([len(table) for table in self._tables], dtype=np.intp)
        self._free = np.flatnonzero(self._counts > 1)
        leads = {index: self._axes[index][0] for index in self._free}
        self._edges = [lattice.edges(lead, self._tables[index][:, lead]) for index, lead in leads.items()]

    def _has_two_usable_levels(self, axis: list[int]) -> bool:
        """A user's limit that shuts out both leaves no choice but to go between them."""
        own_limits = [limit for limit in self.limits if set(limit.factors) <= set(axis)]
        return len(np.unique(self.x[:, axis], axis=0)) == 2 and not excess(own_limits, self.x).all()

    @property
    def is_empty(self) -> bool:
        """Whether a narrowed range has left nothing of it."""
        return not self._counts.all()

    @property
    def size(self) -> int:
        """How many choices there are to make."""
        return len(self._free)

    @property
    def shape(self) -> tuple[int, ...]:
        """How many ways there are to make each choice."""
        return tuple(self._counts[self._free].tolist())

    def choices(self, points: Array) -> Indices:
        """The lattice point that each point of the unit cube stands for, before any mending."""
        choices = np.zeros(points.shape, dtype=np.intp)
        for column, edges in enumerate(self._edges):
            choices[:, column] = np.searchsorted(edges, points[:, column], side="right")
        return choices

    def decode(self, points: Array) -> Array:
        """Settings for points (n, size) of the unit cube, mended where they can be. `violation` tells the rest."""
        choices = np.zeros((len(points), len(self._axes)), dtype=np.intp)
        choices[:, self._free] = self.choices(points)
        return self._mend(choices)

    def neighbours(self, x: Array) -> Array:
        """The settings that differ from one row in a single choice, or by a few steps in each of two."""
        start = np.array(
            [np.abs(t[:, a] - x[a]).sum(1).argmin() for t, a in zip(self._tables, self._axes, strict=True)]
        )
        moves = [start[None]]
        for axis in self._free:
            near = np.arange(max(start[axis] - 40, 0), min(start[axis] + 41, self._counts[axis]))
            moves.append(np.where(np.arange(len(start)) == axis, near[:, None], start))
        # A ridge can run at any slant, so two choices move as far together as a few hundred points allow.
        unit, pairs = np.eye(len(start), dtype=np.intp), list(combinations(self._free, 2))
        reach = max(int(np.sqrt(PAIRED_MOVES / max(len(pairs), 1)) / 2), 1)
        steps = np.array(list(product([*range(-reach, 0), *range(1, reach + 1)], repeat=2)))
        moves += [start + steps @ unit[list(pair)] for pair in pairs]
        return self._mend(np.clip(np.concatenate(moves), 0, self._counts - 1).astype(np.intp))

    def violation(self, x: Array) -> Array:
        """Above 0 for decoded settings that leave the tested ranges or totals."""
        return excess(self.totals, x) + ~self._allow(x[:, None, self._numbers], x, self._numbers)[:, 0]

    def contains(self, x: Array) -> Mask:
        """Whether any settings, rounded or not, lie within what was tested."""
        inside: Mask = self.violation(x) == 0
        for link in self._domain.links:
            expected = link.at(link.factors[0], x[:, link.factors[0]])
            near = np.abs(x[:, link.factors] - expected) <= 0.02 * np.ptp(link.knots, axis=0) + SLACK
            inside &= near.all(axis=1)
        return inside

    def ends(self, x: Array) -> tuple[Array, Array]:
        """Each factor's lowest and highest tested value, for one row's categories."""
        pairs = [(self._overall, 0), *((r, int(x[c])) for r, c in zip(self._by_level, self._categories, strict=True))]
        return np.max([r.low[i] for r, i in pairs], axis=0), np.min([r.high[i] for r, i in pairs], axis=0)

    def _allow(self, values: Array, x: Array, factors: Sequence[int]) -> Mask:
        allowed = self._overall.allow(values, np.zeros(len(x), dtype=np.intp), factors)
        for boxes, category in zip(self._by_level, self._categories, strict=True):
            allowed &= boxes.allow(values, x[:, category].astype(np.intp), factors)
        return allowed

    def _mend(self, choices: Indices) -> Array:
        """Move each numeric choice in turn, as little as possible, to where it best keeps the rules and limits."""
        x = sum((t[c] for t, c in zip(self._tables, choices.T, strict=True)), np.zeros((len(choices), self.x.shape[1])))
        for index in range(len(self._categories), len(self._axes)):
            broken = np.flatnonzero(self.violation(x) + excess(self.limits, x))
            if not len(broken):
                break
            axis, table = self._axes[index], self._tables[index]
            rest = x[broken]
            rest[:, axis] = 0
            cost = 1e9 * ~self._allow(table[None][:, :, axis], rest, axis)
            cost += 1e-7 * np.abs(np.arange(len(table)) - choices[broken, index, None]) / len(table)
            for weight, bounds in ((1e3, self.totals), (1.0, self.limits)):
                for bound in bounds:
                    cost += weight * bound.excess(bound.totals(rest)[:, None] + bound.totals(table))
            x[broken] = rest + table[cost.argmin(axis=1)]
        return x
