"""Linear fits. A plane is an intercept followed by one slope for each column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.core.arrays import Array

PENALTIES = tuple(np.geomspace(1e-6, 1e3, 19))


class Ridge(NamedTuple):
    plane: Array
    penalty: float
    error: float
    """The mean squared error of leaving out one treatment at a time."""


def height(plane: Array, columns: Array) -> Array:
    """Evaluate a plane at each row."""
    heights: Array = plane[0] + columns @ plane[1:]
    return heights


def with_ones(columns: Array) -> Array:
    return np.column_stack([np.ones(len(columns)), columns])


def least_squares(columns: Array, y: Array) -> Array:
    """Ordinary least squares. With collinear columns, such as a category's flags, the minimum-norm solution."""
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression().fit(columns, y)
    return np.append(fitted.intercept_, fitted.coef_)


def ridge(columns: Array, y: Array, penalties: Sequence[float] = PENALTIES) -> Ridge:
    """Ridge regression, with the penalty chosen by leave-one-out cross-validation."""
    from sklearn.linear_model import RidgeCV

    fitted = RidgeCV(alphas=list(penalties)).fit(columns, y)
    return Ridge(np.append(fitted.intercept_, fitted.coef_), float(fitted.alpha_), -float(fitted.best_score_))


def one_standard_error_penalty(columns: Array, y: Array) -> float:
    """The largest penalty that is within one standard error of the best. With few treatments the best is often luck."""
    from sklearn.linear_model import RidgeCV

    squares = RidgeCV(alphas=list(PENALTIES), store_cv_results=True).fit(columns, y).cv_results_
    excess = squares - squares[:, [squares.mean(axis=0).argmin()]]
    return float(np.compress(excess.mean(axis=0) <= excess.std(axis=0) / np.sqrt(len(y)), PENALTIES).max())
