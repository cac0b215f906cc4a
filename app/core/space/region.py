"""The allowed region: what may be proposed within one option, at one level of the given factors.

The region is a lattice of dispensable settings. Optimisers search the unit cube and `decode` rounds each point onto
the lattice before it is predicted, so no rounding afterwards can break a rule or spoil an optimum.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.space.options import Option, find_links, without_odd_controls
from app.core.space.steps import linked_doses

SLACK = 1e-9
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


@dataclass(frozen=True)
class Tested:
    """A trial's settings, and what the user allows."""

    x: Array
    """(treatments, factors). A category holds its level's number."""
    levels: tuple[int, ...]
    """For each factor, how many levels it has if it is a category, or else 0."""
    same_unit: Sequence[tuple[int, ...]] = ()
    steps: Mapping[int, float] = field(default_factory=dict)
    limits: Sequence[Bound] = ()
    between_two_levels: bool = True
    """Whether a factor with only two tested levels may lie between them. They can't locate an optimum for a pick."""


@dataclass(frozen=True)
class _Ranges:
    """Each is (levels of one category, factors)."""

    low: Array
    high: Array
    gap: Array
    """The top of the gap above zero that may not be entered, or 0."""

    @classmethod
    def of(cls, x: Array, labels: Indices, count: int) -> "_Ranges":
        low, lowest_dose = np.full((2, count, x.shape[1]), np.inf)
        high = -low
        np.minimum.at(low, labels, x)
        np.maximum.at(high, labels, x)
        np.minimum.at(lowest_dose, labels, np.where(x > 0, x, np.inf))
        return cls(low, high, np.where((low == 0) & (lowest_dose > high / 2 * (1 + SLACK)), lowest_dose, 0))

    def allow(self, values: Array, labels: Indices, factors: Sequence[int]) -> Mask:
        """Whether values (rows or 1, doses, factors) lie in the ranges of each row's level: (rows, doses)."""
        low, high, gap = (ends[labels][:, None, factors] for ends in (self.low, self.high, self.gap))
        return np.asarray(((values >= low) & (values <= high) & ~((values > 0) & (values < gap))).all(axis=2))


class Region:
    def __init__(self, tested: Tested, option: Option, rows: Indices) -> None:
        """`rows` are the option's own treatments at one given level. Steps come from the whole option."""
        rows = without_odd_controls(tested.x, option.factors, rows)
        self.x = tested.x[rows]
        self.limits = tested.limits
        self._numbers = [factor for factor, count in enumerate(tested.levels) if not count]
        self._categories = [factor for factor, count in enumerate(tested.levels) if count]
        self._overall = _Ranges.of(self.x, np.zeros(len(rows), dtype=np.intp), 1)
        self._by_level = [_Ranges.of(self.x, self.x[:, c].astype(np.intp), tested.levels[c]) for c in self._categories]
        sums = [Bound(group).totals(self.x) for group in tested.same_unit]
        self.totals = [Bound(group, s.min(), s.max()) for group, s in zip(tested.same_unit, sums, strict=True)]

        # An axis is a category, or numeric factors that move as one. Its table has a full row for each choice.
        whole = tested.x[option.rows]
        linked = self.x if len(rows) > 2 else whole  # Any two treatments move as one.
        self.links = find_links(linked, option.factors)
        self._axes = [[category] for category in self._categories] + self.links
        self._tables: list[Array] = []
        self.held_to_two_levels: list[int] = []
        for axis in self._axes:
            if axis[0] in self._categories:
                values = np.unique(self.x[:, axis], axis=0)
            elif not tested.between_two_levels and self._has_two_usable_levels(axis):
                values = np.unique(self.x[:, axis], axis=0)
                self.held_to_two_levels += axis
            else:
                values = linked_doses(
                    (linked if len(axis) > 1 else whole)[:, axis], [tested.steps.get(f) for f in axis]
                )
                values = np.unique(np.vstack([values, self.x[self.x[:, axis[0]].argsort()[[0, -1]]][:, axis]]), axis=0)
                values = values[self._overall.allow(values[None], np.array([0]), axis)[0]]
            self._tables.append(np.zeros((len(values), self.x.shape[1])))
            self._tables[-1][:, axis] = values
        self._counts = np.array([len(table) for table in self._tables], dtype=np.intp)
        self._free = np.flatnonzero(self._counts > 1)

    def _has_two_usable_levels(self, axis: list[int]) -> bool:
        """A user's limit that shuts out both leaves no choice but to go between them."""
        own_limits = [limit for limit in self.limits if set(limit.factors) <= set(axis)]
        return len(np.unique(self.x[:, axis], axis=0)) == 2 and not excess(own_limits, self.x).all()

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
        counts = self._counts[self._free]
        choices: Indices = np.minimum((points * counts).astype(np.intp), counts - 1)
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
        for lead, *others in self.links:
            pairs = self.x[self.x[:, lead].argsort()]
            for other in others:
                expected = np.interp(x[:, lead], pairs[:, lead], pairs[:, other])
                inside &= np.abs(x[:, other] - expected) <= 0.02 * np.ptp(pairs[:, other]) + SLACK
        return inside

    def ends(self, x: Array) -> tuple[Array, Array]:
        """Each factor's lowest and highest tested value, for one row's categories."""
        pairs = [(self._overall, 0), *((r, int(x[c])) for r, c in zip(self._by_level, self._categories, strict=True))]
        return np.max([r.low[i] for r, i in pairs], axis=0), np.min([r.high[i] for r, i in pairs], axis=0)

    def _allow(self, values: Array, x: Array, factors: Sequence[int]) -> Mask:
        allowed = self._overall.allow(values, np.zeros(len(x), dtype=np.intp), factors)
        for ranges, category in zip(self._by_level, self._categories, strict=True):
            labels = x[:, category].astype(np.intp)
            allowed &= ranges.allow(values, labels, factors) & np.isfinite(ranges.low[labels, category])[:, None]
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
