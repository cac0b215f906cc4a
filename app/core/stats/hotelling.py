"""Hotelling's T² on principal components: the papers' screen for outlying treatments."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array
from app.errors import TooLittleDataError


@dataclass(frozen=True)
class Screen:
    t2: Array
    """Hotelling's T² for each row. A row above `limit` stands apart."""
    limit: float
    scores: Array
    """(rows, components kept)."""
    explained: Array
    """Each kept component's share of the variance."""


def hotelling(table: Array, explained: float = 0.95, confidence: float = 0.95) -> Screen:
    """T² on the principal components that hold `explained` of the variance of a table without gaps.

    `table` is (treatments, variables), and its columns are standardised. The limit is the one for rows that helped
    to find the components (Tracy, Young and Mason 1992), so about 1 − `confidence` of sound rows exceed it.
    """
    from scipy.special import betaincinv

    count = len(table)
    spans = np.ptp(table, axis=0) if count else np.zeros(0)
    if count < 4 or not spans.any():
        raise TooLittleDataError("The outlier screen needs at least 4 treatments that differ.")
    unit = (table - table.min(axis=0))[:, spans > 0] / spans[spans > 0]
    components, singular_values, _ = np.linalg.svd(
        (unit - unit.mean(axis=0)) / unit.std(axis=0, ddof=1), full_matrices=False
    )
    shares = singular_values**2 / (singular_values**2).sum()
    # With count − 1 components, every row would have the same T².
    kept = min(int(shares.cumsum().searchsorted(explained - 1e-9)) + 1, count - 2)
    limit = (count - 1) ** 2 / count * betaincinv(kept / 2, (count - kept - 1) / 2, confidence)
    t2 = (count - 1) * (components[:, :kept] ** 2).sum(axis=1)
    return Screen(t2, float(limit), components[:, :kept] * singular_values[:kept], shares[:kept])
