"""Factor importance by the papers' methods: the Gamma test, and variable sensitivity (VSE and VSR)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.core.models.base import Sample
from app.core.models.papers.neighbours import nearest, squared_distances
from app.core.models.papers.scaling import Scaling
from app.errors import TooLittleDataError, UnsuitableModelError

FEWEST_TREATMENTS = 4


@dataclass(frozen=True)
class Gamma:
    gamma: float
    """Γ: the variance that no smooth model of these factors can explain. Near 0, chance can make it negative."""
    slope: float
    """How complex the surface is."""
    se: float
    """The standard error of the points about the line. Where it is as large as Γ, Γ means little."""


@dataclass(frozen=True)
class GammaTest:
    with_all: Gamma
    without: tuple[Gamma, ...]
    """With each factor left out. The factor with the largest Γ here matters most."""


@dataclass(frozen=True)
class Sensitivity:
    vse: float
    """The held-out RMSE without this factor."""
    vsr: float
    """That, over the held-out RMSE with every factor. Above 1, the factor helps."""


def gamma_test(sample: Sample, neighbours: int = 10) -> GammaTest:
    """The Gamma test (Stefánsson, Končar and Jones 1997), on scaled factors and in the response's units squared."""
    if len(sample.y) < FEWEST_TREATMENTS:
        why = f"The Gamma test needs at least {FEWEST_TREATMENTS} treatments, and there are {len(sample.y)}."
        raise TooLittleDataError(why)
    count = min(neighbours, len(sample.y) - 1)
    without = tuple(_gamma(sample.without(factor), count) for factor in range(len(sample.levels)))
    return GammaTest(_gamma(sample, count), without)


def sensitivity(sample: Sample, held_out_rmse: Callable[[Sample], float]) -> list[Sensitivity | None]:
    """VSE and VSR for each factor, or None where the model can't be fitted without it.

    `held_out_rmse` should use the same folds at every call.
    """
    full = held_out_rmse(sample)
    # A perfect fit would divide by 0, or by rounding error.
    floor = 1e-9 * float(np.ptp(sample.y)) or np.inf
    varies = np.ptp(sample.x, axis=0) > 0

    def without(factor: int) -> Sensitivity | None:
        if not varies[factor]:
            error = full
        elif varies.sum() == 1:
            # Nothing is left to fit, so each treatment is guessed by the mean of the others.
            error = float(sample.y.std()) * len(sample.y) / (len(sample.y) - 1)
        else:
            try:
                error = held_out_rmse(sample.without(factor))
            except UnsuitableModelError:
                return None
        return Sensitivity(error, 1.0 if max(error, full) <= floor else error / max(full, floor))

    return [without(factor) for factor in range(len(sample.levels))]


def _gamma(sample: Sample, count: int) -> Gamma:
    scaling = Scaling.of(sample)
    if not scaling.columns:
        return Gamma(float(sample.y.var(ddof=1)), 0, 0)
    z = scaling.encode(sample.x)
    squares = squared_distances(z, z)
    np.fill_diagonal(squares, np.inf)
    near = nearest(squares, count)
    delta = near.by_place(squares[near.rows, near.others]).mean(axis=0)
    gamma = near.by_place((sample.y[near.rows] - sample.y[near.others]) ** 2 / 2).mean(axis=0)
    offsets = delta - delta.mean()
    # Where all the neighbours are equally far, there is no line to draw.
    slope = float(offsets @ gamma / (offsets @ offsets)) if np.ptp(delta) > 1e-9 else 0.0
    residuals = gamma - gamma.mean() - slope * offsets
    se = np.sqrt(residuals @ residuals / max(count - 2, 1))
    return Gamma(float(gamma.mean() - slope * delta.mean()), slope, float(se))
