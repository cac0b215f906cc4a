"""Particle swarm optimisation, in which every particle follows the best point yet found."""

from typing import ClassVar

import numpy as np

from app.core.search.optimizers.base import Problem, SearchResult
from app.core.search.optimizers.fields import Generations, Inertia, OwnPull, PopulationSize, SocialPull
from app.core.search.optimizers.population import Population
from app.core.search.optimizers.swarm import Swarm


class ParticleSwarm(Swarm):
    title: ClassVar[str] = "Particle swarm"
    many_objectives: ClassVar[bool] = False

    population: PopulationSize = 200
    generations: Generations = 1000
    # Clerc and Kennedy's (2002) values, with which a swarm converges.
    inertia: Inertia = 0.73
    own_pull: OwnPull = 1.5
    social_pull: SocialPull = 1.5

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        own = Population.uniform(self.population, problem, rng)
        points, velocities = own.points, np.zeros_like(own.points)
        for _ in range(self.generations):
            points, velocities = self.move(points, velocities, own.points, own.points[own.best_row()], rng)
            own = own.pairwise_winners(Population.at(points, problem))
        return own.best()
