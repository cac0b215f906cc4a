"""Functions of posterior draws. Draws are (rows, draws), from one call or with one seed, and higher is better."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array, Mask

CHANCE_OVER_EACH_RIVAL, CHANCE_OVER_ALL = 0.97, 0.8
"""Either of two equal rows passes the first about 2 times in 100, since the posterior draws them together."""
SOFTNESS = 0.02
"""Improvement is smoothed over this share of a candidate's usual SD, so that a near miss ranks above no hope."""


@dataclass(frozen=True)
class Gain:
    """A difference between true means, with its 90% range and the chance that it is above 0."""

    mean: float
    low: float
    high: float
    chance: float


def chance_of_best(draws: Array) -> Array:
    """(rows,): how often each row is the highest. Ties, as at the end of a scale, are shared."""
    best = draws == draws.max(axis=0)
    chances: Array = (best / best.sum(axis=0)).mean(axis=1)
    return chances


def clear_winner(draws: Array) -> int | None:
    """The row that almost surely beats each of the others and is probably the best of all, if there is one."""
    if len(draws) < 2:
        return None
    chances = chance_of_best(draws)
    leader = int(chances.argmax())
    closest = (draws[leader] > np.delete(draws, leader, axis=0)).mean(axis=1).min()
    return leader if closest >= CHANCE_OVER_EACH_RIVAL and chances[leader] >= CHANCE_OVER_ALL else None


def gain_over(draws: Array, control: Array) -> Gain:
    """The gain of one setting over another, from the (draws,) of each."""
    gains = draws - control
    low, high = np.quantile(gains, (0.05, 0.95))
    return Gain(float(gains.mean()), float(low), float(high), float((np.sign(gains).mean() + 1) / 2))


def expected_improvement(batch: Array, known: Array) -> float:
    """How far the best of a batch is expected to beat the best of what is known: noisy Monte Carlo batch EI."""
    return float(np.maximum(batch.max(axis=0) - known.max(axis=0), 0).mean())


def choose_batch(
    candidates: Array, known: Array, size: int, too_close: Callable[[int], Mask] | None = None
) -> list[int]:
    """Rows of `candidates` that greedily maximise `expected_improvement` (Wilson, Hutter and Deisenroth 2018).

    `too_close` marks the candidates that can't share a batch with a chosen one. If none is left, the batch is short.
    """
    chosen: list[int] = []
    record, available = known.max(axis=0), np.ones(len(candidates), dtype=bool)
    softness = SOFTNESS * np.median(candidates.std(axis=1)) if len(candidates) else 0.0
    while len(chosen) < size and available.any():
        margins = candidates - record
        improvements = (margins + np.sqrt(margins**2 + softness**2)).mean(axis=1)
        row = int(np.where(available, improvements, -np.inf).argmax())
        chosen.append(row)
        record = np.maximum(record, candidates[row])
        available[row] = False
        if too_close:
            available &= ~too_close(row)
    return chosen
