"""Whether two treatments differ by enough to be worth a medium each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array, Mask
from app.core.space.scales import LINEAR, DoseScale

OF_THE_DOSE, OF_THE_RANGE = 1 / 4, 1 / 10


def differ(one: Array, other: Array, scale: DoseScale, span: float) -> Mask:
    """Whether doses differ by a quarter of the larger, or on a linear scale by a tenth of the range, `span`."""
    least = OF_THE_DOSE * np.maximum(one, other) if scale.by_ratio else OF_THE_RANGE * span
    different: Mask = (one != other) & (np.abs(one - other) >= least * (1 - 1e-9))
    return different


def spaced_out(doses: Array, scale: DoseScale) -> Array:
    """As many of some sorted doses as can all differ from each other, with both ends where those do."""
    kept, span = [doses[0]], float(np.ptp(doses))
    for dose in doses[1:]:
        if differ(kept[-1], dose, scale, span):
            kept.append(dose)
    return np.array([*kept[:-1], doses[-1]] if len(kept) > 1 else kept)


@dataclass(frozen=True)
class Separation:
    """The least distance between any two treatments that are proposed for one round: they differ in some factor."""

    scales: Sequence[DoseScale]
    spans: Array
    """Each factor's range. It is 0 for a category, whose levels all differ."""

    @classmethod
    def of_any_size(cls, factors: int) -> "Separation":
        """Under which any difference at all is enough."""
        return cls([LINEAR] * factors, np.zeros(factors))

    def apart(self, x: Array, others: Array) -> Mask:
        """Whether each row of `x` differs from every row of `others`."""
        different = np.zeros((len(x), len(others)), dtype=bool)
        for ours, theirs, scale, span in zip(x.T, others.T, self.scales, self.spans, strict=True):
            different |= differ(ours[:, None], theirs[None], scale, span)
        return np.asarray(different.all(axis=1))

    def thinned(self, x: Array, taken: Array) -> Array:
        """The rows of `x`, in turn, that differ from `taken` and from those kept before them."""
        remaining, kept = x[self.apart(x, taken)], [x[:0]]
        while len(remaining):
            kept.append(remaining[:1])
            remaining = remaining[self.apart(remaining, remaining[:1])]
        return np.vstack(kept)
