"""How a validation went: the gain over the control, and whether each prediction held."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np

from app.core.stats.scores import t_value
from app.lab.analysis.fitting import Analysis, ResponseFit, measured_layout
from app.lab.analysis.prediction import NORMAL_90, Estimate, ends, expect
from app.lab.analysis.summary import Summary, summarise
from app.lab.recommend.goals import Aim
from app.lab.text.words import describe, listed
from app.lab.trial import Settings, Trial
from app.lab.trial.replicates import Mean, replicates
from app.lab.validation.plan import Plan, coverage, gain

Finding = Literal["better", "worse", "mixed", "unclear"]
BEST_FIRST: tuple[Finding, ...] = ("better", "mixed", "unclear", "worse")
SMALL = 0.1
"""A gain below this share of the trial's range isn't worth another round."""


@dataclass(frozen=True)
class Gain:
    difference: float
    """The treatment's mean less the control's."""
    margin: float | None
    finding: Finding
    control: float
    """The control's observed mean."""
    adjusted: bool
    """Whether the difference allows for blocks, and so is an estimate."""


@dataclass(frozen=True)
class Scored:
    """One response in one treatment."""

    mean: Mean
    n: int
    """The replicates that it is taken to have, even if it was printed without them."""
    predicted: Estimate | None
    """With its range for this many replicates."""
    gain: Gain | None

    @property
    def observed(self) -> float:
        return self.mean.mean

    @property
    def held(self) -> bool | None:
        if self.predicted is None or self.predicted.margin is None:
            return None
        return abs(self.observed - self.predicted.mean) <= self.predicted.margin + 1e-9


@dataclass(frozen=True)
class Validated:
    settings: Settings
    is_control: bool
    as_planned: bool
    within_tested: bool
    results: dict[str, Scored]
    unmet: tuple[str, ...] = ()
    """The user's limits that its results break, in words."""

    @property
    def finding(self) -> Finding | None:
        findings = {result.gain.finding for result in self.results.values() if result.gain}
        sure = findings - {"unclear"}
        if len(sure) > 1 or ("better" in sure and self.unmet):
            return "mixed"
        return next(iter(sure), "unclear") if findings else None


@dataclass(frozen=True)
class Outcome:
    treatments: list[Validated]
    unscored: list[Settings]
    finding: Finding | None
    headline: str
    detail: str

    def held(self, response: str) -> tuple[int, int]:
        """How many of a response's predictions held, and how many could be judged."""
        verdicts = [each.results[response].held for each in self.treatments if response in each.results]
        return verdicts.count(True), len(verdicts) - verdicts.count(None)


def judge_validation(analysis: Analysis, plan: Plan, scored: Trial) -> Outcome:
    """`analysis` is the frozen one, and `scored` holds the validation round alone."""
    width = len(analysis.factors)  # A factor that was added later is unknown to the frozen analysis.
    rows = tuple(replace(row, settings=row.settings[:width]) for row in scored.observations)
    scored = replace(scored, factors=analysis.factors, observations=rows)
    layout = measured_layout(scored)
    order = {settings: index for index, settings in enumerate(plan.treatments)}
    treatments = sorted(layout.treatments, key=lambda s: (s in plan.controls, order.get(s, len(order))))
    frozen = dict(zip(treatments, expect(analysis, plan.basis, treatments), strict=True))
    frozen.update(zip(plan.treatments, plan.predictions, strict=True))
    controls = {
        layout.level_of(settings): layout.rows[settings] for settings in plan.controls if settings in layout.rows
    }

    results: dict[Settings, dict[str, Scored]] = {settings: {} for settings in treatments}
    for fit in analysis.fits:
        if not (found := replicates(scored, fit.name)):
            continue
        summary, aim = summarise(fit.response, found, layout), plan.goals.aim(fit.response)
        for position, row in enumerate(summary.rows):
            settings, n = layout.treatments[row], summary.n[position]
            control = summary.positions.get(controls.get(layout.level_of(settings), -1))
            against = None
            if control is not None and control != position and aim.counts:
                against = _gain(fit, summary, aim, position, control, len(treatments) - len(controls))
            predicted = frozen[settings].get(fit.name)
            mean = summary.observed[position]
            results[settings][fit.name] = Scored(mean, n, predicted and _for_replicates(fit, predicted, n), against)

    inside = analysis.layout.within_tested(treatments).tolist()
    validated = [
        Validated(
            settings,
            settings in plan.controls,
            settings in order,
            within,
            results[settings],
            _unmet(analysis, plan, results[settings]),
        )
        for settings, within in zip(treatments, inside, strict=True)
    ]
    unscored = [settings for settings in plan.treatments if settings not in layout.rows]
    return Outcome(validated, unscored, *_conclusion(analysis, validated))


def _unmet(analysis: Analysis, plan: Plan, results: dict[str, Scored]) -> tuple[str, ...]:
    means = np.array([results[fit.name].observed if fit.name in results else np.nan for fit in analysis.fits])
    broken = (
        limit for limit, bound in plan.goals.bounds(analysis.responses).items() if bound.excess(bound.totals(means))
    )
    return tuple(limit.describe(analysis.quantities) for limit in broken)


def _for_replicates(fit: ResponseFit, estimate: Estimate, n: int) -> Estimate:
    """Swap the noise of the trial's usual replication for that of `n` replicates."""
    if estimate.margin is None or not fit.variance:
        return estimate
    noise = NORMAL_90**2 * fit.variance
    margin = sqrt(max(estimate.margin**2 - noise / fit.usual_n, 0) + noise / n)
    low, high = ends(fit, estimate.mean, margin)
    return replace(estimate, low=low, high=high, margin=margin)


def _gain(fit: ResponseFit, summary: Summary, aim: Aim, position: int, control: int, comparisons: int) -> Gain:
    """A t test within the round. A few vessels can agree by luck, so the trial's spread is used if it is larger."""
    ours, theirs = float(summary.means[position]), float(summary.means[control])
    of_control = summary.observed[control].mean
    variance, freedom = max((each.variance or 0.0, each.freedom) for each in (summary, fit))
    if not variance or min(summary.n[position], summary.n[control]) < 2:
        return Gain(ours - theirs, None, "unclear", of_control, summary.shifted)
    error = sqrt(sum(max(variance / summary.n[each], summary.noise[each]) for each in (position, control)))
    margin, size = t_value(freedom, coverage(comparisons)) * error, gain(aim, ours, theirs)
    finding: Finding = "better" if size > margin else "worse" if size < -margin else "unclear"
    return Gain(ours - theirs, margin, finding, of_control, summary.shifted)


def _conclusion(analysis: Analysis, validated: list[Validated]) -> tuple[Finding | None, str, str]:
    compared = [each for each in validated if each.finding]
    if not compared:
        return (
            None,
            "With no control beside these treatments, there is no telling the gain.",
            "A whole round can run high or low, so only the predictions are checked below.",
        )
    levels: dict[str, list[Validated]] = {}
    for each in compared:
        levels.setdefault(analysis.layout.level_name(each.settings), []).append(each)
    found = {name: _level_conclusion(analysis, own) for name, own in levels.items()}
    if len(found) == 1:
        return next(iter(found.values()))
    findings = {finding for finding, _, _ in found.values()}
    groups = [f"{f} for {listed(name for name in found if found[name][0] == f)}" for f in BEST_FIRST if f in findings]
    finding = findings.pop() if len(findings) == 1 else "mixed"
    details = " ".join(detail for _, _, detail in list(found.values())[:4])
    return finding, f"Against the control, the result was {'; '.join(groups)}.", details


def _level_conclusion(analysis: Analysis, compared: list[Validated]) -> tuple[Finding, str, str]:
    finding = next(finding for finding in BEST_FIRST if any(each.finding == finding for each in compared))
    leaders = [each for each in compared if each.finding == finding]
    name = describe(analysis.factors, leaders[0].settings)
    subject = f"{name} was" if len(leaders) == 1 else f"{len(leaders)} of {len(compared)} treatments were"
    headline = {
        "better": f"{subject} better than the control.",
        "worse": f"{subject} worse than the control.",
        "mixed": f"{subject} better than the control in some ways, and fell short in others.",
        "unclear": "There were too few vessels to tell whether there is a gain over the control.",
    }[finding]
    gains = [(f, s.observed, s.gain) for f in analysis.fits if (s := leaders[0].results.get(f.name)) and s.gain]
    if len(compared) == 1 and all(
        g.margin and abs(g.difference) + g.margin < SMALL * np.ptp(f.means) for f, _, g in gains
    ):
        headline = headline if finding != "unclear" else "There is no gain over the control, or too little to matter."
    changes = (
        f"{f.response.label} was {f.amount(seen)} against the control's {f.amount(g.control)}" for f, seen, g in gains
    )
    unmet = f" It fell short of {listed(leaders[0].unmet)}." if leaders[0].unmet else ""
    adjusted = listed(f.response.label for f, _, g in gains if g.adjusted)
    blocks = f" The difference in {adjusted} is an estimate, which allows for blocks." if adjusted else ""
    return finding, headline, f"With {name}, {listed(changes)}.{blocks}{unmet}"
