"""The ways in which the blend of release 0.1.0 saw settings, each scaled to 0–1 by the training treatments."""

from typing import Literal, NamedTuple

import numpy as np

from app.core.arrays import Array

View = Literal["plain", "root", "flagged", "rank"]


class Seen(NamedTuple):
    views: dict[View, Array]
    """The numeric factors, as (rows, inputs)."""
    labels: Array
    """A column for each level of each category, set so that any two levels are 1 apart."""


class Inputs:
    def __init__(self, x: Array, levels: tuple[int, ...]) -> None:
        numeric = np.array(levels) == 0
        varies = np.ptp(x, axis=0) > 0
        self.numbers, self.categories = np.flatnonzero(numeric & varies), np.flatnonzero(~numeric & varies)
        doses = x[:, self.numbers]
        self.low, self.span = doses.min(axis=0), np.ptp(doses, axis=0)
        self.doses = [np.unique(column) for column in doses.T]
        self.flagged = np.flatnonzero([tested[0] == 0 and len(tested) > 2 for tested in self.doses])
        # A level that the trial never had is numbered −1, and gets a column too.
        self.columns = [levels[category] + 1 for category in self.categories]
        self.seen = self.see(x)

    def see(self, x: Array) -> Seen:
        doses = x[:, self.numbers]
        plain = (doses - self.low) / self.span
        # Roots are taken from zero, where a dose starts, unless the factor goes below it.
        origin = np.minimum(self.low, 0)
        first, last = np.sqrt(self.low - origin), np.sqrt(self.low + self.span - origin)
        root = (np.sqrt(np.maximum(doses - origin, 0)) - first) / (last - first)
        # Beyond the tested ends a rank goes on as the plain dose does, so that extrapolation stays unsure.
        rank = plain - np.clip(plain, 0, 1)
        for column, tested in enumerate(self.doses):
            rank[:, column] += np.interp(doses[:, column], tested, np.arange(len(tested)) / (len(tested) - 1))
        # The flag rises to the lowest tested dose. A step at zero would promise an effect from a mere trace.
        lowest = np.array([self.doses[column][1] for column in self.flagged])
        flagged = np.hstack([plain, np.clip(doses[:, self.flagged] / lowest, 0, 1)]) if len(lowest) else plain
        labels = [x[:, [c]] == np.arange(-1, count - 1) for c, count in zip(self.categories, self.columns, strict=True)]
        views: dict[View, Array] = {"plain": plain, "root": root, "flagged": flagged, "rank": rank}
        return Seen(views, np.hstack([x[:, :0], *labels]) / np.sqrt(2))

    def place(self, seen: Seen, view: View, lengths: Array) -> Array:
        """About the middle of the ranges, where squares round least. `lengths` are for the inputs, then categories."""
        width = seen.views[view].shape[1]
        placed: Array = (seen.views[view] - 0.5) / lengths[:width]
        return np.hstack([placed, seen.labels / lengths[width:].repeat(self.columns)]) if self.columns else placed
