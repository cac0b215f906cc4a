"""The answer in plain words, for pages and the command line alike."""

from dataclasses import dataclass
from typing import Literal

from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.recommend.criteria import Criteria
from app.lab.recommend.recommendation import LevelAnswer, Point, Recommendations
from app.lab.text.words import counted, describe, listed
from app.wording.findings import sentences

LIKELY_BEST = 0.7
_VALIDATE = "Validate it beside your present treatment before you rely on it."


@dataclass(frozen=True)
class Answer:
    status: str
    tone: Literal["good", "fair", "poor"]
    headline: str
    reason: str
    next_step: str


def chance(share: float) -> str:
    """Rounded, and never certain."""
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def answer(analysis: Analysis, result: Recommendations, level: LevelAnswer) -> Answer:
    pick = level.picks[0]
    settings = describe(analysis.factors, pick.settings, with_given=False)
    criteria = Criteria(analysis, result.goals)
    deciding = criteria.deciding
    scope = f" for {level.name}" if level.name else ""
    if pick.unmet:
        return Answer(
            "Falls short",
            "poor",
            f"Nothing is expected to reach your limits{scope}. The nearest is {settings}.",
            f"It falls short of {listed(pick.unmet)}.",
            "Ease the limits, or test new ranges or factors.",
        )
    headline = f"For {level.name}, try {settings}." if level.name else f"Try {settings}."
    if level.basis == "model":
        if weak := listed(fit.response.label for fit in deciding if fit.verdict == "unreliable"):
            why = f"It is expected to beat every tested treatment, though this trial can't show that {weak}"
            return Answer("A lead", "fair", headline, f"{why} can be predicted between them.", _VALIDATE)
        if rough := listed(fit.response.label for fit in deciding if fit.verdict == "rough"):
            why = f"Predictions of {rough} are only rough, so take this as a lead."
            return Answer("Rough", "fair", headline, why, _VALIDATE)
        why = "The models predicted well the treatments that they had not seen."
        return Answer("Reliable", "good", headline, why, _VALIDATE)
    if level.clear:
        allowed = " that meets your limits" if result.goals.limits else ""
        why = f"It almost surely beats every other tested treatment{allowed}."
        winner = f"There is a clear winner among those tested{scope}: {settings}."
        return Answer("Clear winner", "good", winner, why, _VALIDATE)
    is_compared = len(level.leaders) > 1 and not _may_be_a_shift(deciding)
    if criteria.has_signal and is_compared and (level.leaders[0].chance_best or 0) >= LIKELY_BEST:
        return Answer(
            "Likely best", "good", headline, f"{_doubt(level, deciding)} So there is no clear winner.", _VALIDATE
        )
    likeliest = "The best tested was" if analysis.is_from_first_release else "The likeliest best is"
    return Answer(
        "No clear winner",
        "fair",
        f"There is no clear winner{scope}. {likeliest} {settings}.",
        _doubt(level, deciding),
        "Validate the leaders side by side, with more vessels each.",
    )


def _may_be_a_shift(deciding: list[ResponseFit]) -> bool:
    return any(len(set(fit.parts)) > 1 for fit in deciding)


def _doubt(level: LevelAnswer, deciding: list[ResponseFit]) -> str:
    leader = level.leaders[0]
    if len(level.leaders) == 1:
        return "There was no other treatment to compare it with."
    if any(fit.name not in leader.predicted or not leader.predicted[fit.name].covered for fit in deciding):
        return "Not every response was measured in it."
    odds = (
        f"Its chance of being the best of those tested is {chance(leader.chance_best)}. " if leader.chance_best else ""
    )
    if all(fit.differ is False for fit in deciding):
        return f"{odds}The treatments differ no more than their replicates do."
    if _may_be_a_shift(deciding):
        return f"{odds}Its lead may be a shift between rounds or blocks."
    if any(fit.variance is None for fit in deciding):
        return f"{odds}Without replicates, it is hard to tell whether its lead is real."
    return f"{odds}{counted(level.ties, 'other treatment')} can't be told from it." if level.ties else odds.strip()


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
    notes += sentences([*result.cautions, *analysis.cautions], analysis)
    for level in result.levels:
        notes += [f"{level.name}: {text}" if level.name else text for text in point_cautions(analysis, level.picks[0])]
    notes += sentences([*result.notes, *analysis.notes], analysis)
    return list(dict.fromkeys([*notes, *(each.next_step for each in answers)]))
