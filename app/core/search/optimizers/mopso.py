"""Multi-objective particle swarm (Coello, Pulido and Lechuga 2004), with crowding as the measure of sparseness."""

from typing import ClassVar

import numpy as np

from app.core.search.optimizers.base import Problem, SearchResult
from app.core.search.optimizers.fields import Generations, Inertia, MutationCount, OwnPull, PopulationSize, SocialPull
from app.core.search.optimizers.operators import mutate, tournament
from app.core.search.optimizers.population import Population
from app.core.search.optimizers.swarm import Swarm


class MultiObjectiveSwarm(Swarm):
    title: ClassVar[str] = "Multi-objective particle swarm"
    many_objectives: ClassVar[bool] = True

    population: PopulationSize = 100
    generations: Generations = 500
    # Gentler than a single swarm's, since leaders that change at every step already keep the particles moving.
    inertia: Inertia = 0.4
    own_pull: OwnPull = 1.0
    social_pull: SocialPull = 1.0
    mutation: MutationCount = 0.2

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        own = Population.uniform(self.population, problem, rng)
        archive = own.archive(self.population)
        points, velocities = own.points, np.zeros_like(own.points)
        for _ in range(self.generations):
            leaders = archive.points[tournament(len(archive.points), (self.population,), rng)]
            points, velocities = self.move(points, velocities, own.points, leaders, rng)
            swarm = Population.at(mutate(points, self.mutation, rng), problem)
            points, own = swarm.points, own.pairwise_winners(swarm)
            archive = swarm.join(archive).archive(self.population)
        return archive
