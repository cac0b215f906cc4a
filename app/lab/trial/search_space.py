"""The search space: all the settings that may be proposed. First designs, picks and suggestions share it.

It is inferred from tested treatments (`Layout.space`), declared by a plan (`planning.declared_space`), or inferred and
then extended by the user (`planning.extended_space`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from app.core.arrays import Array
from app.core.space.domain import Domain
from app.core.space.maximin import Ruler
from app.core.space.region import Bound, Region
from app.core.space.scales import DoseScale
from app.core.space.separation import Separation
from app.lab.trial import Factor


@dataclass(frozen=True)
class Subspace:
    """One option at one given level."""

    option: str
    """Its name, or nothing where there is only one."""
    group: int
    """The number of its given level."""
    domain: Domain


@dataclass(frozen=True)
class SearchSpace:
    factors: tuple[Factor, ...]
    scales: tuple[DoseScale, ...]
    subspaces: tuple[Subspace, ...]
    steps: Mapping[int, float] = field(default_factory=dict)
    """The user's own, by column."""

    def region(self, subspace: Subspace, limits: Sequence[Bound] = (), between_two_levels: bool = True) -> Region:
        return Region(subspace.domain, dict(enumerate(self.scales)), self.steps, limits, between_two_levels)

    def regions(self, group: int, limits: Sequence[Bound] = (), between_two_levels: bool = True) -> dict[str, Region]:
        """The allowed region of each option at one given level, by the option's name."""
        own = (each for each in self.subspaces if each.group == group)
        regions = {each.option: self.region(each, limits, between_two_levels) for each in own}
        return {name: region for name, region in regions.items() if not region.is_empty}

    @property
    def levels(self) -> tuple[int, ...]:
        """For each factor, how many levels it has if it is a category, or else 0."""
        return self.subspaces[0].domain.levels

    @cached_property
    def extent(self) -> Array:
        """(2, factors): the ends of each factor's range over the options that use it, or a category's level numbers."""
        extent = np.array([np.zeros(len(self.factors)), np.maximum(np.array(self.levels) - 1, 0)])
        for factor in range(len(self.factors)):
            boxes = [each.domain.box for each in self.subspaces if factor in each.domain.factors]
            if boxes := [box for box in boxes if box.low[factor] <= box.high[factor]]:
                extent[:, factor] = min(box.low[factor] for box in boxes), max(box.high[factor] for box in boxes)
        return extent

    @cached_property
    def ruler(self) -> Ruler:
        """Distances over the whole space, in which an alternative's range reaches down to its absence."""
        ends = [end for each in self.subspaces for end in (each.domain.box.low, each.domain.box.high)]
        return Ruler.of(np.array(ends), self.levels, self.scales)

    @cached_property
    def separation(self) -> Separation:
        return Separation(self.scales, np.ptp(self.extent, axis=0) * (np.array(self.levels) == 0))
