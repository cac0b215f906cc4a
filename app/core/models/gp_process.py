"""One Matérn-5/2 Gaussian process on a standardised response (Rasmussen and Williams 2006, chapters 2 and 5).

Its hyperparameters are one vector of logarithms: a length scale for each input, the signal variance and the noise
variance.
"""

from collections.abc import Iterator

import numpy as np

from app.core.arrays import Array

JITTER = 1e-6
CACHED_NUMBERS = 2**15
"""Work goes in blocks that stay in the processor's cache."""


def correlations(points: Array, others: Array) -> Array:
    """(points, others), for points in units of the length scales."""
    return np.concatenate(list(_blocks(points, others, np.float64)))


def weighted_correlations(points: Array, others: Array, weights: Array, precision: type[np.floating]) -> Array:
    """`correlations(points, others) @ weights`, without ever holding them all."""
    rounded = weights.astype(precision)
    return np.concatenate([block @ rounded for block in _blocks(points, others, precision)], dtype=np.float64)


def _blocks(points: Array, others: Array, precision: type[np.floating]) -> Iterator[Array]:
    # With two more columns, one product gives 5 ÷ 3 of the squared distances.
    left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))]).astype(precision)
    right = (5 / 3 * np.vstack([-2 * others.T, np.ones(len(others)), (others**2).sum(axis=1)])).astype(precision)
    rows = max(CACHED_NUMBERS // len(others), 32)
    for start in range(0, len(points) or 1, rows):
        values = left[start : start + rows] @ right
        root = np.sqrt(np.abs(values, out=values))
        root *= -(3**0.5)
        values -= root
        values += 1
        values *= np.exp(root, out=root)
        yield values


def solve(matrix: Array, y: Array) -> Array:
    """For a covariance matrix, which is used up."""
    from scipy.linalg import cho_factor, cho_solve

    solution: Array = cho_solve(cho_factor(matrix.T, overwrite_a=True, check_finite=False), y, check_finite=False)
    return solution


def tune(gaps: Array, y: Array, noise: Array, factors: int) -> Array:
    """The most probable hyperparameters under log-normal priors.

    `gaps` is (inputs, n, n), each input's squared differences; `noise` is each mean's known variance.
    """
    # Only training needs scipy's optimiser, and it is slow to import.
    from scipy.linalg.lapack import dpotrf, dpotri, dpotrs
    from scipy.optimize import minimize

    inputs, count = len(gaps), len(y)
    # The matrices are symmetric, so each pair of treatments is worked out once.
    rows, columns = np.tril_indices(count, -1)
    pairs = 5 * gaps[:, rows, columns]
    below = columns * count + rows
    centre = np.log([0.5 * np.sqrt(factors)] * inputs + [1.0, 0.1])
    width = np.array([1.0] * inputs + [1.0, 1.5])

    def cost(standard: Array) -> tuple[float, Array]:
        values = np.exp(centre + width * standard)
        weights, signal, nugget = values[:-2] ** -2, values[-2], values[-1]
        squares = weights @ pairs
        root = np.sqrt(squares)
        decay = signal * np.exp(-root)
        slope = (1 + root) * decay
        covariance = slope + squares * decay / 3

        flat = np.zeros(count * count)
        flat[below] = covariance
        flat[:: count + 1] = signal + nugget + JITTER + noise
        factor, _ = dpotrf(flat.reshape(count, count).T, lower=1, clean=0, overwrite_a=1)
        alpha, _ = dpotrs(factor, y, lower=1)
        value = y @ alpha / 2 + np.log(factor.diagonal()).sum() + standard @ standard / 2

        inverse, _ = dpotri(factor, lower=1, overwrite_c=1)
        pull = inverse.T.ravel()[below] - alpha[rows] * alpha[columns]
        diagonal = (inverse.trace() - alpha @ alpha) / 2
        gradient = np.empty(inputs + 2)
        gradient[:-2] = weights * (pairs @ (pull * slope)) / 3
        gradient[-2:] = pull @ covariance + signal * diagonal, nugget * diagonal
        return value, gradient * width + standard

    best = minimize(
        cost,
        np.zeros(inputs + 2),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-5, 5)] * (inputs + 2),
        options={"ftol": 1e-4, "maxiter": 60},
    )
    tuned: Array = centre + width * best.x
    return tuned
