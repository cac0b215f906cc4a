"""Simulated trials as Explant takes them: from jars of shoots, or as a file of any size for timing."""

from collections.abc import Iterable

import numpy as np

from app.core.arrays import Array
from app.lab.trial import Measurement, Observation, Trial
from app.services.planning.columns import factor_named, response_named

SHOOTS = response_named("Shoots", "maximize")
FIRST_SEED = 5000
"""Explant's priors and thresholds were chosen on seeds below this."""


def observations(x: Array, jars: Array, round_name: str = "") -> tuple[Observation, ...]:
    """A row for each jar. `x` is (treatments, factors), and `jars` is (treatments, jars)."""
    return tuple(
        Observation(tuple(settings), {SHOOTS.name: Measurement(value)}, round_name)
        for settings, values in zip(x.tolist(), jars.astype(float).tolist(), strict=True)
        for value in values
    )


def shoot_trial(factors: Iterable[str], rows: tuple[Observation, ...]) -> Trial:
    """Its factors are known only by their headers, as those of an uploaded sheet are."""
    return Trial(tuple(map(factor_named, factors)), (SHOOTS,), rows)


def simulated(treatments: int, factors: int, responses: int, replicates: int = 3, seed: int = 0) -> bytes:
    """A CSV file of smooth peaks with noise. Each response depends on three of the factors."""
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 21, (treatments, factors)) / 10
    columns = []
    for _ in range(responses):
        used = rng.permutation(factors)[:3]
        peak = 10 * np.exp(-((x[:, used] - rng.uniform(0.5, 1.5, len(used))) ** 2).sum(axis=1))
        columns.append(np.repeat(2 + peak, replicates) + rng.normal(0, 0.4, treatments * replicates))
    header = [f"Additive {n + 1} (mg/L)" for n in range(factors)] + [
        f"Shoots of type {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(responses)
    ]
    rows = np.column_stack([np.repeat(x, replicates, axis=0), *columns]).round(1).tolist()
    return "\n".join([",".join(header), *(",".join(f"{value:g}" for value in row) for row in rows)]).encode()
