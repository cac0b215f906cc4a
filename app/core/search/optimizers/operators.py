"""Selection, crossover and mutation operators. Points are (count, size)."""

import numpy as np

from app.core.arrays import Array, Indices

CROSSOVER_INDEX = 15
MUTATION_INDEX = 20


def roulette(weights: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Indices:
    """Rows drawn with chances in proportion to `weights`."""
    edges = weights.cumsum()
    rows: Indices = edges.searchsorted(rng.random(shape) * edges[-1], side="right")
    return rows


def tournament(count: int, shape: tuple[int, ...], rng: np.random.Generator) -> Indices:
    """Winners of binary tournaments among `count` rows that are sorted best first."""
    first, second = (rng.random((2, *shape)) * count).astype(np.intp)
    winners: Indices = np.minimum(first, second)
    return winners


def cross(mothers: Array, fathers: Array, chance: float, rng: np.random.Generator) -> Array:
    """Simulated binary crossover (Deb and Agrawal 1995): one child for each pair of parents."""
    draw, mixes, side = rng.random((3, *mothers.shape))
    stretch = np.where(draw < 0.5, 2 * draw, 0.5 / (1 - draw)) ** (1 / (CROSSOVER_INDEX + 1))
    mixed = (mothers + fathers + np.copysign(stretch, side - 0.5) * (mothers - fathers)) / 2
    return np.where((mixes < 0.5) & (rng.random((len(mothers), 1)) < chance), mixed, mothers)


def mutate(points: Array, settings: float, rng: np.random.Generator) -> Array:
    """Polynomial mutation (Deb and Goyal 1996) of, on average, `settings` of each point's settings."""
    chosen = np.flatnonzero(rng.random(points.size) * points.shape[1] < settings)
    step = rng.uniform(-1, 1, len(chosen))
    moved = points.flatten()
    moved[chosen] += np.copysign(1 - np.abs(step) ** (1 / (MUTATION_INDEX + 1)), step)
    return moved.reshape(points.shape)
