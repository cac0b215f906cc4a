"""The alternatives in a trial: which numeric factors have been used together, and which moved as one."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from app.core.arrays import Array, Indices, Mask


@dataclass(frozen=True)
class Option:
    factors: tuple[int, ...]
    """A largest set of numeric factors of which every two have been non-zero together."""
    rows: Indices
    """The treatments that fit no other option. They set its ranges."""


def in_use(x: Array, levels: tuple[int, ...]) -> tuple[Mask, Mask]:
    """Which numeric factors each treatment uses, and (factors, factors) which have been used together."""
    present = (x != 0) & (np.array(levels) == 0)
    return present, present.T @ present


def find_options(x: Array, levels: tuple[int, ...]) -> list[Option]:
    """The options that have treatments of their own, in the order of their factors.

    A treatment fits one option alone exactly when all the factors that could join it could also join each other,
    so there is no need to list every clique, of which there can be millions.
    """
    present, together = in_use(x, levels)
    rows: dict[tuple[int, ...], list[int]] = {}
    for row, used in enumerate(present):
        joinable = np.flatnonzero(together[used].all(axis=0) & together.diagonal())
        if together[np.ix_(joinable, joinable)].all():
            rows.setdefault(tuple(joinable.tolist()), []).append(row)
    return [Option(factors, np.array(own)) for factors, own in sorted(rows.items())]


def without_odd_controls(x: Array, factors: tuple[int, ...], rows: Indices) -> Indices:
    """Set aside the few rows that leave out one of two factors which were otherwise always in a fixed ratio."""
    for pair in combinations(factors, 2):
        first, second = x[rows][:, pair].T
        both, one = (first != 0) & (second != 0), (first != 0) != (second != 0)
        if 0 < 3 * one.sum() <= both.sum() and len(set(first[both])) >= 3:
            ratios = first[both] / second[both]
            rows = rows[~one] if np.ptp(ratios) <= 0.02 * np.abs(ratios).max() else rows
    return rows


def find_links(x: Array, factors: tuple[int, ...]) -> list[list[int]]:
    """Group the factors that always rose and fell as one. A factor that moved freely is a group of one."""
    groups: dict[bytes | int, list[int]] = {}
    for factor in factors:
        rank = np.unique(x[:, factor], return_inverse=True)[1]
        pattern = min(rank.tobytes(), (rank.max() - rank).tobytes())
        groups.setdefault(pattern if rank.any() else factor, []).append(factor)
    return list(groups.values())
