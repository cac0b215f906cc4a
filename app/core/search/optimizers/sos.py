"""Symbiotic organisms search (Cheng and Prayogo 2014), with each phase run on the whole ecosystem at once.

A move draws one random number, and not one for each setting, so that it keeps its direction along a slanting ridge.
"""

from typing import ClassVar

import numpy as np

from app.core.arrays import Array
from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Generations, PopulationSize
from app.core.search.optimizers.population import Population


class SymbioticOrganisms(Optimizer):
    title: ClassVar[str] = "Symbiotic organisms search"
    many_objectives: ClassVar[bool] = False

    population: PopulationSize = 200
    generations: Generations = 1000

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        organisms = Population.uniform(self.population, problem, rng)
        # In a shuffled ecosystem, the previous row is a random partner and never the organism itself.
        partners = np.roll(np.arange(self.population), 1)
        for _ in range(self.generations):
            for phase in (_mutualism, _commensalism, _parasitism):
                organisms = organisms.take(rng.permutation(self.population))
                points = organisms.points
                moved = phase(points, points[partners], points[organisms.best_row()], rng)
                organisms = organisms.pairwise_winners(Population.at(moved, problem))
        return organisms.best()


def _mutualism(points: Array, partners: Array, best: Array, rng: np.random.Generator) -> Array:
    """The mutualism phase. Rows 0 and 1 form a pair, as do 2 and 3, and so on. Both members move."""
    mates = partners.copy()
    mates[:-1:2] = points[1::2]
    benefit = 1 + (rng.random((len(points), 1)) < 0.5)
    return points + rng.random((len(points), 1)) * (best - benefit * (points + mates) / 2)


def _commensalism(points: Array, partners: Array, best: Array, rng: np.random.Generator) -> Array:
    return points + rng.uniform(-1, 1, (len(points), 1)) * (best - partners)


def _parasitism(points: Array, partners: Array, best: Array, rng: np.random.Generator) -> Array:
    """The parasitism phase. Each point is challenged by a copy of its partner, with at least one setting redrawn."""
    count, size = points.shape
    redrawn = rng.random(points.shape) < rng.random((count, 1))
    redrawn[np.arange(count), rng.integers(size, size=count)] = True
    return np.where(redrawn, rng.random(points.shape), partners)
