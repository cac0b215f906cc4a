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
    heights: Array = plane[0] + columns @ plane[1:]
    return heights


def with_ones(columns: Array) -> Array:
    return np.column_stack([np.ones(len(columns)), columns])


def least_squares(columns: Array, y: Array) -> Array:
    """Where columns overlap, as a category's flags do, the smallest slopes that fit."""
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression().fit(columns, y)
    return np.append(fitted.intercept_, fitted.coef_)


def ridge(columns: Array, y: Array, penalties: Sequence[float] = PENALTIES) -> Ridge:
    """Least squares with whichever penalty on the squared slopes best predicts left-out treatments."""
    from sklearn.linear_model import RidgeCV

    fitted = RidgeCV(alphas=list(penalties)).fit(columns, y)
    return Ridge(np.append(fitted.intercept_, fitted.coef_), float(fitted.alpha_), -float(fitted.best_score_))


def cautious_penalty(columns: Array, y: Array) -> float:
    """The largest penalty that is within one standard error of the best. With few treatments the best is often luck."""
    from sklearn.linear_model import RidgeCV

    squares = RidgeCV(alphas=list(PENALTIES), store_cv_results=True).fit(columns, y).cv_results_
    excess = squares - squares[:, [squares.mean(axis=0).argmin()]]
    return float(np.compress(excess.mean(axis=0) <= excess.std(axis=0) / np.sqrt(len(y)), PENALTIES).max())
