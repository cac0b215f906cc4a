"""A given level's tested treatments, best first, each with its estimates and its chance of being best."""

from dataclasses import replace

from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.goals import Goals
from app.lab.recommend.level_search import as_points
from app.lab.recommend.recommendation import LevelAnswer, Point
from app.lab.trial import Settings

MOST_RANKED, FEW, MOST_TIED = 100, 5, 8


def ranked(analysis: Analysis, goals: Goals, level: LevelAnswer) -> list[Point]:
    """The stored leaders, and as many of the rest as a page can hold."""
    rest = level.chances[len(level.leaders) : MOST_RANKED]
    points = as_points(Criteria(analysis, goals), [analysis.treatments[row] for row, _ in rest])
    return [
        *level.leaders,
        *(replace(point, chance_best=chance) for point, (_, chance) in zip(points, rest, strict=True)),
    ]


def first_ranked(
    points: list[Point], level: LevelAnswer, main: ResponseFit, goals: Goals, control: Settings | None
) -> tuple[list[Point], list[Point]]:
    """Those to show at once, and the rest. The control and the best observed mean are what people look for."""
    means = {p.settings: e.observed.mean for p in points if (e := p.predicted.get(main.name)) and e.observed}
    best_observed = max(means, key=lambda settings: goals.aim(main.response).merit(means[settings]), default=None)
    count = len(points) if len(points) <= MOST_TIED else min(max(level.ties + 1, FEW), MOST_TIED)
    shown = {*(point.settings for point in points[:count]), best_observed, control}
    return [p for p in points if p.settings in shown], [p for p in points if p.settings not in shown]
