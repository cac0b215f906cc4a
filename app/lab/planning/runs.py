"""A design's runs as real treatments: repeated for each option and given level, and set in the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product
from math import prod

import numpy as np

from app.core.arrays import Array
from app.core.designs import DESIGNS
from app.core.designs.base import MOST_RUNS
from app.core.designs.space_filling import shrink_to_centre
from app.core.space.maximin import far_apart, survey
from app.core.space.separation import Separation
from app.lab.planning.brief import Brief, Fixed
from app.lab.planning.declared_space import declared_space, planned_layout
from app.lab.trial import Setting, Settings
from app.lab.trial.search_space import SearchSpace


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

    @property
    @abstractmethod
    def sizes(self) -> Sequence[int]:
        """The counts that it comes in."""

    @abstractmethod
    def treatments(self, count: int) -> list[Settings]:
        """Distinct treatments, for a count that is one of the sizes."""


class TabledRuns(Runs):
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
        rows: list[Settings] = []
        for fixed in self.repeats:
            points = self.design.points(self.choices(fixed), runs, self.brief.seed)
            shares = dict(zip(self.columns(fixed), points.T, strict=True))
            columns = [
                [fixed[index]] * len(points) if index in fixed else each.at(shares.get(index, np.zeros(len(points))))
                for index, each in enumerate(self.brief.ranges)
            ]
            rows += zip(*columns, strict=True)
        return list(dict.fromkeys(rows))


class SpaceFillingRuns(Runs):
    """A design of any size, over the declared search space."""

    @cached_property
    def sizes(self) -> Sequence[int]:
        """Up to the most treatments that can all be told apart."""
        distinct = sum(prod(self.choices(fixed)) for fixed in self.repeats)
        if distinct <= 2 * MOST_RUNS:
            every = {settings for fixed in self.repeats for settings in product(*self._distinct_settings(fixed))}
            distinct = len(every - set(self.brief.controls))
        return range(min(len(self.repeats), distinct), min(distinct, MOST_RUNS - len(self.brief.controls)) + 1)

    def _distinct_settings(self, fixed: Fixed) -> list[Sequence[Setting]]:
        ranges = enumerate(self.brief.ranges)
        return [[fixed[index]] if index in fixed else r.levels or r.distinct_doses.tolist() for index, r in ranges]

    def treatments(self, count: int) -> list[Settings]:
        space = declared_space(self.brief)
        x = self._spread(space, space.separation, count)
        if len(x) < count:
            # So many fit only on the lattice whose doses all differ by enough, where it suffices to be distinct.
            x = self._spread(declared_space(self.brief, coarse=True), Separation.of_any_size(len(space.factors)), count)
        return sorted(map(planned_layout(self.brief).decode, x))

    def _spread(self, space: SearchSpace, separation: Separation, count: int) -> Array:
        """Up to `count` rows that differ from each other and from the controls."""
        rng, points_of = np.random.default_rng(self.brief.seed), cache(self.design.points)
        regions = [space.region(each) for each in space.subspaces]
        chosen = controls = planned_layout(self.brief).x

        def topped_up(chosen: Array, candidates: Array, missing: int) -> Array:
            candidates = candidates[separation.apart(candidates, chosen)]
            return np.vstack([chosen, candidates[far_apart(space.ruler, candidates, chosen, missing, separation)]])

        for index, (subspace, region) in enumerate(zip(space.subspaces, regions, strict=True)):
            # Options take turns at each given level, so that a remainder favours no level.
            first = index % len(self.brief.options) * len(self.brief.given) + subspace.group
            if runs := len(range(first, count, len(regions))):
                points = points_of((MOST_RUNS,) * region.size, runs, self.brief.seed)
                # A region's categories come first.
                categories = sum(len(allowed) > 1 for allowed in subspace.domain.by_level.values())
                doses = shrink_to_centre(points[:, categories:])
                # Of two near twins the one at the end of a range stays, since nothing is recommended beyond that.
                ends_first = np.argsort(-np.abs(doses - 0.5).max(axis=1, initial=0), kind="stable")
                kept = separation.thinned(region.decode(np.hstack([points[:, :categories], doses])[ends_first]), chosen)
                chosen = np.vstack([chosen, kept])
                if len(kept) < runs:
                    chosen = topped_up(chosen, survey(region, 2 * runs + 200, rng), runs - len(kept))
        if missing := count + len(controls) - len(chosen):
            chosen = topped_up(chosen, np.vstack([survey(each, 2 * count + 200, rng) for each in regions]), missing)
        return chosen[len(controls) :]


def runs_of(brief: Brief, kind: str) -> Runs:
    return (SpaceFillingRuns if DESIGNS[kind].any_size else TabledRuns)(brief, kind)
