"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002), with real-coded operators on whole populations."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from app.core.arrays import Array, Indices
from app.core.optimizers.base import Found, Optimizer, Problem
from app.core.pareto import crowding, ranks

CROSSOVER_INDEX = 15
MUTATION_INDEX = 20


class Nsga2(Optimizer):
    title: ClassVar[str] = "NSGA-II"
    many_objectives: ClassVar[bool] = True

    population: int = Field(85, ge=4, le=2000)
    generations: int = Field(800, ge=1, le=10_000)
    crossover: float = Field(0.9, ge=0, le=1, description="The chance that a child mixes two parents")
    mutation: float = Field(1.0, ge=0, le=40, description="How many of a child's settings mutate, on average")

    def run(self, problem: Problem, rng: np.random.Generator) -> Found:
        points = rng.random((self.population, problem.size))
        costs, violations = problem.evaluate(points)
        for generation in range(self.generations + 1):
            kept = _best_first(costs, violations)[: self.population]
            points, costs, violations = points[kept], costs[kept], violations[kept]
            if generation < self.generations:
                children = self._breed(points, rng)
                child_costs, child_violations = problem.evaluate(children)
                points = np.concatenate([points, children])
                costs = np.concatenate([costs, child_costs])
                violations = np.concatenate([violations, child_violations])
        front = ranks(costs, violations) == 0
        return Found(points[front], costs[front], violations[front])

    def _breed(self, points: Array, rng: np.random.Generator) -> Array:
        count, size = points.shape
        # The population is sorted, so a binary tournament is the lower of two positions.
        mothers, fathers = points[rng.integers(count, size=(2, 2, count)).min(axis=0)]
        draw, mixes, side, step, mutates = rng.random((5, count, size))

        # Simulated binary crossover.
        stretch = np.where(draw < 0.5, 2 * draw, 0.5 / (1 - draw)) ** (1 / (CROSSOVER_INDEX + 1))
        mixed = (mothers + fathers + np.copysign(stretch, side - 0.5) * (mothers - fathers)) / 2
        children = np.where((mixes < 0.5) & (rng.random((count, 1)) < self.crossover), mixed, mothers)

        # Polynomial mutation.
        shift = np.copysign(1 - (2 * np.minimum(step, 1 - step)) ** (1 / (MUTATION_INDEX + 1)), step - 0.5)
        return np.clip(children + shift * (mutates * size < self.mutation), 0, 1)


def _best_first(costs: Array, violations: Array) -> Indices:
    """Order by front, then by room. Copies go last, since rounding maps many points to one treatment."""
    order = np.lexsort((*costs.T, violations))
    ordered = np.column_stack([costs, violations])[order]
    fresh = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    distinct = order[fresh]
    rank = ranks(costs[distinct], violations[distinct])
    return np.concatenate([distinct[np.lexsort((-crowding(costs[distinct], rank), rank))], order[~fresh]])
