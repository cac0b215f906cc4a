"""Evaluated points, compared by constrained domination: the smaller violation wins, then the lower costs."""

from typing import Self

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.search.optimizers.base import Problem, SearchResult
from app.core.search.pareto import crowding, ranks


class Population(SearchResult):
    @classmethod
    def at(cls, points: Array, problem: Problem) -> Self:
        """Clip `points` to the unit cube, and evaluate them."""
        inside = points.clip(0, 1)
        return cls(inside, *problem.evaluate(inside))

    @classmethod
    def uniform(cls, count: int, problem: Problem, rng: np.random.Generator) -> Self:
        return cls.at(rng.random((count, problem.size)), problem)

    def take(self, rows: Indices | Mask | slice) -> Self:
        return type(self)(self.points[rows], self.costs[rows], self.violations[rows])

    def join(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.points, other.points]),
            np.concatenate([self.costs, other.costs]),
            np.concatenate([self.violations, other.violations]),
        )

    def dominates(self, other: Self) -> Mask:
        """Whether each point dominates the point in the same row of `other`."""
        is_better = (self.costs <= other.costs).all(axis=1) & (self.costs < other.costs).any(axis=1)
        return np.where(self.violations == other.violations, is_better, self.violations < other.violations)

    def pairwise_winners(self, other: Self) -> Self:
        """Row by row, the winner. A draw goes to the challenger, so that a search can cross a plateau."""
        stays = self.dominates(other)
        return type(self)(
            np.where(stays[:, None], self.points, other.points),
            np.where(stays[:, None], self.costs, other.costs),
            np.where(stays, self.violations, other.violations),
        )

    def best_first(self) -> Self:
        """Sorted by violation and then cost, for a single objective."""
        return self.take(np.lexsort((self.costs[:, 0], self.violations)))

    def best_row(self) -> int:
        """The row of the best point, for a single objective."""
        return int(np.where(self.violations == self.violations.min(), self.costs[:, 0], np.inf).argmin())

    def best(self) -> Self:
        return self.take(np.array([self.best_row()]))

    def survivors(self, count: int) -> Self:
        """NSGA-II selection: the best `count`, by front and then by crowding distance. Duplicates go last."""
        rows, copies = self._distinct()
        costs = self.costs[rows]
        rank = ranks(costs, self.violations[rows])
        return self.take(np.concatenate([rows[np.lexsort((-crowding(costs, rank), rank))], copies])[:count])

    def front(self) -> Self:
        return self.take(ranks(self.costs, self.violations) == 0)

    def archive(self, count: int) -> Self:
        """At most `count` distinct points of the front, by falling crowding distance."""
        front = self.take(self._distinct()[0]).front()
        while True:
            distance = crowding(front.costs, np.zeros(len(front.costs), dtype=np.intp))
            spare = len(distance) - count
            # Close neighbours all look crowded, and dropping them at one stroke would leave a hole.
            front = front.take(np.argsort(-distance, kind="stable")[: count + (spare // 2 if spare > 4 else 0)])
            if len(front.costs) <= count:
                return front

    def _distinct(self) -> tuple[Indices, Indices]:
        """The first row with each outcome, and the other rows. Rounding maps many points to one treatment."""
        outcomes = np.vstack([self.costs.T, self.violations])
        order = np.lexsort(outcomes)
        ordered = outcomes.take(order, axis=1)
        fresh = np.ones(len(order), dtype=bool)
        fresh[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
        return order[fresh], order[~fresh]
