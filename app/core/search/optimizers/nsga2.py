"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002), with real-coded operators on whole populations."""

from typing import ClassVar

import numpy as np

from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Crossover, Generations, MutationCount, PopulationSize
from app.core.search.optimizers.operators import cross, mutate, tournament
from app.core.search.optimizers.population import Population


class Nsga2(Optimizer):
    title: ClassVar[str] = "NSGA-II"
    many_objectives: ClassVar[bool] = True

    population: PopulationSize = 85
    generations: Generations = 800
    crossover: Crossover = 0.9
    mutation: MutationCount = 1.0

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        count = self.population
        parents = Population.uniform(count, problem, rng).survivors(count)
        for _ in range(self.generations):
            mothers, fathers = parents.points[tournament(count, (2, count), rng)]
            children = mutate(cross(mothers, fathers, self.crossover, rng), self.mutation, rng)
            # Children come first, so that one replaces a parent with equal costs and the search can cross a plateau.
            parents = Population.at(children, problem).join(parents).survivors(count)
        return parents.front()
