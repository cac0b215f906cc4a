"""From an analysis and the user's goals to recommendations."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from app.core.arrays import Array, Indices
from app.core.search.region_search import Candidates, Search, automatic, merge
from app.core.space.region import Region
from app.lab.analysis.findings import (
    Finding,
    Findings,
    NeverVaried,
    NoDifference,
    OddValueKept,
    OptionsDropped,
    PartlyMeasured,
    TwoLevels,
)
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.method import Progress, silent
from app.lab.analysis.prediction import predict
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.goals import Goals
from app.lab.recommend.leaders import decides_the_best, rank_tested
from app.lab.recommend.recommendation import LevelAnswer, Point, Recommendations
from app.lab.recommend.settling import first_choice, settle
from app.lab.trial import Settings

MOST_LEADERS = 12
NO_OPTION = "Tested apart from the options"


def recommend(analysis: Analysis, goals: Goals | None = None, progress: Progress = silent) -> Recommendations:
    """Search each option at each given level. The models are restored, never trained."""
    goals = (goals or Goals()).within(analysis.quantities)
    if problems := goals.problems(analysis.factors, analysis.responses):
        raise problems[0]
    criteria = Criteria(analysis, goals)
    count = int(analysis.layout.groups.max()) + 1
    levels = []
    notes: Findings = list(_response_notes(criteria))
    for group in range(count):

        def tell(done: float, group: int = group) -> None:
            progress("Searching for the best settings", (group + done) / count)

        search = _LevelSearch(criteria, group, tell)
        levels.append(search.answer())
        notes += [note for note in search.notes if note not in notes]
    deciding = {fit.name for fit in criteria.deciding}
    return Recommendations(
        basis="tested" if all(level.basis == "tested" for level in levels) else "model",
        goals=goals,
        used=[fit.name for fit in criteria.used],
        levels=levels,
        cautions=[
            OddValueKept(odd=flag, decides=flag.response in deciding and decides_the_best(criteria, flag))
            for flag in analysis.flags
        ],
        notes=notes,
    )


def own_choice(analysis: Analysis, result: Recommendations, settings: Settings) -> Point:
    """Any settings as a recommendation."""
    criteria, (estimates,) = Criteria(analysis, result.goals), predict(analysis, [settings])
    unmet = criteria.unmet(analysis.layout.encode([settings])[0], criteria.known([estimates])[0])
    inside = bool(analysis.layout.within_tested([settings])[0])
    return Point(settings, estimates, settings in analysis.layout.rows, unmet=unmet, within_tested=inside)


class _LevelSearch:
    """Searches the options of one given level."""

    def __init__(self, criteria: Criteria, group: int, tell: Callable[[float], None]) -> None:
        self.criteria, self.tell = criteria, tell
        self.analysis, self.layout = criteria.analysis, criteria.analysis.layout
        self.rows: Indices = np.flatnonzero(self.layout.groups == group)
        self.name = self.layout.level_name(self.layout.treatments[self.rows[0]])
        self.regions = criteria.regions(group)
        self.notes: list[Finding] = []
        self.tested = self._tested_by_option()
        self.searches = {
            name: self._explored(index, name) for index, name in enumerate(self.regions) if self._may_leave(name)
        }
        self.distance = criteria.distance(self.rows, *(search.found.costs for search in self.searches.values()))

    def answer(self) -> LevelAnswer:
        picks, idle = self._picks()
        first = self._first(picks)
        # The best of all is always shown. Another option is shown only if it meets the limits.
        others = [name for name in picks if name not in (first, NO_OPTION) and not picks[name].violations[0]]
        shown = [first, *sorted(others, key=lambda name: float(self.distance(picks[name].costs)[0]))]
        if dropped := [name for name in picks if name not in (*shown, NO_OPTION)]:
            self.notes.append(OptionsDropped(level=self.name, options=dropped))
        self._note_levels(self.regions.get(first), idle.get(first, []))

        points = self._points([(name, picks[name].x[0]) for name in shown])
        leaders = rank_tested(self.criteria, self.rows, self.distance)
        leading = self._points([(self._option_of(x), x) for x in self.layout.x[leaders.rows[:MOST_LEADERS]]])
        return LevelAnswer(
            name=self.name,
            basis="tested" if points[0].tested else "model",
            picks=[replace(point, edges=self._edges(point)) for point in points],
            front=self._front(picks, shown),
            ideal=self.criteria.ideal(self.distance),
            leaders=[
                replace(point, chance_best=chance)
                for point, chance in zip(leading, leaders.chances.tolist(), strict=False)
            ],
            ties=leaders.ties,
            clear=leaders.clear,
            chances=list(zip(leaders.rows.tolist(), leaders.chances.tolist(), strict=True)),
        )

    def _option_of(self, x: Array) -> str:
        owners = (name for name, region in self.regions.items() if (region.x == x).all(axis=1).any())
        return next(owners, NO_OPTION)

    def _tested_by_option(self) -> dict[str, Candidates]:
        """A control with none of the options' factors fits them all, and competes on its own."""
        owners = {tuple(x): name for name, region in self.regions.items() for x in region.x.tolist()}
        rows: dict[str, list[int]] = {}
        for row in self.rows:
            rows.setdefault(owners.get(tuple(self.layout.x[row]), NO_OPTION), []).append(row)
        candidates = self.criteria.candidates
        return {name: candidates(self.layout.x[own], self.criteria.estimated[own]) for name, own in rows.items()}

    def _may_leave(self, option: str) -> bool:
        """With no signal there is no reason to leave what was tested, unless that breaks the limits on settings."""
        return self.criteria.has_signal or not self.criteria.keeps_settings_limits(self.regions[option].x).any()

    def _explored(self, index: int, option: str) -> Search:
        method, region = self.analysis.method, self.regions[option]
        search = Search(region, self.criteria.judge, method.searcher() or automatic(region), method.seed)
        search.explore(partial(self._tell_option, index))
        return search

    def _tell_option(self, index: int, done: float) -> None:
        self.tell((index + done) / len(self.regions))

    def _picks(self) -> tuple[dict[str, Candidates], dict[str, list[int]]]:
        """By option: its pick, and the factors that made no difference there."""
        picks, idle = {name: tested.best(self.distance) for name, tested in self.tested.items()}, {}
        for name, search in self.searches.items():
            search.aim(self.distance)
            settled = settle(self.criteria, search, search.evaluate(search.region.x), self.distance)
            picks[name], idle[name] = settled.pick, settled.idle
        return picks, idle

    def _first(self, picks: dict[str, Candidates]) -> str:
        """The option with the best pick, where an untested one must gain enough over every tested one."""
        best = merge(*picks.values()).best(self.distance)
        tested = [pick for pick in picks.values() if self.layout.decode(pick.x[0]) in self.layout.rows]
        if tested:
            best = first_choice(self.criteria, self.distance, best, merge(*tested).best(self.distance))
        return next(name for name, pick in picks.items() if np.array_equal(pick.x, best.x))

    def _front(self, picks: dict[str, Candidates], shown: list[str]) -> list[Point]:
        """Each shown option's own front, with its pick, and whatever else is on the front of them all."""
        found = self.tested | {name: search.found for name, search in self.searches.items()}
        everything = merge(*found.values())
        overall = set(map(tuple, everything.x[everything.on_front()].tolist())) | {tuple(picks[shown[0]].x[0])}
        members = []
        for name, candidates in found.items():
            own = merge(candidates.front(self.distance), picks[name]).x
            members += [(name, x) for x in own if name in shown or tuple(x) in overall]
        points = self._points(members)
        return [replace(point, overall=tuple(x) in overall) for point, (_, x) in zip(points, members, strict=True)]

    def _points(self, members: list[tuple[str, Array]]) -> list[Point]:
        treatments = [self.layout.decode(x) for _, x in members]
        estimates = predict(self.analysis, treatments)
        results = self.criteria.known(estimates)
        distances = self.distance(self.criteria.costs(results))
        return [
            Point(
                settings=treatments[index],
                predicted=estimates[index],
                tested=treatments[index] in self.layout.rows,
                option=option,
                distance=float(distances[index]),
                unmet=self.criteria.unmet(x, results[index]),
            )
            for index, (option, x) in enumerate(members)
        ]

    def _note_levels(self, region: Region | None, idle: list[int]) -> None:
        if region is None or not self.criteria.has_signal:
            return
        names = [factor.name for factor in self.layout.factors]
        if idle:
            self.notes.append(NoDifference(level=self.name, factors=[names[index] for index in sorted(idle)]))
        if two := [names[index] for index in region.held_to_two_levels if index not in idle]:
            self.notes.append(TwoLevels(factors=two))

    def _edges(self, point: Point) -> dict[str, Literal["lowest", "highest"]]:
        if not self.criteria.has_signal:
            return {}  # Where nothing made a difference, an edge means nothing.
        (x,), region = self.layout.encode([point.settings]), self.regions.get(point.option)
        if region:
            ends = region.ends(x)
        else:
            ends = self.tested[NO_OPTION].x.min(axis=0), self.tested[NO_OPTION].x.max(axis=0)
        idle = {name for note in self.notes if isinstance(note, NoDifference) for name in note.factors}
        return {
            factor.name: "highest" if value == high else "lowest"
            for factor, value, low, high in zip(self.layout.factors, x, *ends, strict=True)
            # There is nothing to look for below a dose of zero.
            if factor.kind == "number"
            and factor.name not in idle
            and low < high
            and (value == high or value == low != 0)
        }


def _response_notes(criteria: Criteria) -> Iterator[Finding]:
    used = {fit.name for fit in criteria.used}
    for fit in criteria.analysis.fits:
        if len(fit.rows) > 1 and not fit.varies:
            yield NeverVaried(response=fit.name)
        if len(fit.rows) < len(criteria.analysis.treatments):
            yield PartlyMeasured(response=fit.name, counts=fit.name in used)
