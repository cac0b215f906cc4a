"""The answer in plain words, for pages and the command line alike."""

from dataclasses import dataclass
from typing import Literal

from app.lab.analysis.fitting import Analysis, ResponseFit
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.recommendation import Level, Point, Recommendations
from app.lab.text.words import counted, describe, listed


@dataclass(frozen=True)
class Answer:
    status: str
    tone: Literal["good", "fair", "poor"]
    headline: str
    reason: str
    next_step: str


def answer(analysis: Analysis, result: Recommendations, level: Level) -> Answer:
    pick = level.picks[0]
    settings = describe(analysis.factors, pick.settings, with_given=False)
    deciding = Criteria(analysis, result.goals).deciding
    scope = f" for {level.name}" if level.name else ""
    if pick.unmet:
        nothing = "Nothing is expected to reach" if level.basis == "model" else "No tested treatment reached"
        return Answer(
            "Falls short",
            "poor",
            f"{nothing} your limits{scope}. The nearest is {settings}.",
            f"It falls short of {listed(pick.unmet)}.",
            "Ease the limits, or test new ranges or factors.",
        )
    if level.basis == "model":
        rough = listed(fit.response.label for fit in deciding if fit.verdict == "rough")
        return Answer(
            "Rough" if rough else "Reliable",
            "fair" if rough else "good",
            f"For {level.name}, try {settings}." if level.name else f"Try {settings}.",
            f"Predictions of {rough} are only rough, so take this as a lead."
            if rough
            else "The models predicted well the treatments that they had not seen.",
            "Validate it beside your present treatment before you rely on it.",
        )
    unreliable = listed(fit.response.label for fit in deciding if fit.verdict == "unreliable")
    unreliable = unreliable or f"the results of {level.name}"
    allowed = " that meets your limits" if result.goals.limits else ""
    why = f"At untested settings {unreliable} can't be predicted, so the pick is made among the tested treatments."
    if level.clear:
        return Answer(
            "Clear winner",
            "good",
            f"There is a clear winner among those tested{scope}: {settings}.",
            f"It beat every other treatment{allowed} by more than the replicates vary. {why}",
            "Validate it beside your present treatment before you rely on it.",
        )
    return Answer(
        "No clear winner",
        "fair",
        f"There is no clear winner{scope}. The best tested was {settings}.",
        f"{_doubt(level, deciding)} {why}",
        "Validate the leaders side by side, with more vessels each.",
    )


def _doubt(level: Level, deciding: list[ResponseFit]) -> str:
    if len(level.leaders) == 1:
        return "There was no other treatment to compare it with."
    if any(fit.name not in level.leaders[0].predicted for fit in deciding):
        return "Not every response was measured in it."
    if any(fit.variance is None for fit in deciding):
        return "Without replicates, there is no telling whether its lead is real."
    if not level.ties:
        linked = all(len(set(fit.parts)) < 2 for fit in deciding)
        return (
            "The treatments differ no more than their replicates do."
            if linked
            else "Its lead may be a shift between rounds or blocks."
        )
    return f"{counted(level.ties, 'other treatment')} can't be told from it."


def point_cautions(analysis: Analysis, point: Point) -> list[str]:
    """What to know about one recommendation."""
    labels = {quantity.name: quantity.label for quantity in analysis.quantities}
    cautions = [f"Falls short of {listed(point.unmet)}."] if point.unmet else []
    if not point.within_tested:
        cautions.append("These settings lie outside what was tested, so the predictions are guesses.")
    unknown = [
        f.response.label for f in analysis.fits if f.name not in point.predicted or not point.predicted[f.name].covered
    ]
    if unknown:
        cautions.append(f"{listed(unknown)} was not measured at settings like these.")
    if point.edges:
        ends = listed((f"the {end} {labels[name]}" for name, end in point.edges.items()), most=8)
        cautions.append(f"This is at the edge of what was tested, with {ends}. The next round should look beyond it.")
    return cautions


def all_notes(analysis: Analysis, result: Recommendations) -> list[str]:
    """Everything that is said beside the answer, most important first."""
    answers = [answer(analysis, result, level) for level in result.levels]
    notes = [text for each in answers for text in (each.headline, each.reason)]
    notes += [*result.cautions, *analysis.cautions]
    for level in result.levels:
        notes += [f"{level.name}: {text}" if level.name else text for text in point_cautions(analysis, level.picks[0])]
    return list(dict.fromkeys([*notes, *result.notes, *analysis.notes, *(each.next_step for each in answers)]))
