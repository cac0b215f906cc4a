"""The search space that a plan declares, before anything has been tested."""

import numpy as np

from app.core.space.domain import Box, Domain
from app.lab.planning.brief import Brief, Fixed
from app.lab.trial.layout import Layout
from app.lab.trial.search_space import SearchSpace, Subspace


def planned_layout(brief: Brief) -> Layout:
    """Numbers the levels of a plan's categories, with any that only its control has."""
    return Layout(brief.factors, brief.controls, {index: each.levels for index, each in enumerate(brief.ranges)})


def declared_space(brief: Brief, coarse: bool = False) -> SearchSpace:
    """A subspace for each option at each given level. A `coarse` one has only doses that can all share a round."""
    layout = planned_layout(brief)
    only = {index: each.distinct_doses for index, each in enumerate(brief.ranges) if coarse and not each.levels}

    def subspace(group: int, fixed: Fixed) -> Subspace:
        used = {index: each for index, each in enumerate(brief.ranges) if not each.levels and index not in fixed}
        box = Box(*np.zeros((3, len(brief.ranges))))
        for index, each in used.items():
            box = box.with_range(index, each.low, each.high)
        allowed = {i: [fixed[i]] if i in fixed else r.levels for i, r in enumerate(brief.ranges) if r.levels}
        by_level = {i: {layout.labels[i].index(str(label)): box for label in own} for i, own in allowed.items()}
        domain = Domain(layout.levels, tuple(used), box, by_level, tested=layout.x[:0], only=only)
        return Subspace(" + ".join(each.factor.label for each in used.values() if each.group), group, domain)

    return SearchSpace(
        factors=brief.factors,
        scales=brief.scales,
        subspaces=tuple(
            subspace(group, level | option) for group, level in enumerate(brief.given) for option in brief.options
        ),
        steps={index: each.step for index, each in enumerate(brief.ranges) if each.step},
    )
