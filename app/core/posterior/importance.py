"""Importance weights over hyperparameter sets."""

import numpy as np

from app.core.arrays import Array, Indices

LEAST_EFFECTIVE_SHARE = 0.1


def normalised(log_weights: Array) -> Array:
    """Weights that sum to 1 along the first axis."""
    weights = np.exp(log_weights - log_weights.max(axis=0))
    shares: Array = weights / weights.sum(axis=0)
    return shares


def tempered(log_weights: Array) -> Array:
    """Flatten the weights just enough that a few lucky proposals don't stand for the whole posterior."""
    candidates = log_weights[:, None] * 0.9 ** np.arange(100)
    effective = 1 / (normalised(candidates) ** 2).sum(axis=0)
    flattened: Array = candidates[:, np.argmax(effective >= LEAST_EFFECTIVE_SHARE * len(log_weights))]
    return flattened


def resample(log_weights: Array, count: int) -> tuple[Indices, Array]:
    """Systematic resampling: the distinct sets that `count` even picks land on, and the share of picks for each."""
    picks = np.searchsorted(np.cumsum(normalised(log_weights)), (np.arange(count) + 0.5) / count)
    kept, times = np.unique(picks, return_counts=True)
    return kept, times / count
