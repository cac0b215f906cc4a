"""Where to look when no model can be trusted: round the winner, and away from the clear losers."""

from collections.abc import Iterator

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.space.maximin import Ruler
from app.lab.planning.differences import differences
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.leaders import rank_tested
from app.lab.text.words import counted, listed

RADIUS = 0.3
"""How far from a leader a bracket reaches: the root mean square of the changes, as shares of the ranges."""
MOST_LEADERS = 3


class Bracket:
    def __init__(self, criteria: Criteria, rows: Indices, allowed: Indices) -> None:
        """`rows` are one given level's treatments, and `allowed` those of them that keep to the limits."""
        self.layout = layout = criteria.analysis.layout
        leaders = rank_tested(criteria, allowed if len(allowed) else rows, criteria.distance(rows))
        # Without replicates nothing can be told from anything, and the winner is still the best lead.
        self._replicated = all(fit.variance is not None for fit in criteria.used)
        self._standing = leaders.rows[: 1 + leaders.ties * self._replicated]
        self._losers = len(leaders.rows) - len(self._standing)
        self.leaders = layout.x[self._standing[:MOST_LEADERS]]
        self._ruler, self._numeric = Ruler.of(layout.x, layout.levels, layout.scales), np.array(layout.levels) == 0
        used = [set(np.flatnonzero(self._numeric & (row != 0))) for row in self.leaders]
        self._options = [option for option in layout.options if any(each <= set(option.factors) for each in used)]
        kept = {index for option in self._options for index in option.factors}
        self._dropped = sorted({index for option in layout.options for index in option.factors} - kept)
        varied = np.ptp(layout.x[rows], axis=0) > 0
        numbers = max(int(varied[list(option.factors)].sum()) for option in self._options)
        self._choices = max(numbers + int((varied & ~self._numeric).sum()), 1)

    def astray(self, x: Array) -> Array:
        """How far outside the bracket settings lie. Going beyond the tested ranges, or adding a factor, is free."""
        known = np.clip(x[:, : len(self._numeric)], self.layout.x.min(axis=0), self.layout.x.max(axis=0))
        gaps = np.sqrt(self._ruler.squares(known, self.leaders).min(axis=1) / self._choices)
        astray: Array = np.maximum(gaps - RADIUS, 0) + known[:, self._dropped].any(axis=1)
        return astray

    def other_side(self, x: Array, chosen: list[int], among: Mask) -> Mask:
        """The rows that go furthest towards leaving the winner with a higher and a lower setting of every factor."""
        moves = (x[:, : len(self._numeric)] - self.leaders[0])[:, self._numeric]
        sides = np.hstack([moves > 0, moves < 0])
        new = (sides & ~sides[chosen].any(axis=0)).sum(axis=1) * bool(chosen)
        best: Mask = new == new[among].max(initial=0)
        return best

    def why(self, x: Array) -> str:
        known = x[: len(self._numeric)]
        nearest = int(self._ruler.squares(known[None], self.leaders).argmin())
        leader = "a close runner-up" if nearest else "the winner"
        return f"like {leader}, but with {differences(self.layout, known, self.leaders[nearest]) or 'the new factor'}."

    def notes(self) -> Iterator[str]:
        name = self.layout.level_name(self.layout.treatments[self._standing[0]])
        where = f" for {name}" if name else ""
        if self._replicated and self._losers:
            yield f"Dropped{where}, as clearly worse than the winner: {counted(self._losers, 'tested treatment')}."
        if self._dropped:
            names = listed((self.layout.factors[index].label for index in self._dropped), 12)
            yield f"None of the leaders{where} used {names}, so the bracket leaves that aside."
