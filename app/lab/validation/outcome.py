"""How a validation went: the gain over the control, and whether each prediction held."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from app.core.arrays import Array
from app.core.models.surrogates import with_other_replication
from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.analysis.fitting import measured_layout
from app.lab.analysis.prediction import Estimate, interval, predict
from app.lab.recommend.goals import Aim, Limit
from app.lab.trial import Settings, Trial
from app.lab.trial.replicates import Mean, Replicate, by_treatment, observed_mean, replicates
from app.lab.validation.gains import true_mean_draws
from app.lab.validation.plan import Plan, coverage, gain

Standing = Literal["better", "worse", "mixed", "unclear"]
"""Against the control."""
BEST_FIRST: tuple[Standing, ...] = ("better", "mixed", "unclear", "worse")
SMALL = 0.1
"""A gain below this share of the trial's range isn't worth another round."""


@dataclass(frozen=True)
class Gain:
    difference: float
    """The treatment's observed mean less the control's."""
    margin: float | None
    """Half the width of the true difference's 90% range."""
    finding: Standing
    control: float
    """The control's observed mean."""
    is_small: bool = False
    """Whether it is surely too small to matter."""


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
        if self.predicted is None or self.predicted.low is None or self.predicted.high is None:
            return None
        return self.predicted.low - 1e-9 <= self.observed <= self.predicted.high + 1e-9


@dataclass(frozen=True)
class Validated:
    settings: Settings
    is_control: bool
    as_planned: bool
    within_tested: bool
    results: dict[str, Scored]
    unmet: tuple[Limit, ...] = ()
    """The user's limits that its results break."""

    @property
    def finding(self) -> Standing | None:
        findings = {result.gain.finding for result in self.results.values() if result.gain}
        sure = findings - {"unclear"}
        if len(sure) > 1 or ("better" in sure and self.unmet):
            return "mixed"
        return next(iter(sure), "unclear") if findings else None


@dataclass(frozen=True)
class Outcome:
    treatments: list[Validated]
    unscored: list[Settings]
    by_level: dict[str, list[Validated]]
    """Those that had a control, by the name of their given level."""

    @property
    def finding(self) -> Standing | None:
        standings = {best_standing(own) for own in self.by_level.values()}
        return "mixed" if len(standings) > 1 else next(iter(standings), None)

    def compares(self, response: str) -> bool:
        """Whether a response was judged against a control. One with no weight is not."""
        return any(each.results[response].gain for each in self.treatments if response in each.results)

    def held(self, response: str) -> tuple[int, int]:
        """How many of a response's predictions held, and how many could be judged."""
        verdicts = [each.results[response].held for each in self.treatments if response in each.results]
        return verdicts.count(True), len(verdicts) - verdicts.count(None)


def best_standing(compared: Sequence[Validated]) -> Standing:
    return next(standing for standing in BEST_FIRST if any(each.finding == standing for each in compared))


def judge_validation(analysis: Analysis, plan: Plan, scored: Trial) -> Outcome:
    """`analysis` is the frozen one, and `scored` holds the validation round alone, in that analysis's columns."""
    layout = measured_layout(replace(scored, factors=analysis.factors))
    order = {settings: index for index, settings in enumerate(plan.treatments)}
    treatments = sorted(layout.treatments, key=lambda s: (s in plan.controls, order.get(s, len(order))))
    unplanned = [settings for settings in treatments if settings not in order]
    frozen = dict(zip([*plan.treatments, *unplanned], [*plan.predictions, *predict(analysis, unplanned)], strict=True))
    controls = {layout.level_of(settings): settings for settings in plan.controls if settings in layout.rows}
    comparisons = len(treatments) - len(controls)

    results: dict[Settings, dict[str, Scored]] = {settings: {} for settings in treatments}
    for fit in analysis.fits:
        vessels, aim = replicates(scored, fit.name), plan.goals.aim(fit.response)
        groups = {group[0].settings: group for group in by_treatment(vessels)}
        for settings, own in groups.items():
            control, against = controls.get(layout.level_of(settings)), None
            if control in groups and control != settings and aim.counts:
                against = _gain(fit, aim, own, groups[control], true_mean_draws(fit, vessels), comparisons)
            n, predicted = sum(each.n for each in own), frozen[settings].get(fit.name)
            predicted = predicted and _for_replicates(analysis, fit, settings, predicted, n)
            results[settings][fit.name] = Scored(observed_mean(own, fit.name), n, predicted, against)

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
    by_level: dict[str, list[Validated]] = {}
    for each in (each for each in validated if each.finding):
        by_level.setdefault(analysis.layout.level_name(each.settings), []).append(each)
    return Outcome(validated, unscored, by_level)


def _unmet(analysis: Analysis, plan: Plan, results: dict[str, Scored]) -> tuple[Limit, ...]:
    means = np.array([results[fit.name].observed if fit.name in results else np.nan for fit in analysis.fits])
    bounds = plan.goals.bounds(analysis.responses)
    return tuple(limit for limit, bound in bounds.items() if bound.excess(bound.totals(means)))


def _for_replicates(analysis: Analysis, fit: ResponseFit, settings: Settings, frozen: Estimate, n: int) -> Estimate:
    """A frozen estimate, with its range for `n` vessels in place of the trial's usual number."""
    if frozen.margin is None or n == fit.usual_n:
        return frozen
    if analysis.is_from_first_release:  # Its estimate may be a treatment's own mean, which no model gives again.
        margin = float(with_other_replication(np.array(frozen.margin), fit.variance or 0.0, fit.usual_n, n))
        ends = [frozen.mean - margin, frozen.mean + margin]
    else:
        ends = analysis.surrogates[fit.name].prediction_interval(analysis.layout.encode([settings]), n)[0].tolist()
    low, high, width = interval(fit, frozen.mean, *ends)
    return replace(frozen, low=low, high=high, margin=width)


def _gain(
    fit: ResponseFit,
    aim: Aim,
    ours: Sequence[Replicate],
    control: Sequence[Replicate],
    draws: dict[Settings, Array],
    comparisons: int,
) -> Gain:
    mean, of_control = (observed_mean(each, fit.name).mean for each in (ours, control))
    if min(sum(each.n for each in own) for own in (ours, control)) < 2:
        return Gain(mean - of_control, None, "unclear", of_control)
    tail = (1 - coverage(comparisons)) / 2
    low, high = np.quantile(gain(aim, draws[ours[0].settings], draws[control[0].settings]), [tail, 1 - tail]).tolist()
    standing: Standing = "better" if low > 0 else "worse" if high < 0 else "unclear"
    is_small = bool(max(-low, high) < SMALL * np.ptp(fit.means))
    return Gain(mean - of_control, (high - low) / 2, standing, of_control, is_small)
