"""Pareto fronts. Costs are (points, objectives), and lower is better."""

import moocore
import numpy as np

from app.core.arrays import Array, Indices


def ranks(costs: Array, violations: Array) -> Indices:
    """Each point's front, from 0. Points that break a rule follow all the others, in order of violation."""
    allowed = violations <= 0
    rank = np.zeros(len(costs), dtype=np.intp)
    if allowed.any():
        inside = costs[allowed]
        rank[allowed] = moocore.pareto_rank(inside) if costs.shape[1] > 1 else _dense_rank(inside[:, 0])
    if not allowed.all():
        rank[~allowed] = rank.max() + allowed.any() + _dense_rank(violations[~allowed])
    return rank


def crowding(costs: Array, rank: Indices) -> Array:
    """How much room each point has within its front; infinite at the front's ends."""
    room = np.zeros(len(costs))
    for cost in costs.T:
        order = np.lexsort((cost, rank))
        value, front = cost[order], rank[order]
        gap = np.full(len(costs), np.inf)
        inner = front[2:] == front[:-2]
        gap[1:-1][inner] = (value[2:] - value[:-2])[inner] / (np.ptp(value) or 1.0)
        room[order] += gap
    return room


def _dense_rank(values: Array) -> Indices:
    return np.unique(values, return_inverse=True)[1]
