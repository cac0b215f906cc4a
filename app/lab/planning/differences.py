"""How one treatment differs from another, in a phrase."""

import numpy as np

from app.core.arrays import Array
from app.core.space.maximin import Ruler
from app.lab.text.words import amount, listed
from app.lab.trial.layout import Layout

MOST_NAMED = 3


def differences(layout: Layout, x: Array, other: Array) -> str:
    """Such as "GA3 0.5 mg/L, no NAA and higher BA", the largest change first. Empty if there is none."""
    numeric, settings = np.array(layout.levels) == 0, layout.decode(x)
    ours, theirs = Ruler.of(layout.x, layout.levels, layout.scales).shares(np.array([x, other]))
    sizes = np.where(numeric, np.abs(ours - theirs), x != other)
    # To add or leave out a substance says more than any change of dose.
    sizes = sizes + numeric * ((x == 0) != (other == 0))
    phrases = []
    for index in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_NAMED)]:
        factor = layout.factors[index]
        if numeric[index] and not x[index]:
            phrases.append(f"no {factor.label}")
        elif numeric[index] and other[index]:
            phrases.append(f"{'higher' if x[index] > other[index] else 'lower'} {factor.label}")
        else:
            phrases.append(f"{factor.label} {amount(settings[index], factor)}")
    return listed(phrases) + (", among other changes" if np.count_nonzero(sizes) > MOST_NAMED else "")
