"""From an analysis and the user's goals to recommendations."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np

from app.core.arrays import Array, Indices
from app.core.search.region_search import Candidates, Distance, Search, automatic, merge
from app.core.space.region import Region
from app.lab.analysis.fitting import Analysis
from app.lab.analysis.method import Progress, silent
from app.lab.analysis.prediction import Basis, expect
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.goals import Goals
from app.lab.recommend.leaders import decides_the_best, rank_tested
from app.lab.recommend.recommendation import Level, Point, Recommendations
from app.lab.text.words import counted, listed
from app.lab.trial import Settings

MOST_LEADERS = 12
NO_OPTION = "Tested apart from the options"


def recommend(analysis: Analysis, goals: Goals | None = None, progress: Progress = silent) -> Recommendations:
    """Search each option at each given level. The models are restored, never trained."""
    goals = (goals or Goals()).within(analysis.quantities)
    for problem in goals.problems(analysis.factors, analysis.responses):
        raise problem
    criteria = Criteria(analysis, goals)
    count = int(analysis.layout.groups.max()) + 1
    levels, notes = [], list(_notes(criteria))
    for group in range(count):

        def tell(done: float, group: int = group) -> None:
            progress("Searching for the best settings", (group + done) / count)

        level, dropped = _LevelSearch(criteria, group, tell).run()
        levels.append(level)
        if dropped:
            where = f" for {level.name}" if level.name else ""
            notes.append(f"Not shown{where}, because nothing there meets the limits: {listed(dropped, 20)}.")
    return Recommendations(
        basis=criteria.basis,
        goals=goals,
        used=[fit.name for fit in criteria.used],
        levels=levels,
        cautions=list(_flag_cautions(criteria)),
        notes=notes,
    )


def own_choice(analysis: Analysis, result: Recommendations, settings: Settings, basis: Basis | None = None) -> Point:
    """Any settings as a recommendation."""
    basis = basis or result.basis_for(analysis.layout.level_name(settings))
    criteria, estimates = Criteria(analysis, result.goals), expect(analysis, basis, [settings])[0]
    unmet = criteria.unmet(analysis.layout.encode([settings])[0], criteria.known([estimates])[0])
    inside = bool(analysis.layout.within_tested([settings])[0])
    return Point(settings, estimates, settings in analysis.layout.rows, unmet=unmet, within_tested=inside)


class _LevelSearch:
    def __init__(self, criteria: Criteria, group: int, tell: Callable[[float], None]) -> None:
        self.criteria, self.tell = criteria, tell
        self.analysis, self.layout = criteria.analysis, criteria.analysis.layout
        self.rows: Indices = np.flatnonzero(self.layout.groups == group)
        self.basis = criteria.basis_at(self.rows)
        self.regions: dict[str, Region] = self.layout.regions(
            group, criteria.steps, list(criteria.settings_limits.values())
        )
        self.option_of = {row.tobytes(): name for name, region in self.regions.items() for row in region.x}

    def run(self) -> tuple[Level, list[str]]:
        """The level's answer, and the options that can't meet the limits."""
        found, distance = self._search() if self.basis == "model" else self._among_tested()
        self.distance = distance
        everything = merge(*found.values())
        best = everything.best(distance)
        overall = {row.tobytes() for row in everything.x[everything.on_front()]}

        # The best of all is always shown. Another option is shown only if it meets the limits.
        picks = {name: candidates.best(distance) for name, candidates in found.items()}
        first = next(name for name, pick in picks.items() if np.array_equal(pick.x, best.x))
        kept = [name for name, pick in picks.items() if name == first or not (pick.violations[0] or name == NO_OPTION)]
        shown = merge(*(picks[name] for name in kept))
        fronts = {name: candidates.front(distance).x for name, candidates in found.items()}
        self.option_of |= {row.tobytes(): name for name, rows in fronts.items() for row in rows}
        front = np.array([x for name, rows in fronts.items() for x in rows if name in kept or x.tobytes() in overall])

        leaders = rank_tested(self.criteria, self.rows, distance)
        level = Level(
            name=self.layout.level_name(self.layout.treatments[self.rows[0]]),
            basis=self.basis,
            picks=self._points(shown.x[shown.best_first(distance)], self.basis),
            front=self._points(front, self.basis, overall),
            ideal=self.criteria.ideal(distance),
            leaders=self._points(self.layout.x[leaders.rows[:MOST_LEADERS]], "tested"),
            ties=leaders.ties,
            clear=leaders.clear,
        )
        return level, [name for name in found if name not in kept and name != NO_OPTION]

    def _tested_by_option(self) -> dict[str, Indices]:
        """A control with none of the options' factors fits them all, and competes on its own."""
        rows: dict[str, list[int]] = {}
        for row in self.rows:
            rows.setdefault(self.option_of.get(self.layout.x[row].tobytes(), NO_OPTION), []).append(row)
        return {name: np.array(own) for name, own in rows.items()}

    def _among_tested(self) -> tuple[dict[str, Candidates], Distance]:
        criteria, by_option = self.criteria, self._tested_by_option()
        found = {name: criteria.candidates(self.layout.x[r], criteria.observed[r]) for name, r in by_option.items()}
        return found, criteria.distance(self.rows)

    def _search(self) -> tuple[dict[str, Candidates], Distance]:
        criteria, method = self.criteria, self.analysis.method
        searches, found = {}, {}
        for index, (name, region) in enumerate(self.regions.items()):
            searches[name] = Search(region, criteria.judge, method.searcher() or automatic(region), method.seed)
            searches[name].explore(partial(self._tell_option, index))
        if (shared := self._tested_by_option().get(NO_OPTION)) is not None:
            found[NO_OPTION] = criteria.candidates(self.layout.x[shared], criteria.predicted(self.layout.x[shared]))
        distance = criteria.distance(
            self.rows, *(c.costs for c in (*found.values(), *(s.found for s in searches.values())))
        )
        for name, search in searches.items():
            search.aim(distance)
            found[name] = search.found
        return found, distance

    def _tell_option(self, index: int, done: float) -> None:
        self.tell((index + done) / len(self.regions))

    def _points(self, x: Array, basis: Basis, overall: set[bytes] | None = None) -> list[Point]:
        treatments = [self.layout.decode(row) for row in x]
        estimates = expect(self.analysis, basis, treatments)
        results = self.criteria.known(estimates)
        distances = self.distance(self.criteria.costs(results))
        return [
            Point(
                settings=settings,
                predicted=estimates[index],
                tested=settings in self.layout.rows,
                option=self.option_of.get(x[index].tobytes(), NO_OPTION),
                distance=float(distances[index]),
                unmet=self.criteria.unmet(x[index], results[index]),
                edges=self._edges(x[index]) if overall is None else {},
                overall=overall is None or x[index].tobytes() in overall,
            )
            for index, settings in enumerate(treatments)
        ]

    def _edges(self, x: Array) -> dict[str, Literal["lowest", "highest"]]:
        region = self.regions.get(self.option_of.get(x.tobytes(), NO_OPTION))
        if not np.ptp(self.criteria.costs(self.criteria.observed[self.rows]), axis=0).any():
            return {}  # Where nothing made a difference, an edge means nothing.
        if region:
            ends = region.ends(x)
        else:
            shared = self.layout.x[self._tested_by_option()[NO_OPTION]]
            ends = shared.min(axis=0), shared.max(axis=0)
        return {
            factor.name: "highest" if value == high else "lowest"
            for factor, value, low, high in zip(self.layout.factors, x, *ends, strict=True)
            # There is nothing to look for below a dose of zero.
            if factor.kind == "number" and low < high and (value == high or value == low != 0)
        }


def _notes(criteria: Criteria) -> Iterator[str]:
    total, used = len(criteria.analysis.treatments), {fit.name for fit in criteria.used}
    for fit in criteria.analysis.fits:
        label = fit.response.label
        if len(fit.rows) > 1 and not fit.varies:
            yield f"{label} never varied from {fit.amount(fit.means[0])}, so it can't guide the pick."
        elif fit.name not in used and any(fit is out for out in criteria.left_out):
            yield f"{label} is left out of the pick: its treatments differ no more than their replicates do."
        if len(fit.rows) < total:
            passed_over = " Settings at which it is unknown are judged as if it were at its worst." * (fit.name in used)
            yield f"{label} was measured in {len(fit.rows)} of {counted(total, 'treatment')}.{passed_over}"


def _flag_cautions(criteria: Criteria) -> Iterator[str]:
    deciding = {fit.name for fit in criteria.deciding}
    for flag in criteria.analysis.flags:
        if flag.response in deciding and decides_the_best(criteria, flag):
            yield f"{flag.text} The pick hangs on it: without it another treatment leads. Check it before you go on."
        else:
            yield f"{flag.text} It is still in the data."
