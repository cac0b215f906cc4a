"""One treatment for every given level, such as one medium for all the genotypes."""

from collections.abc import Sequence

import numpy as np

from app.core.arrays import Array
from app.core.search.region_search import Distance
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.settling import MATTERS
from app.lab.trial import Settings

MOST_PREDICTIONS, MOST_MOVES = 2000, 8
"""These bound the work of each step, and the steps, however many levels there are."""


def one_for_all(criteria: Criteria, distances: Sequence[Distance], picks: Sequence[Settings]) -> list[Settings]:
    """The settings that are nearest the levels' ideals on average, at each level. `distances` and `picks` are theirs.

    Empty if the levels have no tested ground in common.
    """
    layout = criteria.analysis.layout
    search = _Compromise(criteria, distances, layout.encode(picks))
    _, first, times = np.unique(search.at_level(layout.x, 0), axis=0, return_index=True, return_counts=True)
    everywhere = layout.x[first[times == len(picks)]]
    best, tested = search.best(np.vstack([search.picks, everywhere])), search.best(everywhere)
    for _ in range(MOST_MOVES if best and criteria.has_signal else 0):
        assert best
        better = search.best(np.vstack([best[1], search.neighbours(best[1])]))
        if not better or better[0] >= best[0]:
            break
        best = better
    if tested and best and (tested[0] - best[0] < MATTERS or not criteria.has_signal):
        best = tested
    return [layout.decode(search.at_level(best[1][None], level)[0]) for level in range(len(picks))] if best else []


class _Compromise:
    def __init__(self, criteria: Criteria, distances: Sequence[Distance], picks: Array) -> None:
        self.criteria, self.distances, self.picks = criteria, distances, picks
        self.layout = criteria.analysis.layout
        self.given = np.array([factor.given for factor in self.layout.factors])
        self.regions = list(criteria.regions(0).values())
        self.rng = np.random.default_rng(criteria.analysis.method.seed)

    def at_level(self, x: Array, level: int) -> Array:
        return np.where(self.given, self.picks[level], x)

    def neighbours(self, x: Array) -> Array:
        here = self.at_level(x[None], 0)
        near = [region.neighbours(here[0]) for region in self.regions if region.contains(here)[0]]
        return self.rng.permutation(np.vstack([here, *near]))

    def best(self, x: Array) -> tuple[float, Array] | None:
        """The least average loss of those rows that every level allows, and its row."""
        x = x[self.criteria.keeps_settings_limits(x)][: max(MOST_PREDICTIONS // len(self.picks), 12)]
        if not len(x):
            return None
        crossed = np.vstack([self.at_level(x, level) for level in range(len(self.picks))])
        allowed = (
            self.layout.within_tested([self.layout.decode(row) for row in crossed]).reshape(-1, len(x)).all(axis=0)
        )
        results = np.split(self.criteria.predicted(crossed), len(self.picks))
        losses = np.mean([self.criteria.losses(*pair) for pair in zip(results, self.distances, strict=True)], axis=0)
        row = int(np.where(allowed, losses, np.inf).argmin())
        return (float(losses[row]), x[row]) if allowed.any() else None
