"""Outlier tests: a value against its replicates, and a treatment's mean against its held-out prediction."""

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.stats.scores import t_value

MOST_OUTLIERS = 20
FALSE_ALARM_RATE = 0.002
"""The chance of flagging anything in a trial with normal noise. Real noise has longer tails, so it is set low."""


def far_from_replicates(values: Array, groups: Indices) -> list[int]:
    """The generalised extreme studentised deviate test (Rosner 1983), on residuals within groups.

    Spread grows with the mean in counts and sizes, so a value must be odd on the square-root scale too.
    """
    # Yes-or-no results and coarse scores have rare values, but no odd ones.
    if len(np.unique(values)) < 5:
        return []
    odd = _generalised_esd(values, groups)
    if values.min() >= 0 and odd:
        rooted = set(_generalised_esd(np.sqrt(values + np.median(values) / 4), groups))
        return [index for index in odd if index in rooted]
    return odd


def _generalised_esd(values: Array, groups: Indices) -> list[int]:
    """The indices that the test rejects, most extreme first."""
    kept = np.ones(len(values), dtype=bool)
    # Of two replicates that disagree, the one further from the rest of the trial is the suspect.
    tie_break = 1 + 1e-9 * np.abs(values - np.median(values)) / np.ptp(values)
    removed: list[int] = []
    count = 0
    for _ in range(min(MOST_OUTLIERS, 1 + len(values) // 10)):
        n = np.bincount(groups, kept)[groups]
        residuals = (values - np.bincount(groups, values * kept)[groups] / n) * kept
        degrees_of_freedom = int(kept.sum()) - len(np.unique(groups)) - 1
        removable = residuals**2 * n / np.maximum(n - 1, 1)
        worst = int((removable * tie_break).argmax())
        rest = float(residuals @ residuals) - removable[worst]
        if degrees_of_freedom < 2 or rest <= 1e-12 * removable[worst]:
            break
        removed.append(worst)
        kept[worst] = False
        if (
            removable[worst] * degrees_of_freedom / rest
            > t_value(degrees_of_freedom, 1 - FALSE_ALARM_RATE / len(values)) ** 2
        ):
            count = len(removed)
    return removed[:count]


def far_from_prediction(observed: Array, predicted: Array, noise: Array, outlying: Mask) -> list[int]:
    """Treatments whose held-out error dwarfs both the usual error and the span of all the other means.

    `outlying` marks those beyond all the others' settings, such as a lone control, of which a surprise is expected.
    """
    if len(observed) < 5:
        return []
    errors = np.abs(observed - predicted)
    worst = int(errors.argmax())
    others = np.delete(observed, worst)
    usual = max(1.4826 * float(np.median(errors)), float(np.sqrt(noise[worst])))
    beyond = max(observed[worst] - others.max(), others.min() - observed[worst])
    span = np.ptp(others)
    odd = beyond > 4 * span if outlying[worst] else beyond > 2 * span or errors[worst] > max(8 * usual, 0.75 * span)
    return [worst] if odd and span else []
