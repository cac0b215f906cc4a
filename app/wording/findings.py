"""The sentence for each kind of finding."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from app.lab.analysis import findings as found
from app.lab.analysis.findings import Finding, OddValue
from app.lab.analysis.fitted import Analysis
from app.lab.text.words import amount, counted, decimals_for, describe, listed
from app.lab.trial import Factor, Response, place

_APART = "so their effects can't be told apart"


def sentences(findings: Iterable[Finding | str], analysis: Analysis) -> list[str]:
    said = (each if isinstance(each, str) else _sentence(each, analysis) for each in findings)
    return list(dict.fromkeys(said))


def odd_value(odd: OddValue, factors: Sequence[Factor], responses: Sequence[Response]) -> str:
    """It needs no analysis, since the Data page looks for odd values after each edit."""
    response = next((each for each in responses if each.name == odd.response), Response(name=odd.response))
    if odd.expected is None:
        return odd.text
    expected = amount(odd.expected, response, decimals_for([odd.expected]))
    where = f" ({place(*odd.cell)})" if odd.cell else ""
    what = f"{response.label} of {amount(odd.value, response)} at {describe(factors, odd.settings)}{where}"
    if odd.mean_without is None:
        return f"{what} is far from the {expected} that the other treatments suggest."
    return f"{what} is far from its other replicates, which average {expected}."


def _sentence(finding: Finding, analysis: Analysis) -> str:
    labels = {quantity.name: quantity.label for quantity in analysis.quantities}

    def named(names: Sequence[str], most: int = 6) -> str:
        return listed((labels[name] for name in names), most)

    match finding:
        case found.Confounded():
            in_step = " Recommendations keep them in step." if finding.kept_in_step else ""
            return f"{named(finding.factors)} always changed together, {_APART}.{in_step}"
        case found.TooManyBlocks():
            return f"{finding.block or 'The round'} has {finding.levels:,} levels, which is too many to allow for."
        case found.ConfoundedWithBlock():
            return f"{finding.block or 'The round'} and {named(finding.factors)} always changed together, {_APART}."
        case found.Unlinked():
            return _unlinked(finding)
        case found.RoundsDisagree():
            return _disagreement(finding, analysis)
        case found.OddValue():
            return odd_value(finding, analysis.factors, analysis.responses)
        case found.OddValueKept(decides=True):
            hangs = "The pick hangs on it: without it another treatment leads. Check it before you go on."
            return f"{_sentence(finding.odd, analysis)} {hangs}"
        case found.OddValueKept():
            return f"{_sentence(finding.odd, analysis)} It is still in the data."
        case found.NotMeasured():
            return f"{finding.label} has no results, and is left out."
        case found.AssumedReplicates():
            return f"A mean that has an SE but no n is taken to be of {finding.n} replicates."
        case found.Shifted():
            return f"The estimates of {named(finding.responses)} allow for shifts between rounds or blocks."
        case found.NeverVaried():
            fit = analysis.fit_of(finding.response)
            return f"{fit.response.label} never varied from {fit.amount(fit.means[0])}, so it can't guide the pick."
        case found.PartlyMeasured():
            measured, total = len(analysis.fit_of(finding.response).rows), len(analysis.treatments)
            worst = " Settings at which it is unknown are judged as if it were at its worst." if finding.counts else ""
            return f"{labels[finding.response]} was measured in {measured} of {counted(total, 'treatment')}.{worst}"
        case found.OptionsDropped():
            why = "because nothing there meets the limits"
            return f"Not shown{_for(finding.level)}, {why}: {listed(finding.options, 20)}."
        case found.NoDifference():
            stay = "it stays" if len(finding.factors) == 1 else "each stays"
            names = named(finding.factors, 12)
            return f"{names} made no clear difference{_for(finding.level)}, so {stay} at a tested level."
        case found.TwoLevels():
            was, it = ("was", "it") if len(finding.factors) == 1 else ("were", "each")
            why = f"only two levels, which can't locate an optimum, so {it} stays on one of them"
            return f"{named(finding.factors, 12)} {was} tested at {why}."
    assert_never(finding)


def _for(level: str) -> str:
    return f" for {level}" if level else ""


def _round_name(label: str) -> str:
    return f"round {label}" if label[:1].isdigit() else label or "the unnamed round"


def _unlinked(finding: found.Unlinked) -> str:
    names = []
    for round_, *label in finding.parts:
        of_round = f" of {_round_name(round_)}" if finding.several_rounds else ""
        names.append(f"{finding.block} {label[0] or '(blank)'}{of_round}" if label else _round_name(round_))
    return (
        f"No treatment links {listed(names)}, so a shift between them can't be told from the treatments' own effects. "
        "Repeat one treatment in each."
    )


def _disagreement(finding: found.RoundsDisagree, analysis: Analysis) -> str:
    fit = analysis.fit_of(finding.response)
    means = listed(f"{fit.amount(mean)} in {_round_name(round_)}" for round_, mean in finding.means)
    others = f" So did {counted(finding.others, 'other treatment')}." if finding.others else ""
    treatment = describe(analysis.factors, finding.settings)
    return (
        f"{treatment} disagreed between rounds: {fit.response.label} was {means}.{others} Look for what else changed."
    )
