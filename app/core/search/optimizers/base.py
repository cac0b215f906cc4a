"""The interface of an optimiser, and the constrained problem that it solves."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.core.arrays import Array


@dataclass(frozen=True)
class Problem:
    """A search of the unit cube. The allowed region maps the cube to settings, so optimisers need not know it."""

    size: int
    evaluate: Callable[[Array], tuple[Array, Array]]
    """Points (n, size) to costs (n, objectives), lower being better, and violations (n,), 0 where allowed.

    A point with a smaller violation beats any point with a larger one, whatever their costs.
    """


@dataclass(frozen=True)
class SearchResult:
    """The Pareto front, or for a single-objective optimiser the best point."""

    points: Array
    costs: Array
    violations: Array


class Optimizer(BaseModel):
    """An optimiser's fields are its parameters, with the papers' sizes as defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    title: ClassVar[str]
    many_objectives: ClassVar[bool]
    """If not, it is given problems with one cost."""

    @abstractmethod
    def run(self, problem: Problem, rng: np.random.Generator) -> SearchResult:
        """Search, calling `problem.evaluate` on a whole population at a time."""
