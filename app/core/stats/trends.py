"""A test for a linear trend in a treatment's means over successive subcultures."""

import numpy as np

from app.core.arrays import Array

BATCH_CV = 0.1
"""How much a mean is taken to vary between subcultures for reasons that all its vessels share, such as their medium."""


def trend_p_values(means: Array, errors: Array, counts: Array) -> Array:
    """(treatments,): one-sided p values for a falling least-squares slope. They are 1 where there can be no test.

    The arguments are (treatments, subcultures): means, their SEs and their replicates, with NaN where unknown.
    A few vessels can agree by luck, so a treatment's variance is at least the pooled one, taken as proportional to the
    mean. Without replicates, the scatter about the lines stands in for it. The degrees of freedom are Satterthwaite's.
    """
    from scipy.special import stdtr  # Slow to import, and the first page doesn't need it.

    p_values = np.ones(len(means))
    testable = (np.isfinite(means).sum(axis=1) > 1) & (np.nansum(np.abs(means), axis=1) > 0)
    means, errors, counts = means[testable], errors[testable], np.nan_to_num(counts[testable], nan=1)
    if not len(means):
        return p_values
    times = np.where(np.isfinite(means), np.arange(means.shape[1]), np.nan)
    times -= np.nanmean(times, axis=1, keepdims=True)
    contrasts = times / np.nansum(times**2, axis=1, keepdims=True)
    slopes, levels = np.nansum(contrasts * means, axis=1), np.nanmean(np.abs(means), axis=1)

    df = np.where(np.isfinite(errors), counts - 1, 0).sum(axis=1)
    squares = np.nansum(errors**2 * counts * (counts - 1), axis=1)
    if not df.any():
        residuals = means - np.nanmean(means, axis=1, keepdims=True) - slopes[:, None] * times
        df, squares = np.isfinite(means).sum(axis=1) - 2, np.nansum(counts * residuals**2, axis=1)
    if not df.any():
        return p_values
    variances = np.maximum(squares / np.maximum(df, 1), levels * (squares / levels).sum() / df.sum())
    sampling = variances * np.nansum(contrasts**2 / np.maximum(counts, 1), axis=1)
    total = sampling + (BATCH_CV * levels) ** 2 * np.nansum(contrasts**2, axis=1)
    p_values[testable] = stdtr(df.sum() * (total / np.maximum(sampling, 1e-3 * total)) ** 2, slopes / np.sqrt(total))
    return p_values
