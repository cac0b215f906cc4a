"""A genetic algorithm with roulette selection, two-point crossover, uniform mutation and elitism."""

from typing import ClassVar

import numpy as np

from app.core.arrays import Array
from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Crossover, Elite, Generations, MutationChance, PopulationSize
from app.core.search.optimizers.operators import roulette
from app.core.search.optimizers.population import Population


class GeneticAlgorithm(Optimizer):
    title: ClassVar[str] = "Genetic algorithm"
    many_objectives: ClassVar[bool] = False

    population: PopulationSize = 200
    generations: Generations = 1000
    crossover: Crossover = 0.6
    mutation: MutationChance = 0.05
    elite: Elite = 0.05

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        elite = max(1, round(self.elite * self.population))
        # The wheel goes by rank, since costs have no natural zero and violations outrank them.
        wheel = np.linspace(1, 0, self.population, endpoint=False)
        parents = Population.uniform(self.population, problem, rng).best_first()
        for _ in range(self.generations):
            mothers, fathers = parents.points[roulette(wheel, (2, self.population - elite), rng)]
            children = self._cross(mothers, fathers, rng)
            mutates = rng.random(children.shape) < self.mutation
            children[mutates] = rng.random(np.count_nonzero(mutates))
            parents = Population.at(children, problem).join(parents.take(slice(elite))).best_first()
        return parents.best()

    def _cross(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
        """Two-point line crossover.

        The settings between two cuts move along the line through both parents, and the rest by another share of it.

        Swapping alone would never make a new value, nor follow a slanting ridge.
        """
        count, size = mothers.shape
        (first, second), place = rng.integers(size, size=(2, count, 1)), np.arange(size)
        between = ((place < first) != (place < second)) | (place == first)
        inner, outer = rng.uniform(-1, 2, (2, count, 1))
        share = np.where(between, inner, outer)
        share[rng.random(count) >= self.crossover] = 0
        children: Array = mothers + share * (fathers - mothers)
        return children
