"""Where the next round may go: what was tested, with the ranges, factors and combinations that the user adds.

Each change becomes corner treatments, which the allowed region takes as if they had been tested.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import ceil

import numpy as np

from app.core.arrays import Array, Mask
from app.core.space.options import Option, find_links
from app.core.space.region import Bound, Region, Tested, excess
from app.core.space.steps import nice_step, on_a_line, tidy
from app.errors import UserError
from app.lab.planning.changes import Changes, NewFactor, NewRange, never_together
from app.lab.planning.ranges import Range
from app.lab.recommend.goals import Goals
from app.lab.trial import Factor, Setting, Settings
from app.lab.trial.layout import Layout
from app.lab.trial.treatment import Treatment

NEAR_THE_END = 0.25
"""A range is widened for the options and levels that came this close to its end, and for no others."""
MOST_COPIES = 300


@dataclass(frozen=True)
class Frontier:
    """Untested ground that the user has opened, and so expects the round to visit."""

    why: str
    """What a treatment there does, as the end of "It …"."""
    holds: Callable[[Array], Mask]


@dataclass
class Reach:
    tested: Layout
    goals: Goals
    changes: Changes = field(default_factory=Changes)

    def __post_init__(self) -> None:
        self.factors: tuple[Factor, ...] = (*self.tested.factors, *(new.factor for new in self.changes.factors))
        self.columns = {factor.name: index for index, factor in enumerate(self.factors)}
        for problem in self._problems():
            raise problem
        self.frontiers: list[Frontier] = []
        treatments = [self.padded(settings) for settings in self.tested.treatments]
        known = len(treatments)
        for each in self.changes.ranges:
            treatments += self._widened(each, treatments, known)
        for index, new in enumerate(self.changes.factors, len(self.tested.factors)):
            treatments += self._added(index, new, treatments)
        self.layout = Layout(self.factors, treatments)
        """The tested treatments come first, in their own order."""
        self._combinations = [self._combined(*pair) for pair in self.changes.combined]

    def padded(self, settings: Settings) -> Settings:
        """A row beside the tested factors as one beside all, with what each added factor then was."""
        return (self.changes.earlier | Treatment.of(self.tested.factors, settings)).row(self.factors)

    def regions(self, group: int) -> list[Region]:
        regions = [(region, [region.x]) for region in self.layout.regions(group, self._steps).values()]
        for pair, options in zip(self.changes.combined, self._combinations, strict=True):
            for x in (own for x in options if len(own := x[self._groups(x) == group])):
                used = np.flatnonzero(x.any(axis=0) & (np.array(self.layout.levels) == 0))
                option = Option(tuple(used.tolist()), np.arange(len(x)))
                # A combination keeps to the ranges that were asked for each of its halves.
                halves = [x * (np.arange(x.shape[1]) != self.columns[name]) for name in pair]
                regions.append((Region(Tested(x, self.layout.levels, steps=self._steps), option, option.rows), halves))
        for region, parts in regions:
            region.limits = [*self.limits, *self._new_ranges, *(bound for x in parts for bound in self._narrowed(x))]
        return [region for region, _ in regions]

    def permits(self, x: Array) -> Mask:
        """Whether tested treatments keep to the limits and the ranges, and so may be repeated."""
        rows = x[:, None]
        return np.array([not excess([*self.limits, *self._narrowed(row)], row)[0] for row in rows], dtype=bool)

    def within_limits(self, x: Array) -> Mask:
        within: Mask = excess(self.limits, x) == 0
        return within

    @cached_property
    def limits(self) -> list[Bound]:
        return list(self.goals.bounds(self.factors).values())

    @cached_property
    def _new_ranges(self) -> list[Bound]:
        added = [new.range for new in self.changes.factors if not new.range.levels]
        return [Bound((self.columns[each.factor.name],), each.low, each.high) for each in added]

    @cached_property
    def _steps(self) -> dict[int, float]:
        """A range that is much narrowed gets finer steps, unless the user has set them."""
        steps = {}
        for each in self.changes.ranges:
            if 0 < each.high - each.low < np.ptp(self._scope(each)[:, self.columns[each.name]]) / 2:
                steps[each.name] = nice_step(each.high - each.low)
        steps |= {new.range.factor.name: new.range.step for new in self.changes.factors if new.range.step}
        return {self.columns[name]: step for name, step in (steps | self.goals.steps).items() if name in self.columns}

    def _groups(self, x: Array) -> Array:
        levels = sorted({self.layout.level_of(settings) for settings in self.layout.treatments})
        return np.array([levels.index(self.layout.level_of(self.layout.decode(row))) for row in x])

    def _option(self, each: NewRange) -> Option | None:
        return next((o for o in self.tested.options if each.option and self.tested.option_name(o) == each.option), None)

    def _applies(self, each: NewRange, x: Array) -> Mask:
        """Which rows a range is about: those of its option, or of any option that uses the factor."""
        index, numeric = self.columns[each.name], np.array(self.tested.levels) == 0
        options = [option for option in self.tested.options if index in option.factors] or self.tested.options
        present = (x[:, : len(numeric)] != 0) & numeric & self.tested.x.any(axis=0)
        named = self._option(each)
        inside = [~np.delete(present, option.factors, axis=1).any(axis=1) for option in ([named] if named else options)]
        applies: Mask = np.any(inside, axis=0)
        return applies

    def _scope(self, each: NewRange) -> Array:
        """The tested treatments that set the range as it was."""
        own = np.concatenate([option.rows for option in self.tested.options])
        scope: Array = self.tested.x[own[self._applies(each, self.tested.x[own])]]
        return scope

    def _narrowed(self, x: Array) -> list[Bound]:
        ranges = [each for each in self.changes.ranges if self._applies(each, x).all()]
        return [Bound((self.columns[each.name],), each.low, each.high) for each in ranges]

    def _widened(self, each: NewRange, treatments: list[Settings], known: int) -> list[Settings]:
        index, scope = self.columns[each.name], self._scope(each)
        x = Layout(self.factors, treatments).x
        low, high = scope[:, index].min(), scope[:, index].max()
        values, slack = x[:, index], NEAR_THE_END * (high - low)
        applies = self._applies(each, x) & (values >= low)
        ends = [(each.high, applies & (values >= high - slack))] if each.high > high else []
        if each.low < low or not each.low:
            # A range that is asked for is wanted whole, with no gap above zero.
            step = self.goals.steps.get(each.name) or nice_step(max(each.high, high) or 1)
            starts = [each.low, min(step, each.high)] if not each.low else [each.low]
            ends += [(start, applies & (values <= low + slack)) for start in starts]
        # A range that lies wholly beyond the tested one still has two ends.
        ends += [(each.low, ends[0][1])] if each.low > high else [(each.high, ends[0][1])] if each.high < low else []
        for side, beyond, sign, end in (("above", each.high > high, 1, high), ("below", each.low < low, -1, low)):
            if beyond:
                why = f"takes {self.factors[index].label} {side} what was tested"
                self.frontiers.append(Frontier(why, partial(self._beyond, each, sign, end)))
        return [
            tuple(moved.get(i, value) for i, value in enumerate(treatments[row]))
            for value, rows in ends
            for moved in [self._in_step(scope, index, value)]
            for row in _thinned(rows, known)
        ]

    def _beyond(self, each: NewRange, sign: int, end: float, x: Array) -> Mask:
        return self._applies(each, x) & (sign * (x[:, self.columns[each.name]] - end) > 0)

    def _in_step(self, scope: Array, index: int, value: float) -> dict[int, Setting]:
        """A new end for a factor, and for those that were kept in a fixed ratio with it."""
        numeric = tuple(i for i, count in enumerate(self.tested.levels) if not count)
        others = [i for group in find_links(scope, numeric) if index in group for i in group if i != index]
        pairs = np.unique(scope[:, [index, *others]], axis=0)
        if not others or not on_a_line(pairs):
            return {index: value}
        row = pairs[0] + (value - pairs[0, 0]) / (pairs[-1, 0] - pairs[0, 0]) * (pairs[-1] - pairs[0])
        return {index: value} | dict(zip(others, tidy(np.maximum(row[1:], 0), 6).tolist(), strict=True))

    def _added(self, index: int, new: NewFactor, treatments: list[Settings]) -> list[Settings]:
        label, each = new.range.factor.label, new.range
        values: Sequence[Setting] = each.levels or sorted({*each.doses[:2].tolist(), each.high})

        def holds(x: Array) -> Mask:
            changed: Mask = x[:, index] != self.layout.x[0, index]
            return changed

        self.frontiers.append(Frontier(f"tries the new factor {label}", holds))
        rows = _thinned(np.ones(len(treatments), dtype=bool), len(self.tested.treatments))
        return [(*treatments[row][:index], value, *treatments[row][index + 1 :]) for row in rows for value in values]

    def _combined(self, first: str, second: str) -> list[Array]:
        """The corners of each option of `first` with `second` added, within the ranges that both have had."""
        one, other, x = self.columns[first], self.columns[second], self.layout.x
        partners, numeric = x[x[:, other] != 0], np.array(self.layout.levels) == 0
        found = []
        for option in (option for option in self.layout.options if one in option.factors):
            rows = x[option.rows][x[option.rows, one] != 0]
            for index in np.flatnonzero(numeric & (np.arange(len(numeric)) != one)):
                low, high = partners[:, index].min(), partners[:, index].max()
                # Where the two never shared a setting, the lower is the safer.
                rows[:, index] = np.minimum(np.maximum(rows[:, index], min(low, rows[:, index].max())), high)
            ends = (partners[:, other].min(), partners[:, other].max())
            found.append(np.vstack([np.where(np.arange(len(numeric)) == other, end, rows) for end in ends]))
        why = f"combines {self.factors[one].label} with {self.factors[other].label} for the first time"
        self.frontiers.append(Frontier(why, lambda x: (x[:, one] != 0) & (x[:, other] != 0)))
        return found

    def _problems(self) -> Iterator[UserError]:
        if len({factor.name.casefold() for factor in self.factors}) < len(self.factors):
            yield UserError(
                "There is already a factor of that name.", "Change its range instead.", self.factors[-1].name
            )
        for new in self.changes.factors:
            yield from new.range.problems()
        numeric = {factor.name: factor for factor in self.tested.factors if factor.kind == "number"}
        for name in (
            *(each.name for each in self.changes.ranges),
            *(n for pair in self.changes.combined for n in pair),
        ):
            if name not in numeric:
                yield UserError("Only a numeric factor that was tested has a range, or can be combined.", "", name)
        for each in self.changes.ranges:
            yield from Range(numeric[each.name], each.low, each.high).problems()
        for pair in self.changes.combined:
            if pair not in never_together(self.tested) and pair[::-1] not in never_together(self.tested):
                yield UserError("These are not alternatives, so there is nothing to allow.", "", " and ".join(pair))


def _thinned(rows: Mask, known: int) -> list[int]:
    """All the tested rows, and only so many corners that one change after another can't multiply them without end."""
    found = np.flatnonzero(rows)
    corners = found[found >= known]
    return [*found[found < known].tolist(), *corners[:: ceil(len(corners) / MOST_COPIES) or 1].tolist()]
