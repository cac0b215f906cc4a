"""What a trial's scorings add to its analysis: which one counts, and the treatments that decline over subcultures."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from app.core.arrays import Array
from app.core.stats.trends import trend_p_values
from app.lab.analysis.findings import CountingScoring, Decline, Declines, ScoringsThatCount
from app.lab.text.folding import fold
from app.lab.trial import RoundId
from app.lab.trial.scorings import ScoredTrial, Scoring, Series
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
    subcultured = _over_subcultures(scored)
    courses = {
        response.name: time_courses(subcultured, response)
        for response in scored.typed.responses
        if response.goal in ("maximize", "minimize")
    }
    tests = sum(len(course.means) for own in courses.values() for course in own)
    for name, own in courses.items():
        clear = [decline for course in own for decline in _declining(course, FALSE_ALARMS / tests)]
        if clear:
            yield Declines(response=name, treatments=sorted(clear, key=lambda each: -abs(each.last - each.first)))


def _over_subcultures(scored: ScoredTrial) -> ScoredTrial:
    """The trial with only subcultures as its scorings. They may be a numbered block, as when each has its own weeks."""
    blocks = [at for at, name in enumerate(scored.typed.blocks) if fold(name).startswith(("subcult", "passage"))]
    if not blocks:
        return ScoredTrial(
            scored.typed, {round_: own for round_, own in scored.series.items() if own.is_of_subcultures}
        )
    numbers = ((row, re.search(r"\d{1,4}", row.blocks[blocks[0]])) for row in scored.counted.observations)
    rows = tuple(replace(row, scored=str(int(number[0]))) for row, number in numbers if number)
    series = {}
    for round_ in dict.fromkeys(row.round for row in rows):
        names = sorted({row.scored for row in rows if row.round == round_}, key=int)
        series[round_] = Series(tuple(Scoring(name, "subculture") for name in names))
    return ScoredTrial(replace(scored.typed, observations=rows), series)


def _declining(course: TimeCourse, level: float) -> Iterator[Decline]:
    def table(field: str) -> Array:
        return np.array([[mean and getattr(mean, field) for mean in own] for own in course.means.values()], dtype=float)

    sign = 1 if course.response.goal == "maximize" else -1
    p_values = trend_p_values(sign * table("mean"), table("se"), table("n"))
    for (settings, means), p_value in zip(course.means.items(), p_values, strict=True):
        measured = [mean.mean for mean in means if mean]
        if p_value < level and sign * measured[-1] < sign * measured[0]:
            yield Decline(settings=settings, round=str(course.round), first=measured[0], last=measured[-1])
