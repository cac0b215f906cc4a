"""Whether a factor's doses act by ratio or linearly, judged before there are any results."""

from collections.abc import Iterable

import numpy as np

from app.core.arrays import Array
from app.core.space.scales import LINEAR, DoseScale
from app.errors import UserError
from app.lab.chemistry import units
from app.lab.text.folding import fold
from app.lab.trial import Factor, Setting

SIGNALS = ("cytokinin", "auxin", "gibberellin", "growth inhibitor", "elicitor", "polyamine", "antimitotic")
"""The classes of substance that act as signals, and so by ratio."""
_SIGNAL_WORDS = {*SIGNALS, "hormone", "pgr", "citoquinina", "citocinina", "auxina"}
SCALE_WORDS = {"": "Automatic", "ratio": "By ratio", "linear": "Linear"}

# How many times its smallest dose a factor's largest must be, for it to act by ratio.
SIGNAL_WIDTH, UNKNOWN_WIDTH, SUBSTANCE_WIDTH, CONDITION_WIDTH = 2, 4, 20, 100
SMALLEST_SHARE = 1 / 20
"""Where no design says what a small dose is, it is this share of the largest."""
MOST_CHOSEN_DOSES = 12
"""More doses than this were scattered over a range, not chosen one by one."""


def dose_scale(factor: Factor, doses: Iterable[float]) -> DoseScale:
    """The scale of a factor that was tested at these doses, or is planned between these two ends.

    By ratio, the offset is a third of the smallest dose above zero. The user's choice on the factor overrides the
    judgement, but nothing below zero has a ratio.
    """
    levels = np.unique(np.fromiter(doses, dtype=float))
    if factor.kind == "category" or not len(levels) or levels[0] < 0 or levels[-1] == 0:
        return LINEAR
    by_ratio = factor.scale == "ratio" if factor.scale else _acts_by_ratio(factor, levels)
    return DoseScale(_smallest_dose(levels) / 3) if by_ratio else LINEAR


def check_scale(factor: Factor, doses: Iterable[Setting]) -> None:
    """Refuse a scale that the user chose, if it can't apply to these settings."""
    if factor.scale and factor.kind == "category":
        raise UserError("Only a numeric factor has a dose scale.", "", factor.name)
    if factor.scale == "ratio" and any(float(dose) < 0 for dose in doses):
        raise UserError("Settings below zero have no ratios.", "Leave its scale linear.", factor.name)


def _acts_by_ratio(factor: Factor, levels: Array) -> bool:
    positive = levels[levels > 0]
    width = float(positive[-1] / positive[0]) * (1 + 1e-9)
    is_dose = factor.unit is None or units.dimension(factor.unit) in (None, *units.DOSES, "percentage", "strength")
    if is_dose and is_signal(factor):
        return bool(levels[0] == 0) or width >= SIGNAL_WIDTH
    if len(positive) > 2 and not _is_geometric(positive):
        return False
    if not is_dose:
        return width >= CONDITION_WIDTH
    return width >= (UNKNOWN_WIDTH if factor.substance is None and len(positive) > 2 else SUBSTANCE_WIDTH)


def is_signal(factor: Factor) -> bool:
    """Whether it is a hormone or the like, by its substance or its name."""
    if factor.substance:
        return factor.substance.kind in SIGNALS
    return any(word.removesuffix("s") in _SIGNAL_WORDS for word in fold(factor.label).split())


def _is_geometric(positive: Array) -> bool:
    """Whether sorted doses are clearly more evenly spaced in their logarithms than as they stand."""

    def unevenness(values: Array) -> float:
        return float(np.abs((values - values[0]) / np.ptp(values) - np.linspace(0, 1, len(values))).mean())

    return unevenness(np.log(positive)) < 0.6 * unevenness(positive)


def _smallest_dose(levels: Array) -> float:
    positive = levels[levels > 0]
    usual = float(positive[-1]) * SMALLEST_SHARE
    if len(positive) == 1:
        return usual
    # The smallest of many evenly scattered doses is an accident.
    if len(positive) > MOST_CHOSEN_DOSES and not _is_geometric(positive):
        return max(float(positive[0]), usual)
    return float(positive[0])
