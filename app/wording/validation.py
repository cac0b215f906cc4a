"""A validation in words: how many vessels it needs, and how it went."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.lab.analysis.fitted import Analysis
from app.lab.recommend.goals import in_words
from app.lab.text.words import counted, describe, listed
from app.lab.validation.outcome import BEST_FIRST, Outcome, Validated, best_standing
from app.lab.validation.plan import VesselAdvice


@dataclass(frozen=True)
class Conclusion:
    headline: str
    detail: str


def vessel_advice(analysis: Analysis, advice: VesselAdvice) -> str:
    rival = "the control" if advice.against_control else "the runner-up"
    match advice.reason:
        case "no rival":
            return "With nothing to compare it with, this only checks the prediction."
        case "noise unknown":
            return "The trial doesn't show how much replicates vary, so this is a rule of thumb."
        case "no gain expected":
            return f"No gain over {rival} is expected, so this is a rule of thumb."
    fit = analysis.fit_of(advice.response)
    expected = f"the expected gain of {fit.amount(advice.expected_gain)} in {fit.response.label} over {rival}"
    if advice.reason == "enough":
        return f"That gives at least a 4 in 5 chance of showing {expected}."
    needed = f"about {counted(advice.needed, 'vessel')} each" if advice.needed > advice.vessels else "several rounds"
    return f"Even that may be too few: it would take {needed} to show {expected}."


def conclusion(analysis: Analysis, outcome: Outcome) -> Conclusion:
    if not outcome.by_level:
        return Conclusion(
            "With no control beside these treatments, there is no telling the gain.",
            "A whole round can run high or low, so only the predictions are checked below.",
        )
    each_level = [_of_level(analysis, own) for own in outcome.by_level.values()]
    if len(each_level) == 1:
        return each_level[0]
    standings = {name: best_standing(own) for name, own in outcome.by_level.items()}
    groups = [
        f"{standing} for {listed(name for name in standings if standings[name] == standing)}"
        for standing in BEST_FIRST
        if standing in standings.values()
    ]
    details = " ".join(each.detail for each in each_level[:4])
    return Conclusion(f"Against the control, the result was {'; '.join(groups)}.", details)


def _of_level(analysis: Analysis, compared: Sequence[Validated]) -> Conclusion:
    standing = best_standing(compared)
    leaders = [each for each in compared if each.finding == standing]
    name = describe(analysis.factors, leaders[0].settings)
    subject = f"{name} was" if len(leaders) == 1 else f"{len(leaders)} of {len(compared)} treatments were"
    results = [(fit, leaders[0].results[fit.name]) for fit in analysis.fits if fit.name in leaders[0].results]
    gains = [(fit, scored.observed, scored.gain) for fit, scored in results if scored.gain]
    headline = {
        "better": f"{subject} better than the control.",
        "worse": f"{subject} worse than the control.",
        "mixed": f"{subject} better than the control in some ways, and fell short in others.",
        "unclear": "There were too few vessels to tell whether there is a gain over the control.",
    }[standing]
    if standing == "unclear" and len(compared) == 1 and all(gain.is_small for *_, gain in gains):
        headline = "There is no gain over the control, or too little to matter."
    changes = (
        f"{fit.response.label} was {fit.amount(observed)} against the control's {fit.amount(gain.control)}"
        for fit, observed, gain in gains
    )
    unmet = f" It fell short of {listed(in_words(leaders[0].unmet, analysis.quantities))}." if leaders[0].unmet else ""
    return Conclusion(headline, f"With {name}, {listed(changes)}.{unmet}")
