"""The interior search algorithm (Gandomi 2014): points are mirrored about the best, or placed anew."""

from typing import ClassVar

import numpy as np

from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Generations, PopulationSize
from app.core.search.optimizers.population import Population

WALK = 0.01


class InteriorSearch(Optimizer):
    title: ClassVar[str] = "Interior search"
    many_objectives: ClassVar[bool] = False

    population: PopulationSize = 200
    generations: Generations = 1000

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        room = Population.uniform(self.population, problem, rng)
        for mirror_chance in np.linspace(0.1, 0.9, self.generations):
            points, best_row = room.points, room.best_row()
            share = rng.random(points.shape)
            mirrors = share * points + (1 - share) * points[best_row]
            low, high = points.min(axis=0), points.max(axis=0)
            mirrored = rng.random((self.population, 1)) < mirror_chance
            moved = np.where(mirrored, 2 * mirrors - points, low + share * (high - low))
            moved[best_row] = points[best_row] + rng.normal(0, WALK, problem.size)
            room = room.pairwise_winners(Population.at(moved, problem))
        return room.best()
