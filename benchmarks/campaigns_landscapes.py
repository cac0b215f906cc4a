"""Simulated media with one response and a known best. It needs only numpy and scipy, so peers can use it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from small_trials_simulator import Noise

Array = NDArray[np.float64]
Shape = Callable[[Array], Array]
"""Points (n, 6) of the unit cube to heights."""

RANGES = {
    "KNO3 (× MS)": (0.5, 2.0),
    "NH4NO3 (× MS)": (0.5, 2.0),
    "Mesos (× MS)": (0.5, 2.5),
    "Minors (× MS)": (0.5, 4.0),
    "BA (mg/L)": (0.5, 3.0),
    "IBA (mg/L)": (0.05, 0.2),
}
LOW, HIGH = np.array(list(RANGES.values())).T
SIZE = len(RANGES)
HORMONES = "hormones"
HORMONE_RANGES = {"TDZ (µM)": (0.02, 10.0), "BA (µM)": (0.1, 20.0), "NAA (µM)": (0.01, 5.0)}
REPLICATES = 4
NOISES = (0.04, 0.08)
"""The SD of a treatment's mean, as a share of the possible gain."""


def _peak(rng: np.random.Generator, narrowest: float, widest: float) -> Shape:
    """A bell anywhere but the very edge, tilted so that the factors interact."""
    centre, widths = rng.uniform(0.1, 0.9, SIZE), rng.uniform(narrowest, widest, SIZE)
    turn = np.linalg.qr(np.eye(SIZE) + 0.35 * rng.normal(size=(SIZE, SIZE)))[0]
    return lambda u: np.exp(-0.5 * (((u - centre) @ turn / widths) ** 2).sum(axis=1))


def broad_peak(rng: np.random.Generator) -> Shape:
    return _peak(rng, 0.35, 1.0)


def narrow_peak(rng: np.random.Generator) -> Shape:
    return _peak(rng, 0.18, 0.55)


def dose_response(rng: np.random.Generator) -> Shape:
    """Each factor helps until it saturates, and harms in excess. Some matter far more than others."""
    half, toxic = rng.uniform(0.05, 0.5, SIZE), rng.uniform(0.4, 1.5, SIZE)
    powers = rng.permutation([1.5, 1.2, 1.0, 0.6, 0.3, 0.1])

    def height(u: Array) -> Array:
        dose = u + 0.05
        return ((dose / (half + dose) / (1 + (dose / toxic) ** 4)) ** powers).prod(axis=1)

    return height


def ratio_ridge(rng: np.random.Generator) -> Shape:
    """The balance of two pairs matters most, as that of cytokinin to auxin and of ammonium to nitrate does."""
    order, ratios, base = rng.permutation(SIZE), rng.uniform(-0.8, 0.8, 2), _peak(rng, 0.6, 1.5)

    def height(u: Array) -> Array:
        logs = np.log(u[:, order] + 0.2)
        return base(u) * np.exp(-0.5 * (((logs[:, [0, 2]] - logs[:, [1, 3]] - ratios) / 0.7) ** 2).sum(axis=1))

    return height


def two_peaks(rng: np.random.Generator) -> Shape:
    """A broad decoy beside a higher, narrower peak."""
    decoy, true = _peak(rng, 0.35, 0.8), _peak(rng, 0.25, 0.55)
    return lambda u: np.maximum(0.7 * decoy(u), true(u))


def off_range(rng: np.random.Generator) -> Shape:
    """The ranges were badly chosen: for half of the factors the best lies at an end, or past it."""
    centre, widths = rng.uniform(0.1, 0.9, SIZE), rng.uniform(0.4, 1.0, SIZE)
    centre[rng.permutation(SIZE)[:3]] = 0.5 + rng.choice([-1, 1], 3) * rng.uniform(0.5, 0.8, 3)
    return lambda u: np.exp(-0.5 * (((u - centre) / widths) ** 2).sum(axis=1))


SHAPES = {each.__name__: each for each in (broad_peak, narrow_peak, dose_response, ratio_ridge, two_peaks, off_range)}


class Landscape:
    """Shoots per explant, from 1 on the worst medium to about 10 on the best."""

    ranges, rounds = RANGES, (18, 12)

    def __init__(self, shape: str, seed: int, noise: float) -> None:
        index = list(SHAPES).index(shape)
        self._height = SHAPES[shape](np.random.default_rng([seed, index]))
        self._rng = np.random.default_rng([seed, index, round(100 * noise)])
        self.noise = noise

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """The height of the average medium, and of the best."""
        points = np.random.default_rng(0).random((20_000, SIZE))
        heights = self._height(points)
        climbs = [
            minimize(lambda u: -self._height(u[None])[0], start, bounds=[(0, 1)] * SIZE)
            for start in points[heights.argsort()[-5:]]
        ]
        return float(heights.mean()), -min(climb.fun for climb in climbs)

    def truth(self, x: Array) -> Array:
        return 1 + 9 * self._height((np.atleast_2d(x) - LOW) / (HIGH - LOW)) / self._ends[1]

    @property
    def gain(self) -> float:
        """The possible gain: the best medium over the average one."""
        average, best = self._ends
        return 9 * (1 - average / best)

    def grow(self, x: Array) -> Array:
        """Each vessel's result: (treatments, replicates)."""
        spread = self.noise * self.gain * np.sqrt(REPLICATES)
        return np.maximum(self.truth(x)[:, None] + self._rng.normal(0, spread, (len(x), REPLICATES)), 0)

    def missed(self, pick: Array) -> float:
        return float(10 - self.truth(pick)[0]) / self.gain


class Hormones:
    """Counted shoots that follow a tilted bell in the logarithms of three doses, each over a wide range."""

    ranges, rounds = HORMONE_RANGES, (10, 8)

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._centre, self._widths = rng.uniform(0.15, 0.85, 3), rng.uniform(0.2, 0.5, 3)
        self._turn = np.linalg.qr(np.eye(3) + 0.3 * rng.normal(size=(3, 3)))[0]
        self.gain = float(8 - self._shoots(rng.random((2000, 3))).mean())

    def _shoots(self, u: Array) -> Array:
        return 1 + 7 * np.exp(-0.5 * (((u - self._centre) @ self._turn / self._widths) ** 2).sum(axis=1))

    def truth(self, x: Array) -> Array:
        low, high = np.log(list(self.ranges.values())).T
        return self._shoots((np.log(np.atleast_2d(x)) - low) / (high - low))

    def grow(self, x: Array) -> Array:
        return Noise(REPLICATES, explants=5, batch=0.05, jar=0.1, explant=0.2).grow(self.truth(x), self._rng)

    def missed(self, pick: Array) -> float:
        return float(8 - self.truth(pick)[0]) / self.gain


Medium = Landscape | Hormones
Case = tuple[str, int, float]
"""A shape or HORMONES, a seed, and for a shape its noise."""


def medium_of(case: Case) -> Medium:
    return Hormones(case[1]) if case[0] == HORMONES else Landscape(*case)
