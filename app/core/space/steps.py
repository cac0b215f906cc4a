"""The doses that one can dispense."""

import numpy as np

from app.core.arrays import Array

MOST_DOSES = 1000
FEW_LEVELS = 12


def nice_step(span: float) -> float:
    """About a twentieth of the span, as 1, 2 or 5 × 10ⁿ."""
    wanted = np.log10(span / 20)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(wanted)
    return float(steps[np.abs(np.log10(steps) - wanted).argmin()])


def tidy(values: Array, digits: int = 10) -> Array:
    """Round to significant digits, so that 3 × 0.1 is 0.3."""
    return np.array([float(f"{value:.{digits}g}") + 0.0 for value in values])


def doses(tested: Array, step: float | None) -> Array:
    """Every multiple of the step within the tested range, and the tested levels."""
    levels = np.unique(tested)
    low, high = levels[0], levels[-1]
    if low == high:
        return levels
    step = step or nice_step(high - low)
    step *= np.ceil((high - low) / step / MOST_DOSES)
    multiples = tidy(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step)
    # Where settings follow no grid, the tested levels would crowd out the round ones.
    kept = levels if len(levels) <= FEW_LEVELS else levels[[0, -1]]
    return np.union1d(multiples[(multiples > low) & (multiples < high)], kept)


def linked_doses(tested: Array, steps: list[float | None]) -> Array:
    """The rows of doses for factors that moved as one. `tested` is (treatments, factors); the first factor leads."""
    pairs = np.unique(tested, axis=0)
    lead = doses(pairs[:, 0], steps[0])
    if len(pairs) == 1 or pairs.shape[1] == 1:
        return pairs if len(pairs) == 1 else lead[:, None]
    if not on_a_line(pairs):
        return pairs
    rows = np.column_stack([lead, *(tidy(np.interp(lead, pairs[:, 0], other), 6) for other in pairs.T[1:])])
    for column, step in enumerate(steps):
        if step:
            count = rows[:, column] / step
            rows = rows[np.isclose(count, count.round(), rtol=0) | np.isin(rows[:, 0], pairs[:, 0])]
    return rows


def on_a_line(pairs: Array) -> bool:
    """Whether sorted rows lie on one line, as a fixed ratio or a fixed sum does, give or take their rounding."""
    share = (pairs - pairs[0]) / (pairs[-1] - pairs[0])
    return bool(np.abs(share - share[:, :1]).max() < 0.02)
