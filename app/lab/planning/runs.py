"""A design's runs as real treatments: repeated for each option and given level, and set in the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property
from math import prod

import numpy as np

from app.core.designs import DESIGNS
from app.core.designs.base import MOST_RUNS
from app.core.designs.space_filling import shrink_to_centre
from app.core.space.maximin import Ruler, far_apart, survey
from app.core.space.region import Region
from app.lab.planning.brief import Brief
from app.lab.trial import Setting, Settings
from app.lab.trial.layout import Layout

Fixed = dict[int, Setting]
"""The settings that one repeat of a design holds still, by factor."""


class Runs(ABC):
    """One kind of design for one brief. Counts leave out the controls."""

    def __init__(self, brief: Brief, kind: str) -> None:
        self.brief, self.design = brief, DESIGNS[kind]

    @cached_property
    def repeats(self) -> list[Fixed]:
        return [level | option for level in self.brief.given for option in self.brief.options]

    def columns(self, fixed: Fixed) -> list[int]:
        return [index for index, each in enumerate(self.brief.ranges) if index not in fixed and each.choices > 1]

    def choices(self, fixed: Fixed) -> list[int]:
        return [self.brief.ranges[index].choices for index in self.columns(fixed)]

    def settings(self, fixed: Fixed, shares: dict[int, float]) -> Settings:
        ranges = enumerate(self.brief.ranges)
        return tuple(fixed[index] if index in fixed else each.at(shares.get(index, 0)) for index, each in ranges)

    @property
    @abstractmethod
    def sizes(self) -> Sequence[int]:
        """The counts that it comes in."""

    @abstractmethod
    def treatments(self, count: int) -> list[Settings]:
        """Distinct treatments, for a count that is one of the sizes."""


class Table(Runs):
    """A classical design. Its usual size is the first."""

    @cached_property
    def repeats(self) -> list[Fixed]:
        ranges = enumerate(self.brief.ranges)
        apart = [i for i, r in ranges if r.factor.given or len(r.levels) not in (0, self.design.category_levels)]
        if prod(len(self.brief.ranges[index].levels) for index in apart) * len(self.brief.options) > MOST_RUNS:
            return []
        return [levels | option for levels in self.brief.crossed(apart) for option in self.brief.options]

    @cached_property
    def _tables(self) -> dict[int, int]:
        """The runs in each repeat, by the count of treatments."""
        each = [self.design.sizes(choices) for choices in {tuple(self.choices(fixed)) for fixed in self.repeats}]
        shared = [runs for runs in (each[0] if each else ()) if all(runs in sizes for sizes in each)]
        shared = [runs for runs in shared if runs * len(self.repeats) <= MOST_RUNS]
        # With no dose of either, two alternatives are one treatment, so those have to be laid out to be counted.
        if any(each.group and not each.low for each in self.brief.ranges):
            return {len(self._laid_out(runs)): runs for runs in shared[:4]}
        return {runs * len(self.repeats): runs for runs in shared}

    @property
    def sizes(self) -> Sequence[int]:
        return list(self._tables)

    def treatments(self, count: int) -> list[Settings]:
        return self._laid_out(self._tables[count])

    def _laid_out(self, runs: int) -> list[Settings]:
        rows = (
            self.settings(fixed, dict(zip(self.columns(fixed), point, strict=True)))
            for fixed in self.repeats
            for point in self.design.points(self.choices(fixed), runs, self.brief.seed).tolist()
        )
        return list(dict.fromkeys(rows))


class Spread(Runs):
    """A design of any size, over the allowed region of each option at each given level."""

    @cached_property
    def sizes(self) -> Sequence[int]:
        distinct = sum(prod(self.choices(fixed)) for fixed in self.repeats)
        if distinct <= 2 * MOST_RUNS:
            distinct = len(self._surveyed(2 * MOST_RUNS) - set(self.brief.controls))
        return range(min(len(self.repeats), distinct), min(distinct, MOST_RUNS - len(self.brief.controls)) + 1)

    def treatments(self, count: int) -> list[Settings]:
        chosen = dict.fromkeys(self.brief.controls)
        scatter = cache(self.design.points)
        for index, (layout, region) in enumerate(self._regions):
            # Options take turns at each given level, so that a remainder favours no level.
            level, option = divmod(index, len(self.brief.options))
            runs = len(range(option * len(self.brief.given) + level, count, len(self.repeats)))
            if runs:
                points = scatter((MOST_RUNS,) * region.size, runs, self.brief.seed)
                categories = sum(count > 1 for count in layout.levels)  # A region's categories come first.
                points = np.hstack([points[:, :categories], shrink_to_centre(points[:, categories:])])
                chosen |= dict.fromkeys(map(layout.decode, region.decode(points)))
        # On a coarse lattice some runs round to the same settings.
        if missing := count + len(self.brief.controls) - len(chosen):
            spare = sorted(self._surveyed(2 * count + 200) - set(chosen))
            both = Layout(self.brief.factors, [*spare, *chosen])
            rows = far_apart(Ruler.of(both.x, both.levels), both.x[: len(spare)], both.x[len(spare) :], missing)
            chosen |= dict.fromkeys(spare[row] for row in rows)
        return sorted(set(chosen) - set(self.brief.controls))

    def _surveyed(self, wanted: int) -> set[Settings]:
        rng = np.random.default_rng(self.brief.seed)
        return {layout.decode(row) for layout, region in self._regions for row in survey(region, wanted, rng)}

    @cached_property
    def _regions(self) -> list[tuple[Layout, Region]]:
        steps = {index: each.step for index, each in enumerate(self.brief.ranges) if each.step}
        layouts = [Layout(self.brief.factors, self._corners(fixed)) for fixed in self.repeats]
        return [(layout, region) for layout in layouts for region in layout.regions(0, steps).values()]

    def _corners(self, fixed: Fixed) -> list[Settings]:
        """Treatments that, had they been tested, would allow just the planned ranges.

        Each level of a category has both ends and the lowest dose, which leaves no gap above zero, and each numeric
        factor rises once alone, which shows that it is tied to no other.
        """
        ranges, columns = self.brief.ranges, self.columns(fixed)
        numeric = [index for index in columns if not ranges[index].levels]
        levels = [{}, *({index: level} for index in columns for level in ranges[index].levels)]
        ends: list[Fixed] = [{index: float(ranges[index].doses[at]) for index in numeric} for at in (0, 1, -1)]
        alone: list[Fixed] = [{index: ranges[index].high} for index in numeric]
        changes = [*alone, *(level | end for level in levels for end in ends)]
        return sorted({self.settings(fixed | change, {}) for change in changes})


def runs_of(brief: Brief, kind: str) -> Runs:
    return (Spread if DESIGNS[kind].any_size else Table)(brief, kind)
