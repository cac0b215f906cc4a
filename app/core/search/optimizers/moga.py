"""The multi-objective genetic algorithm of Fonseca and Fleming (1993), with an archive."""

from typing import ClassVar

import numpy as np

from app.core.arrays import Array
from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Crossover, Generations, MutationCount, PopulationSize
from app.core.search.optimizers.operators import cross, mutate, roulette
from app.core.search.optimizers.population import Population


class MultiObjectiveGenetic(Optimizer):
    title: ClassVar[str] = "Multi-objective genetic algorithm"
    many_objectives: ClassVar[bool] = True

    population: PopulationSize = 100
    generations: Generations = 500
    crossover: Crossover = 0.9
    mutation: MutationCount = 1.0

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        pool = Population.uniform(self.population, problem, rng)
        archive = pool.archive(self.population)
        for _ in range(self.generations):
            mothers, fathers = pool.points[roulette(shared_fitness(pool), (2, self.population), rng)]
            children = Population.at(mutate(cross(mothers, fathers, self.crossover, rng), self.mutation, rng), problem)
            pool = children.join(archive)
            archive = pool.archive(self.population)
        return archive


def shared_fitness(pool: Population) -> Array:
    """Rank-based fitness with niche sharing.

    Higher for a point that few others dominate and, among points of one rank, for one with few neighbours.
    """
    count, objectives = pool.costs.shape
    no_worse = pool.violations[:, None] == pool.violations
    for cost in np.ascontiguousarray(pool.costs.T):
        no_worse &= cost[:, None] <= cost
    rank = ((no_worse & ~no_worse.T) | (pool.violations[:, None] < pool.violations)).sum(axis=0)

    # Niches are sized so that the pool could just cover a front.
    radius = count ** (-1 / max(objectives - 1, 1)) * 2
    span = np.ptp(pool.costs, axis=0)
    places = ((pool.costs - pool.costs.min(axis=0)) / np.where(span > 0, span, 1)).T
    apart = np.zeros((count, count), dtype=np.float32)
    for place in np.ascontiguousarray(places, dtype=np.float32):
        np.maximum(apart, np.abs(place[:, None] - place), out=apart)
    room = 1 / (np.maximum(1 - apart / radius, 0) * (rank[:, None] == rank)).sum(axis=1)

    # Sharing moves fitness within a rank, and leaves the rank's total as it was.
    fitness: Array = room * np.bincount(rank)[rank] / np.bincount(rank, room)[rank] / (1 + rank)
    return fitness
