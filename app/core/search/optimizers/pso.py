"""Particle swarm optimisation, in which every particle follows the best point yet found."""

from typing import ClassVar

import numpy as np

from app.core.search.optimizers.base import Found, Problem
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

    def run(self, problem: Problem, rng: np.random.Generator) -> Found:
        own = Population.scattered(self.population, problem, rng)
        points, speeds = own.points, np.zeros_like(own.points)
        for _ in range(self.generations):
            points, speeds = self.fly(points, speeds, own.points, own.points[own.leader()], rng)
            own = own.challenged_by(Population.at(points, problem))
        return own.best()
