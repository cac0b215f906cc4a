"""The doses on offer along each axis of a domain, given the dose scales and the user's steps and limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from app.core.arrays import Array
from app.core.space.domain import Domain, Link
from app.core.space.scales import LINEAR, DoseScale
from app.core.space.steps import doses, step_within, tidy, worth_keeping

NARROW = 0.25
"""Limits on a sum that are closer than this share of it could fall between two automatic steps."""
WIDEST_STEP = 1.0
"""On a ratio scale no step counts for more than this, so that a gap above zero doesn't draw half of all samples."""


@dataclass(frozen=True)
class Lattice:
    scales: Mapping[int, DoseScale] = field(default_factory=dict)
    """By factor. Any other is linear."""
    steps: Mapping[int, float] = field(default_factory=dict)
    """The user's own, by factor."""
    windows: Mapping[tuple[int, ...], tuple[float, float]] = field(default_factory=dict)
    """What the user's limits leave of a factor, or of a sum. An automatic step never hides it."""

    def rows(self, domain: Domain, axis: Sequence[int]) -> Array:
        """(doses, axis), sorted: the doses of one free factor, or of the factors of one link."""
        if len(axis) == 1:
            return self._doses(domain, axis[0])[:, None]
        (link,) = (each for each in domain.links if each.factors == tuple(axis))
        return self._linked(domain, link) if link.is_straight else link.knots

    def edges(self, factor: int, values: Array) -> Array:
        """Where the unit interval is cut between sorted doses, so that even samples are even on the dose scale."""
        scale, widths = self.scales.get(factor, LINEAR), np.ones(len(values))
        if scale.by_ratio and len(values) > 2:
            steps = np.minimum(np.diff(scale.positions(values)), WIDEST_STEP)
            widths = np.append(steps, steps[-1]) + np.append(steps[0], steps)
        edges: Array = np.cumsum(widths)[:-1] / widths.sum()
        return edges

    def _doses(self, domain: Domain, factor: int) -> Array:
        if factor in domain.only:
            return domain.only[factor]
        ends = np.array([domain.box.low[factor], domain.box.high[factor]])
        stepped = doses(ends, self.steps.get(factor), self.scales.get(factor, LINEAR))
        return np.unique(np.concatenate([stepped, domain.marks.get(factor, ends), *self._in_windows(domain, factor)]))

    def _in_windows(self, domain: Domain, factor: int) -> list[Array]:
        """The ends of a factor's limits, and finer steps where a limit is too narrow for the usual ones."""
        if factor in self.steps:
            return []
        low, high, extra = domain.box.low[factor], domain.box.high[factor], []
        for factors, (least, most) in self.windows.items():
            if factors == (factor,):
                extra.append(np.clip([least, most], low, high))
            free = [each for each in factors if each in domain.factors and each not in self.steps]
            if free[-1:] == [factor] and np.isfinite(most - least) and 0 <= most - least <= NARROW * abs(most):
                ends = np.clip([least, most] if len(factors) == 1 else [low, most], low, high)
                extra.append(doses(ends, step_within(least, most)))
        return extra

    def _linked(self, domain: Domain, link: Link) -> Array:
        lead, *followers = link.factors
        leading = [self._doses(domain, lead)]
        for other in followers:
            ends = np.array([domain.box.low[other], domain.box.high[other]])
            leading.append(tidy(link.at(other, np.concatenate([ends, *self._in_windows(domain, other)]))[:, 0], 6))
        values = np.setdiff1d(np.concatenate(leading), link.knots[:, 0])
        rows = link.at(lead, values[(values > link.knots[0, 0]) & (values < link.knots[-1, 0])])
        rows = np.column_stack([rows[:, 0], *(tidy(column, 6) for column in rows.T[1:])])
        for column, factor in enumerate(link.factors):
            if step := self.steps.get(factor):
                count = rows[:, column] / step
                rows = rows[np.isclose(count, count.round(), rtol=0)]
        kept = [*worth_keeping(link.knots[:, 0]), domain.box.low[lead], domain.box.high[lead]]
        return np.unique(np.vstack([rows, link.knots[np.isin(link.knots[:, 0], kept)]]), axis=0)
