"""The next round: treatments to test, each with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from app.core.space.scales import DoseScale
from app.errors import UserError
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.prediction import predict
from app.lab.planning.changes import Changes, NewRange, tested_ranges
from app.lab.planning.choosing import Chooser
from app.lab.planning.extended_space import ExtendedSpace
from app.lab.planning.prospects import Outlook, Prospects
from app.lab.planning.ranges import first_look
from app.lab.planning.suggestion import Suggestion
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.goals import Goals
from app.lab.text.words import amount, counted, listed, number
from app.lab.trial import Factor
from app.lab.trial.controls import Controls
from app.lab.trial.layout import Layout
from app.lab.trial.treatment import Treatment

MOST_SUGGESTIONS = 200
Way = Literal["model", "fill"]


@dataclass(frozen=True)
class Request:
    count: int
    """Treatments in all, repeats and controls included."""
    goals: Goals = field(default_factory=Goals)
    changes: Changes = field(default_factory=Changes)
    growing: Sequence[Treatment] = ()
    """Treatments that are set up and have no results yet."""
    controls: Controls = field(default_factory=Controls)
    seed: int = 0


@dataclass(frozen=True)
class NextRound:
    factors: tuple[Factor, ...]
    scales: tuple[DoseScale, ...]
    way: Way
    approach: str
    """How the treatments were chosen, and why in that way."""
    treatments: list[Suggestion]
    notes: list[str]
    outlooks: list[Outlook]
    """One for each given level, where the round stays on tested ground."""


def next_round(known: Analysis | Layout, request: Request) -> NextRound:
    """Suggest from an analysis, or from a bare layout where there was too little for one. Nothing is trained."""
    if not 1 <= request.count <= MOST_SUGGESTIONS:
        raise UserError(f"A suggested round has 1 to {MOST_SUGGESTIONS} treatments.", "Ask for a number in between.")
    tested, criteria, notes = known if isinstance(known, Layout) else known.layout, None, []
    if isinstance(known, Analysis):
        criteria = Criteria(known, request.goals.within(known.quantities))
        for problem in criteria.goals.problems(known.factors, known.responses):
            raise problem
    changes = request.changes
    if criteria is None and not (changes.ranges or changes.factors):
        changes = replace(changes, ranges=_around(tested))
        notes += _guessed(tested, changes.ranges)
    extended = ExtendedSpace(tested, request.goals, changes)
    way, approach = way_forward(criteria)
    prospects = Prospects(criteria, extended, request.seed) if criteria and way != "fill" else None
    levels = int(tested.groups.max()) + 1
    treatments: list[Suggestion] = []
    outlooks: list[Outlook] = []
    for group in range(min(levels, request.count)):
        chooser = Chooser(
            extended, criteria, group, [each.row(tested.factors) for each in request.growing], request.seed
        )
        control = request.controls.at(tested.treatments[chooser.rows[0]]) if request.controls else None
        treatments += chooser.choose(len(range(group, request.count, levels)), control, prospects)
        notes += chooser.notes
        outlooks += filter(None, [chooser.outlook])
    if not treatments:
        raise UserError("No settings keep to both the limits and the ranges.", "Ease a limit, or widen a range.")
    if request.count < levels:
        notes.append(f"There are {levels} given levels, so it takes {levels} treatments to give each of them one.")
    if criteria and way == "model":
        treatments = list(_with_predictions(criteria.analysis, extended, treatments))
    if changes.combined:
        notes.append("Check that the factors you combine are safe to mix. Bleach with peroxide or acid is not.")
    return NextRound(
        extended.factors, extended.space.scales, way, approach, treatments, list(dict.fromkeys(notes)), outlooks
    )


def way_forward(criteria: Criteria | None) -> tuple[Way, str]:
    """How the data allow the next round to be chosen, and that in words."""
    gaps = "so this round fills the space, where least has been tested."
    if criteria is None:
        return "fill", f"There is too little data to model, {gaps}"
    layout = criteria.analysis.layout
    varied = (np.ptp(layout.x, axis=0) > 0) & ~np.array([factor.given for factor in layout.factors])
    categories = int((varied & (np.array(layout.levels) > 0)).sum())
    choices = categories + max((int(varied[list(option.factors)].sum()) for option in layout.options), default=0)
    if np.bincount(layout.groups).max() < choices + 2:
        return "fill", f"With {counted(len(layout.treatments), 'treatment')} there is too little data to model, {gaps}"
    if not any(fit.assessment for fit in criteria.deciding):
        return "fill", f"Every treatment gave the same result, {gaps} Wider ranges may do more."
    weighing = "These weigh what looks best against what is least known."
    if not criteria.has_signal:
        return "model", f"{weighing} No effect has shown yet, so wider ranges or more vessels may do more."
    return "model", weighing


def _around(tested: Layout) -> list[NewRange]:
    single = [each for each in tested_ranges(tested) if each.low == each.high > 0]
    factors = {factor.name: factor for factor in tested.factors}
    spans = [(each, *first_look(factors[each.name], each.low)) for each in single]
    return [replace(each, low=low, high=high) for each, low, high in spans if low < high]


def _guessed(tested: Layout, ranges: Sequence[NewRange]) -> list[str]:
    factors = {factor.name: factor for factor in tested.factors}
    spans = [f"{factors[r.name].label} {number(r.low)}–{amount(r.high, factors[r.name])}" for r in ranges]
    text = f"No range was given, so it runs from half to double the tested dose: {listed(spans, 40)}. Check that."
    return [text] if spans else []


def _with_predictions(
    analysis: Analysis, extended: ExtendedSpace, treatments: list[Suggestion]
) -> Iterator[Suggestion]:
    """A prediction beyond what was tested would be a guess, so none is shown there."""
    known = [Treatment.of(extended.factors, each.settings).row(analysis.factors) for each in treatments]
    inside = analysis.layout.within_tested(known)
    for each, settings, estimates, within in zip(treatments, known, predict(analysis, known), inside, strict=True):
        yield replace(each, predicted=estimates) if within and extended.as_tested(settings) == each.settings else each
