"""Pareto fronts. Costs are (points, objectives), and lower is better."""

from functools import partial

import moocore
import numpy as np

from app.core.arrays import Array, Indices

# The exact hypervolume takes time that grows exponentially with the objectives.
MOST_EXACT_OBJECTIVES = 5
MOST_EXACT_POINTS = 8
DIRECTIONS = 20_000


def ranks(costs: Array, violations: Array) -> Indices:
    """Non-dominated sorting: each point's front, from 0. Infeasible points follow, in order of violation."""
    feasible = violations <= 0
    rank = np.zeros(len(costs), dtype=np.intp)
    if feasible.any():
        inside = costs[feasible]
        rank[feasible] = moocore.pareto_rank(inside) if costs.shape[1] > 1 else _dense_rank(inside[:, 0])
    if not feasible.all():
        rank[~feasible] = rank.max() + feasible.any() + _dense_rank(violations[~feasible])
    return rank


def crowding(costs: Array, rank: Indices) -> Array:
    """Each point's crowding distance within its front; infinite at the front's ends."""
    distance = np.zeros(len(costs))
    for cost in costs.T:
        order = np.lexsort((cost, rank))
        value, front = cost[order], rank[order]
        gap = np.full(len(costs), np.inf)
        inner = front[2:] == front[:-2]
        gap[1:-1][inner] = (value[2:] - value[:-2])[inner] / (np.ptp(value) or 1.0)
        distance[order] += gap
    return distance


def hypervolume(costs: Array, reference: Array) -> float:
    """The volume between the points and `reference`; higher is better. Points that don't beat `reference` add nothing.

    Beyond five objectives it is an estimate, the same at every call.
    """
    inside = costs[(costs < reference).all(axis=1)]
    if not len(inside):
        return 0.0
    # The estimate is at its best in a cube.
    span = reference - inside.min(axis=0)
    measure = moocore.hypervolume
    if len(span) > MOST_EXACT_OBJECTIVES and len(inside) > MOST_EXACT_POINTS:
        measure = partial(moocore.hv_approx, nsamples=DIRECTIONS)
    return float(measure((inside - reference) / span, ref=np.zeros(len(span))) * span.prod())


def _dense_rank(values: Array) -> Indices:
    return np.unique(values, return_inverse=True)[1]
