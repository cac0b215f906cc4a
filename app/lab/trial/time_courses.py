"""Each treatment's observed means at every scoring of a round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile
from math import inf
from operator import mul

from app.lab.trial import Response, RoundId, Settings
from app.lab.trial.replicates import Mean, plain_means
from app.lab.trial.scorings import ScoredTrial, Series


@dataclass(frozen=True)
class TimeCourse:
    """One response in one round."""

    round: RoundId
    response: Response
    series: Series
    means: dict[Settings, list[Mean | None]]
    """One for each scoring, or None where the treatment was not measured then."""

    def best_first(self) -> list[Settings]:
        """By their means at the scoring that counts, or the latest before it. Those without one come last."""
        end, goal = self.series.order[self.series.counting] + 1, self.response.goal
        latest = max((at for means in self.means.values() for at, mean in enumerate(means[:end]) if mean), default=0)

        def cost(settings: Settings) -> float:
            if not (mean := self.means[settings][latest]):
                return inf
            if goal == "target":
                return abs(mean.mean - (self.response.target or 0))
            return mean.mean if goal == "minimize" else -mean.mean

        return sorted(self.means, key=cost)


def time_courses(scored: ScoredTrial, response: Response) -> list[TimeCourse]:
    """For each round that was scored more than once. A mean is the one that would count if its scoring did."""
    courses = []
    for round_, series in scored.series.items():
        if len(series.scorings) == 1:
            continue
        rows = tuple(
            replace(row, results={response.name: row.results[response.name]})
            for row in scored.typed.observations
            if row.round == round_ and response.name in row.results
        )
        means: dict[Settings, list[Mean | None]] = {}
        for name, place in series.order.items():
            # A row that belongs to no scoring goes with the one that counts.
            own = rows if name == series.counting else tuple(filter(scored.is_in_series, rows))
            then = ScoredTrial(replace(scored.typed, observations=own), {round_: series.choosing(name)})
            measured = {row.settings for row in own if row.scored == name}
            for settings, mean in plain_means(then.counted, response.name).items():
                if settings in measured:
                    means.setdefault(settings, [None] * len(series.scorings))[place] = mean
        if means:
            courses.append(TimeCourse(round_, response, series, dict(sorted(means.items()))))
    return courses


def cumulative(rates: Sequence[Mean | None]) -> list[float | None]:
    """What one explant has become after each subculture, if all its shoots are carried on. Unknown after a gap."""
    products: list[float | None] = list(accumulate((rate.mean for rate in takewhile(bool, rates) if rate), mul))
    return products + [None] * (len(rates) - len(products))
