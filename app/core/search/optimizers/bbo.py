"""Biogeography-based optimisation (Simon 2008): good habitats lend their settings to poor ones."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from app.core.search.optimizers.base import Optimizer, Problem, SearchResult
from app.core.search.optimizers.fields import Elite, Generations, MutationChance, PopulationSize
from app.core.search.optimizers.operators import roulette
from app.core.search.optimizers.population import Population

# Mutations shrink, to explore at first and to settle at the end.
FIRST_STEP, LAST_STEP = 0.3, 0.001


class Biogeography(Optimizer):
    title: ClassVar[str] = "Biogeography-based optimisation"
    many_objectives: ClassVar[bool] = False

    population: PopulationSize = 200
    generations: Generations = 1000
    mutation: MutationChance = 0.05
    elite: Elite = 0.2
    pull: float = Field(1.0, gt=0, le=1, title="Pull", description="How far a setting moves towards its donor (α)")

    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        elite = max(1, round(self.elite * self.population))
        emigration = np.linspace(1, 0, self.population)
        habitats = Population.uniform(self.population, problem, rng).best_first()
        for step in np.geomspace(FIRST_STEP, LAST_STEP, self.generations):
            points = habitats.points.copy()
            rows, settings = np.nonzero(rng.random(points.shape) < 1 - emigration[:, None])
            donors = roulette(emigration, rows.shape, rng)
            points[rows, settings] += self.pull * (points[donors, settings] - points[rows, settings])
            mutates = rng.random(points.shape) < self.mutation
            points[mutates] += rng.normal(0, step, np.count_nonzero(mutates))
            settled = Population.at(points, problem).join(habitats.take(slice(elite)))
            habitats = settled.best_first().take(slice(self.population))
        return habitats.best()
