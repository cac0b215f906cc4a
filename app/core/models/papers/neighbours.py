"""Distances between scaled treatments, and nearest neighbours that don't depend on the order of rows."""

from typing import NamedTuple

import numpy as np

from app.core.arrays import Array, Indices

# Distances that differ by less than this are equal but for rounding.
TIE = 1e-12


def squared_distances(rows: Array, others: Array) -> Array:
    """Squared Euclidean distances, (rows, others)."""
    squares: Array = -2 * rows @ others.T
    squares += (rows**2).sum(axis=1)[:, None]
    squares += (others**2).sum(axis=1)
    return squares.clip(0, None, out=squares)


class Neighbours(NamedTuple):
    """Pairs of a row and one of its nearest others, with every pair that ties for the last place."""

    rows: Indices
    others: Indices
    ties: Indices
    """For each pair, the number of its group of equally distant pairs."""
    places: Indices
    """(rows, count): the group in each row's first, second, … place."""

    def by_place(self, values: Array) -> Array:
        """Arrange one value for each pair as (rows, count). Pairs that tie share the mean of their values."""
        means: Array = np.bincount(self.ties, values) / np.bincount(self.ties)
        return means[self.places]


def nearest(distances: Array, count: int) -> Neighbours:
    """Each row's `count` nearest neighbours, with all that tie.

    Designed trials are full of equal distances, and taking the first of them would favour the top of the sheet.
    """
    last = np.partition(distances, count - 1, axis=1)[:, count - 1 : count]
    rows, others = np.nonzero(distances <= last + TIE)
    others = others[np.lexsort((distances[rows, others], rows))]
    fresh = (np.diff(rows, prepend=-1) > 0) | (np.diff(distances[rows, others], prepend=0) > TIE)
    ties = fresh.cumsum() - 1
    starts = rows.searchsorted(np.arange(len(distances)))
    return Neighbours(rows, others, ties, ties[starts[:, None] + np.arange(count)])
