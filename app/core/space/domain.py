"""One option's part of a search space, at one given level: its ranges, fixed ratios and totals, with no steps yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from app.core.arrays import Array, Indices
from app.core.space.options import Option, find_links, without_odd_controls
from app.core.space.steps import worth_keeping

SLACK = 1e-9


@dataclass(frozen=True)
class Box:
    """A range for each factor. Each array is (factors,), and says nothing about categories."""

    low: Array
    high: Array
    gap: Array
    """The top of the gap above zero that may not be entered, or 0."""

    @classmethod
    def around(cls, x: Array) -> "Box":
        """The ranges of some tested rows. A gap above zero that is over half of a range is left out of it."""
        low, high, lowest_dose = x.min(axis=0), x.max(axis=0), np.where(x > 0, x, np.inf).min(axis=0)
        has_gap = (low == 0) & (high > 0) & (lowest_dose > high / 2 * (1 + SLACK))
        return cls(low, high, np.where(has_gap, lowest_dose, 0))

    def with_range(self, factor: int, low: float, high: float, gap: float = 0.0) -> "Box":
        here = np.arange(len(self.low)) == factor
        return Box(np.where(here, low, self.low), np.where(here, high, self.high), np.where(here, gap, self.gap))


@dataclass(frozen=True)
class Link:
    """Numeric factors that move as one. The first leads."""

    factors: tuple[int, ...]
    knots: Array
    """(knots, linked factors), sorted by the first: the doses that go together."""

    @property
    def is_straight(self) -> bool:
        """Whether the knots lie on one line, as with a fixed ratio or a fixed sum, give or take their rounding."""
        share = (self.knots - self.knots[0]) / (self.knots[-1] - self.knots[0])
        return bool(np.abs(share - share[:, :1]).max() < 0.02)

    def at(self, factor: int, doses: Array) -> Array:
        """(doses, linked factors): what goes with these doses of one of them, between the knots."""
        column = self.factors.index(factor)
        knots = self.knots[self.knots[:, column].argsort()]
        return np.column_stack([np.interp(doses, knots[:, column], other) for other in knots.T])


@dataclass(frozen=True)
class Domain:
    levels: tuple[int, ...]
    """For each factor, how many levels it has if it is a category, or else 0."""
    factors: tuple[int, ...]
    """The numeric factors that it uses. Any other is zero."""
    box: Box
    by_level: Mapping[int, Mapping[int, Box]]
    """For each category, the levels that are allowed, and the ranges that each of them keeps."""
    tested: Array
    """(treatments, factors): what has been tested in it, if anything. A category holds its level's number."""
    links: Sequence[Link] = ()
    totals: Mapping[tuple[int, ...], tuple[float, float]] = field(default_factory=dict)
    """The range of the sum of some factors."""
    marks: Mapping[int, Array] = field(default_factory=dict)
    """By factor, doses that are on offer whatever the step."""
    only: Mapping[int, Array] = field(default_factory=dict)
    """By factor, its doses, where it may have no others."""

    @classmethod
    def inferred(
        cls, x: Array, levels: tuple[int, ...], option: Option, rows: Indices, same_unit: Sequence[tuple[int, ...]] = ()
    ) -> "Domain":
        """From the `rows` of `x` that an option has at one given level. Factors of the `same_unit` keep their total."""
        own, whole = x[without_odd_controls(x, option.factors, rows)], x[option.rows]
        moving = own if len(own) > 2 else whole  # Any two treatments move as one.
        groups = [group for group in find_links(moving, option.factors) if len(group) > 1]
        sums = {group: own[:, group].sum(axis=1) for group in same_unit}
        return cls(
            levels=levels,
            factors=option.factors,
            box=Box.around(own),
            by_level={
                category: {
                    int(level): Box.around(own[own[:, category] == level]) for level in np.unique(own[:, category])
                }
                for category, count in enumerate(levels)
                if count
            },
            tested=own,
            links=[Link(tuple(group), np.unique(moving[:, group], axis=0)) for group in groups],
            totals={group: (float(total.min()), float(total.max())) for group, total in sums.items()},
            marks={factor: worth_keeping(whole[:, factor]) for factor in option.factors},
        )

    def with_boxes(self, change: Callable[[Box], Box]) -> "Domain":
        """With the same change to its own box and to each level's."""
        by_level = {c: {level: change(box) for level, box in boxes.items()} for c, boxes in self.by_level.items()}
        return replace(self, box=change(self.box), by_level=by_level)

    def lowest_dose(self, factor: int) -> float:
        """The lowest dose above zero at which a factor is known."""
        low, high = self.box.low[factor], self.box.high[factor]
        known = np.concatenate([self.tested[:, factor], [low, high]])
        return float(known[(known > 0) & (known >= low)].min(initial=high))
