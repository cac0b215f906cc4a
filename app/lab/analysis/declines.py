"""What a trial's scorings add to its analysis: which one counts, and the treatments that decline over subcultures."""

from collections.abc import Iterator, Mapping

import numpy as np

from app.core.arrays import Array
from app.core.stats.trends import trend_p_values
from app.lab.analysis.findings import CountingScoring, Decline, Declines, ScoringsThatCount
from app.lab.trial import RoundId
from app.lab.trial.scorings import ScoredTrial, Series
from app.lab.trial.time_courses import TimeCourse, time_courses

FALSE_ALARMS = 0.05
"""For a whole trial. Bonferroni's correction shares it among the treatments, rounds and responses."""


def scorings_that_count(series: Mapping[RoundId, Series]) -> ScoringsThatCount | None:
    """None if no round was scored more than once."""
    rounds = [
        CountingScoring(round=str(round_), name=own.counting, of=len(own.scorings), is_last=not own.chosen)
        for round_, own in series.items()
        if len(own.scorings) > 1
    ]
    return ScoringsThatCount(rounds=rounds) if rounds else None


def declines(scored: ScoredTrial) -> Iterator[Declines]:
    """For each response to raise or to lower, the treatments that clearly get worse, the steepest first.

    Every subculture is looked at, whichever counts.
    """
    subcultured = {round_: series for round_, series in scored.series.items() if series.is_of_subcultures}
    courses = {
        response.name: time_courses(ScoredTrial(scored.typed, subcultured), response)
        for response in scored.typed.responses
        if response.goal in ("maximize", "minimize")
    }
    tests = sum(len(course.means) for own in courses.values() for course in own)
    for name, own in courses.items():
        clear = [decline for course in own for decline in _declining(course, FALSE_ALARMS / tests)]
        if clear:
            yield Declines(response=name, treatments=sorted(clear, key=lambda each: -abs(each.last - each.first)))


def _declining(course: TimeCourse, level: float) -> Iterator[Decline]:
    def table(field: str) -> Array:
        return np.array([[mean and getattr(mean, field) for mean in own] for own in course.means.values()], dtype=float)

    sign = 1 if course.response.goal == "maximize" else -1
    p_values = trend_p_values(sign * table("mean"), table("se"), table("n"))
    for (settings, means), p_value in zip(course.means.items(), p_values, strict=True):
        measured = [mean.mean for mean in means if mean]
        if p_value < level and sign * measured[-1] < sign * measured[0]:
            yield Decline(settings=settings, round=str(course.round), first=measured[0], last=measured[-1])
