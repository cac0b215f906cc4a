"""Growing, pruning and smoothing an M5′ model tree (Quinlan 1992; Wang and Witten 1997)."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array, SavedArray
from app.core.models.papers.planes import height
from app.core.models.papers.scaling import Column

# A node whose standard deviation is under this share of the whole response's is not split.
MIN_SD_TO_SPLIT = 0.05
MAX_DEPTH = 20
# Errors this small, in a standardised response, are only rounding.
EXACT = 1e-6


class Split(BaseModel):
    column: int
    threshold: float
    """In the user's units. A setting exactly on it goes below, in a prediction and in the written rule alike."""
    below: "Node"
    above: "Node"


class Node(BaseModel):
    count: int
    plane: SavedArray
    split: Split | None = None

    def respond(self, z: Array, columns: list[Column]) -> Array:
        if self.split is None or not len(z):
            return height(self.plane, z)
        split, y = self.split, np.empty(len(z))
        below = z[:, split.column] <= columns[split.column].scaled(split.threshold)
        y[below], y[~below] = split.below.respond(z[below], columns), split.above.respond(z[~below], columns)
        return y

    def smoothed(self, strength: float, offset: Array | float = 0, share: float = 1) -> "Node":
        """Fold the ancestors' planes into each leaf. Going up, p becomes (n·p + strength·parent) ÷ (n + strength)."""
        if self.split is None:
            return Node(count=self.count, plane=offset + share * self.plane)
        sides = {}
        for side, child in (("below", self.split.below), ("above", self.split.above)):
            kept = share * child.count / (child.count + strength)
            sides[side] = child.smoothed(strength, offset + (share - kept) * self.plane, kept)
        return Node(count=self.count, plane=self.plane, split=self.split.model_copy(update=sides))


@dataclass(frozen=True)
class Subtree:
    node: Node
    squares: float
    """The sum of squared errors."""
    size: int
    """How many coefficients and splits it has."""
    tested: frozenset[int]
    """The columns that its splits tested before pruning."""


def grow(z: Array, y: Array, columns: list[Column], smallest: int, depth: int = 0) -> Subtree:
    """A pruned tree for a standardised `y`, with at least `smallest` treatments in each leaf."""
    best_split = _best_split(z, y, smallest) if depth < MAX_DEPTH and y.std() > MIN_SD_TO_SPLIT else None
    if best_split is None:
        return _leaf(z, y, frozenset())
    column, last_below, first_above = best_split
    below = z[:, column] <= last_below
    lower, upper = (grow(z[side], y[side], columns, smallest, depth + 1) for side in (below, ~below))
    leaf = _leaf(z, y, lower.tested | upper.tested | {column})
    squares, size = lower.squares + upper.squares, lower.size + upper.size + 1
    if _expected_error(leaf.squares, len(y), leaf.size) <= _expected_error(squares, len(y), size):
        return leaf
    threshold = _round_between(columns[column], last_below, first_above)
    split = Split(column=column, threshold=threshold, below=lower.node, above=upper.node)
    return Subtree(Node(count=len(y), plane=leaf.node.plane, split=split), squares, size, leaf.tested)


def _best_split(z: Array, y: Array, smallest: int) -> tuple[int, float, float] | None:
    """The column, and the values on either side, that give the largest fall in standard deviation."""
    count = len(y)
    if count < 2 * smallest:
        return None
    order = z.argsort(axis=0)
    values, ordered = np.take_along_axis(z, order, axis=0), y[order]
    sums, squares, below = ordered.cumsum(axis=0), (ordered**2).cumsum(axis=0), np.arange(1, count)[:, None]
    # Each side's count times its standard deviation.
    spread = np.sqrt(np.abs(below * squares[:-1] - sums[:-1] ** 2))
    spread += np.sqrt(np.abs((count - below) * (squares[-1] - squares[:-1]) - (sums[-1] - sums[:-1]) ** 2))
    spread[(np.diff(values, axis=0) < 1e-9) | (np.minimum(below, count - below) < smallest)] = np.inf
    row, column = divmod(int(spread.argmin()), z.shape[1])
    return (column, values[row, column], values[row + 1, column]) if np.isfinite(spread[row, column]) else None


def _leaf(z: Array, y: Array, tested: frozenset[int]) -> Subtree:
    """Least squares on the `tested` columns, dropping terms one by one for as low an expected error as can be had."""
    kept = sorted(tested)
    means, mean = z.mean(axis=0), y.mean()
    centred = z[:, kept] - means[kept]
    # A trace of ridge, since columns overlap in a small node.
    gram, moments = centred.T @ centred + 1e-8 * np.eye(len(kept)), (y - mean) @ centred
    total = float(((y - mean) ** 2).sum())
    options: list[tuple[float, list[int], Array]] = [(total, [], np.empty(0))]
    while kept:
        inverse = np.linalg.inv(gram)
        slopes = np.linalg.solve(gram, moments)
        options.append((max(total - float(slopes @ moments), 0), kept, slopes))
        others = np.arange(len(kept)) != (slopes**2 / inverse.diagonal()).argmin()
        kept, gram, moments = np.compress(others, kept).tolist(), gram[others][:, others], moments[others]
    squares, kept, slopes = min(options, key=lambda option: _expected_error(option[0], len(y), len(option[1]) + 1))
    plane = np.zeros(1 + z.shape[1])
    plane[0], plane[1:][kept] = mean - means[kept] @ slopes, slopes
    return Subtree(Node(count=len(y), plane=plane), squares, len(kept) + 1, tested)


def _expected_error(squares: float, count: int, size: int) -> float:
    """The training error, raised for each coefficient as in Weka's M5P."""
    return max(float(np.sqrt(squares / count)), EXACT) * (count + 2 * size) / (count - size) if count > size else np.inf


def _round_between(column: Column, low: float, high: float) -> float:
    """A short number, in the user's units, close to the middle of two scaled values."""
    middle, gap = column.low + column.span * (low + high) / 2, column.span * (high - low)
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 16))
    return next((value for value in rounded if abs(value - middle) < gap / 50), middle)
