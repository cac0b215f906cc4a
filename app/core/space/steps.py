"""The doses that one can dispense."""

import numpy as np

from app.core.arrays import Array
from app.core.space.scales import LINEAR, DoseScale

MOST_DOSES = 1000
FEW_LEVELS = 12
LADDER = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
"""The doses in each decade of a ratio scale: round numbers, each a fifth to a third above the last."""


def nice_step(span: float) -> float:
    """About a twentieth of the span, as 1, 2 or 5 × 10ⁿ."""
    wanted = np.log10(span / 20)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(wanted)
    return float(steps[np.abs(np.log10(steps) - wanted).argmin()])


def tidy(values: Array, digits: int = 10) -> Array:
    """Round to significant digits, so that 3 × 0.1 is 0.3."""
    return np.array([float(f"{value:.{digits}g}") + 0.0 for value in values])


def ladder(low: float, high: float) -> Array:
    """The rungs of the ladder from `low`, which is above zero, to `high`."""
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.floor(np.log10(high)) + 1)
    rungs = tidy(np.outer(decades, LADDER).ravel())
    return rungs[(rungs >= low) & (rungs <= high)]


def worth_keeping(tested: Array) -> Array:
    """The tested levels that stay on offer beside the round ones. Many, on no grid, would crowd those out."""
    levels = np.unique(tested)
    return levels if len(levels) <= FEW_LEVELS else levels[[0, -1]]


def doses(tested: Array, step: float | None, scale: DoseScale = LINEAR) -> Array:
    """The tested levels, and the doses between them: multiples of the user's step, or else steps along the scale.

    By ratio, a range that starts at zero goes from there straight to the scale's offset.
    """
    levels = worth_keeping(tested)
    low, high = levels[0], levels[-1]
    if low == high:
        return levels
    if scale.offset and not step:
        between = ladder(low or min(scale.offset, high), high)
    else:
        step = step or nice_step(high - low)
        step *= np.ceil((high - low) / step / MOST_DOSES)
        between = tidy(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step)
    return np.union1d(between[(between > low) & (between < high)], levels)


def step_within(low: float, high: float) -> float:
    """The largest power of ten of which some multiple lies from `low` to `high`."""
    step = 10.0 ** np.ceil(np.log10(max(abs(low), abs(high), 1e-9)))
    while step > 1e-9 and np.ceil(low / step - 1e-9) > np.floor(high / step + 1e-9):
        step /= 10
    return float(step)
