"""Simulated small tissue-culture trials with a known truth. It needs only numpy, and knows nothing of any model.

Shoots are counted on each explant, with noise from the batch of medium, the jar and the explant.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Surface = Callable[[Array], Array]
"""Settings (rows, factors) to true shoots per explant."""

L9 = [(0, 0, 0), (0, 1, 1), (0, 2, 2), (1, 0, 1), (1, 1, 2), (1, 2, 0), (2, 0, 2), (2, 1, 0), (2, 2, 1)]


@dataclass(frozen=True)
class Noise:
    """The SDs are of logarithms."""

    jars: int
    explants: int
    batch: float
    jar: float
    explant: float

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Noise":
        """Three to five jars of three to five explants."""
        jars, explants = rng.integers(3, 6, 2).tolist()
        return cls(jars, explants, *rng.uniform([0.05, 0.15, 0.2], [0.2, 0.4, 0.6]))

    def grow(self, means: Array, rng: np.random.Generator) -> Array:
        """Shoots per explant in each jar: (treatments, jars)."""
        shape, rates = (len(means), self.jars, self.explants), means[:, None, None]
        for depth, sd in enumerate((self.batch, self.jar, self.explant), start=1):
            rates = rates * rng.lognormal(-(sd**2) / 2, sd, shape[:depth] + (1,) * (3 - depth))
        return rng.poisson(rates).mean(axis=2)

    def standard_error(self, mean: float) -> float:
        """Of a treatment's observed mean about its true one."""
        explant = (mean + mean**2 * np.expm1(self.explant**2)) / self.explants
        return float(
            np.sqrt(mean**2 * np.expm1(self.batch**2) + (mean**2 * np.expm1(self.jar**2) + explant) / self.jars)
        )


@dataclass(frozen=True)
class Case:
    names: list[str]
    x: Array
    """(treatments, factors)."""
    allowed: Array
    """A fine grid of the settings that may be recommended, with the tested ones first."""
    truth: Surface
    noise: Noise

    def missed(self, pick: Array) -> float:
        """The share of the possible gain, which is the best allowed medium's lead over the average tested one."""
        best = self.truth(self.allowed).max()
        return float((best - self.truth(pick[None])[0]) / (best - self.truth(self.x).mean()))


def dose_curve(doses: list[float], rng: np.random.Generator) -> Callable[[Array], Array]:
    """From 0 to 1: a bell in log dose, or a rise to a plateau that turns toxic. Its top may lie past the range."""
    positive = np.log([dose for dose in doses if dose])
    centre = rng.uniform(positive.min() - 0.2, positive.max() + 0.4)
    if rng.random() < 0.5:
        width = rng.uniform(0.6, 1.4)
        return lambda dose: np.exp(-0.5 * ((np.log(dose + 1e-9) - centre) / width) ** 2)
    half, toxic, steepness = np.exp(centre - rng.uniform(0.5, 1.5)), np.exp(centre + rng.uniform(0.4, 1.2)), 3

    def curve(dose: Array) -> Array:
        return dose**1.5 / (half**1.5 + dose**1.5) / (1 + (dose / toxic) ** steepness)

    top = curve(np.exp(centre + np.linspace(-2, 2, 81))).max()
    return lambda dose: curve(dose) / top


def _between(doses: list[float], points: int) -> Array:
    positive = [dose for dose in doses if dose]
    return np.unique([*doses, *np.geomspace(min(positive), max(positive), points).round(4)])


def _crossed(levels: dict[str, list[float]], x: Array, rng: np.random.Generator) -> Case:
    """The first hormone matters most. The second moves its best dose, as auxin does cytokinin's."""
    curves = [dose_curve(doses, rng) for doses in levels.values()]
    depths = rng.uniform(0.1, 0.7, len(levels) - 1)
    base, top, antagonism = rng.uniform(0.2, 1.5), rng.uniform(2, 8), rng.uniform(0, 1)

    def truth(at: Array) -> Array:
        second = at[:, 1] / x[:, 1].max() - 0.5 if len(levels) > 1 else 0
        height = curves[0](at[:, 0] * np.exp(-antagonism * second))
        for column, depth in enumerate(depths, start=1):
            height = height * (1 - depth + depth * curves[column](at[:, column]))
        return base + top * height

    grid = list(product(*(_between(doses, (40, 13, 6)[len(levels) - 1]) for doses in levels.values())))
    return Case(list(levels), x, np.vstack([x, grid]), truth, Noise.drawn(rng))


def factorial(rng: np.random.Generator) -> Case:
    levels = {"BA (mg/L)": [0, 0.5, 1, 2, 4], "NAA (mg/L)": [0, 0.1, 0.5]}
    return _crossed(levels, np.array(list(product(*levels.values())), dtype=float), rng)


def orthogonal_array(rng: np.random.Generator) -> Case:
    levels = {"BA (mg/L)": [0.5, 1, 2], "Kinetin (mg/L)": [0.25, 0.5, 1], "IBA (mg/L)": [0.05, 0.1, 0.5]}
    return _crossed(levels, np.array(list(levels.values()))[np.arange(3), np.array(L9)], rng)


def six_doses(rng: np.random.Generator) -> Case:
    doses = [0, 0.25, 0.5, 1, 2, 4]
    return _crossed({"BA (mg/L)": doses}, np.array(doses)[:, None], rng)


def four_cytokinins(rng: np.random.Generator) -> Case:
    """Each alone at three doses, beside a control with none."""
    doses, names = [0.5, 1, 2], ["BA (mg/L)", "Kinetin (mg/L)", "TDZ (mg/L)", "Zeatin (mg/L)"]
    curves, base = [dose_curve(doses, rng) for _ in names], rng.uniform(0.2, 1.5)
    tops = rng.uniform(2, 8) * rng.uniform(0.3, 1, len(names))

    def truth(at: Array) -> Array:
        return base + sum(top * curve(column) for top, curve, column in zip(tops, curves, at.T, strict=True))

    x = np.vstack([np.zeros(4), np.kron(np.eye(4), np.array(doses)[:, None])])
    return Case(names, x, np.vstack([x, np.kron(np.eye(4), _between(doses, 13)[:, None])]), truth, Noise.drawn(rng))


DESIGNS = {each.__name__: each for each in (factorial, orthogonal_array, six_doses, four_cytokinins)}


def with_two_equal_best(means: Array) -> Array:
    """The runner-up is raised to the best."""
    return np.where(np.arange(len(means)) == means.argsort()[-2], means.max(), means)


def with_a_leader(means: Array, noise: Noise, lead: float) -> Array:
    """The best is moved to `lead` standard errors of the difference above the runner-up."""
    second = top = np.sort(means)[-2]
    for _ in range(50):
        top = second + lead * np.hypot(noise.standard_error(top), noise.standard_error(second))
    return np.where(np.arange(len(means)) == means.argmax(), top, means)
