"""Sufficient statistics of the observations, for each cell and each batch of medium."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from app.core.arrays import Array, Indices
from app.core.posterior.data import Observations

MOST_BLOCK_LEVELS = 200
"""A kind of block with more levels than this all but names the vessels, and is left in their noise."""

Level = tuple[int, str, str]
"""A random effect: its kind (0 for rounds, then each kind of block from 1), its round, and its block's label."""


@dataclass(frozen=True)
class Batches:
    """Batches are sorted by settings and then by round, and cells by batch."""

    x: Array
    """(batches, factors)."""
    cell_batch: Indices
    cell_levels: Indices
    """(cells, kinds): positions in `levels`, or −1 where there is no such effect."""
    cell_weights: Array
    """How many vessels of the usual size a cell is worth."""
    cell_means: Array
    squares: Array
    """(batches,): the weighted sum of squares inside the batch's cells."""
    degrees_of_freedom: Array
    """(batches,): inside its cells and between them."""
    levels: list[Level]
    explants: float
    """The usual total of a vessel's share, or 0 if unknown."""

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def weights(self) -> Array:
        return self.sum_cells(self.cell_weights)

    @cached_property
    def means(self) -> Array:
        return self.sum_cells(self.cell_weights * self.cell_means) / self.weights

    @cached_property
    def treatment(self) -> Indices:
        """Each batch's treatment, numbered from 0."""
        return np.concatenate([[0], np.cumsum((self.x[1:] != self.x[:-1]).any(axis=1))]).astype(np.intp)

    @cached_property
    def level_kinds(self) -> Indices:
        return np.array([kind for kind, _, _ in self.levels], dtype=np.intp)

    @cached_property
    def centring(self) -> Array:
        """(levels, levels): makes the rounds' effects sum to zero, and those of a kind of block within each round.

        A true mean is then that of the trial's average round and block.
        """
        families = [(kind, round_ if kind else "") for kind, round_, _ in self.levels]
        same = np.array([[a == b for a in families] for b in families], dtype=float).reshape(2 * [len(families)])
        centring: Array = np.eye(len(same)) - same / same.sum(axis=1)
        return centring

    @cached_property
    def design(self) -> Array:
        """(batches, levels): how much of each random effect is in a batch's mean."""
        design: Array = self.sum_cells(self._cell_design.T * self.cell_weights).T / self.weights[:, None]
        return design

    @cached_property
    def contrasts(self) -> Array:
        """(cells, levels): how a cell's random effects differ from its batch's."""
        return self._cell_design - self.design[self.cell_batch]

    @cached_property
    def deviations(self) -> Array:
        """(cells,): how a cell's mean differs from its batch's."""
        return self.cell_means - self.means[self.cell_batch]

    @property
    def _cell_design(self) -> Array:
        indicators = (self.cell_levels[:, :, None] == np.arange(len(self.levels))).sum(axis=1)
        design: Array = indicators @ self.centring
        return design

    def sum_cells(self, values: Array) -> Array:
        """(..., cells) to (..., batches)."""
        return np.add.reduceat(values, np.searchsorted(self.cell_batch, np.arange(len(self))), axis=-1)

    def take(self, rows: Indices) -> Self:
        """Some of the batches. `rows` must be sorted."""
        cells = np.isin(self.cell_batch, rows)
        return replace(
            self,
            x=self.x[rows],
            cell_batch=np.searchsorted(rows, self.cell_batch[cells]),
            cell_levels=self.cell_levels[cells],
            cell_weights=self.cell_weights[cells],
            cell_means=self.cell_means[cells],
            squares=self.squares[rows],
            degrees_of_freedom=self.degrees_of_freedom[rows],
        )


def summarise(data: Observations) -> Batches:
    """Reduce observations to their sufficient statistics, which don't depend on the order of the rows."""
    count = len(data.values)
    if not count or not (np.isfinite(data.values).all() and np.isfinite(data.x).all()):
        raise ValueError("A posterior needs at least one observation, with finite settings and values.")
    n = np.ones(count) if data.n is None else np.asarray(data.n, dtype=float)
    se = np.full(count, np.nan) if data.se is None else data.se
    totals = data.totals if data.totals is not None and (data.totals > 0).all() else np.zeros(count)
    levels, codes = _random_effects(data)

    table = np.column_stack([data.x + 0.0, codes, data.values, n, np.where(np.isfinite(se), se, -1), totals])
    table = table[np.lexsort(table.T[::-1])]
    keys, (values, n, se, totals) = table[:, :-4], table[:, -4:].T
    factors = data.x.shape[1]
    explants = float(totals.sum() / n.sum())
    weights = totals / explants if explants else n

    changes = np.vstack([np.ones(keys.shape[1], dtype=bool), keys[1:] != keys[:-1]])
    new_batch, new_cell = changes[:, : factors + 1].any(axis=1), changes.any(axis=1)
    batch, cell = np.cumsum(new_batch) - 1, np.cumsum(new_cell) - 1
    cell_weights = np.bincount(cell, weights).astype(float)
    cell_means = np.bincount(cell, weights * values) / cell_weights
    inside = np.where(se >= 0, n - 1, 0)
    return Batches(
        x=keys[new_batch, :factors],
        cell_batch=batch[new_cell],
        cell_levels=keys[new_cell, factors:].astype(np.intp),
        cell_weights=cell_weights,
        cell_means=cell_means,
        squares=np.bincount(batch, weights * ((values - cell_means[cell]) ** 2 + inside * se**2)).astype(float),
        degrees_of_freedom=np.bincount(batch, inside + 1).astype(float) - 1,
        levels=levels,
        explants=explants,
    )


def _random_effects(data: Observations) -> tuple[list[Level], Indices]:
    """Every round and block, and each row's positions among them: (rows, kinds)."""
    rounds = [""] * len(data.values) if data.rounds is None else [str(label) for label in data.rounds]
    kinds: list[list[Level | None]] = [[(0, round_, "") for round_ in rounds]]
    for kind, labels in enumerate(data.blocks, start=1):
        pairs = zip(rounds, map(str, labels), strict=True)
        kinds.append([(kind, round_, label) if label else None for round_, label in pairs])
    levels: list[Level] = []
    for kind, rows in enumerate(kinds):
        distinct = sorted({level for level in rows if level})
        if kind == 0 or len(distinct) <= MOST_BLOCK_LEVELS:
            levels += distinct
    positions: dict[Level | None, int] = {level: position for position, level in enumerate(levels)}
    return levels, np.array([[positions.get(level, -1) for level in rows] for rows in kinds], dtype=np.intp).T
