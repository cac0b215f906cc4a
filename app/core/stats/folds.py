"""Cross-validation folds: leave-one-out, repeated k-fold, or a single split."""

import numpy as np

from app.core.arrays import Indices


def folds(count: int, seed: int, parts: int | None = None, repeats: int | None = None) -> list[Indices]:
    """The rows that each fold holds out: one at a time up to 20, 5-fold twice up to 200, and once beyond."""
    parts = min(parts or (count if count <= 20 else 5), count)
    repeats = 1 if parts == count else repeats or (2 if count <= 200 else 1)
    rng = np.random.default_rng(seed)
    return [np.sort(part) for _ in range(repeats) for part in np.array_split(rng.permutation(count), parts)]


def split(count: int, seed: int, share: float) -> list[Indices]:
    """A single fold that holds out a share of the rows."""
    return [np.sort(np.random.default_rng(seed).permutation(count)[: max(round(share * count), 1)])]
