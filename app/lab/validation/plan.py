"""Planning a validation: the control, the frozen predictions, and how many vessels it takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
from pydantic import BaseModel

from app.core.stats.scores import t_value
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.prediction import Estimates, predict
from app.lab.recommend.goals import Aim, Goals, Values
from app.lab.recommend.recommendation import Recommendations
from app.lab.trial import Setting, Settings
from app.lab.trial.controls import Controls
from app.lab.trial.plain_control import plain_controls

FEWEST_VESSELS, MOST_VESSELS, USUAL_VESSELS = 3, 30, 6
POWER_80 = 0.842
CAUTION = 1.2
"""The verdict draws each mean a little towards the others, which costs some power."""


class Terms(BaseModel):
    """What a validation is judged by, frozen when it was planned."""

    vessels: int
    goals: Goals
    named_controls: list[dict[str, Setting]] = []
    """Settings by factor key, where someone has said afterwards that the control was not the planned one."""


class Plan(BaseModel):
    """What a validation tests, and what was expected of it before it was grown."""

    treatments: list[Settings]
    predictions: list[Estimates]
    controls: list[Settings]
    """One for each given level at most."""
    vessels: int
    goals: Goals


@dataclass(frozen=True)
class VesselAdvice:
    vessels: int
    reason: Literal["no rival", "noise unknown", "no gain expected", "enough", "too few"]
    against_control: bool = False
    response: str = ""
    expected_gain: float = 0.0
    needed: int = 0
    """How many it would take, where that is more than can be advised."""


def make_plan(
    analysis: Analysis, result: Recommendations, chosen: Sequence[Settings], present: Controls, vessels: int
) -> Plan:
    """Each given level that is tested has its own control, since a gain is only ever within one."""
    controls = list(dict.fromkeys(filter(None, map(present.at, chosen))))
    treatments = list(dict.fromkeys([*chosen, *controls]))
    return Plan(
        treatments=treatments,
        predictions=predict(analysis, treatments),
        controls=controls,
        vessels=vessels,
        goals=result.goals,
    )


def at_level(analysis: Analysis, settings: Settings, like: Settings) -> Settings:
    return tuple(b if factor.given else a for factor, a, b in zip(analysis.factors, settings, like, strict=True))


def likely_control(analysis: Analysis, chosen: Sequence[Settings]) -> Settings:
    """A guess at the lab's present treatment: the most repeated, or the trial's plain control, or the middle."""
    layout, n = analysis.layout, np.zeros(len(analysis.treatments))
    for fit in analysis.fits:
        n[fit.rows] = np.maximum(n[fit.rows], fit.n)
    rows = np.flatnonzero([settings not in chosen for settings in analysis.treatments])
    if not len(rows):
        return analysis.treatments[-1]
    if n[rows].max() >= 2 * np.median(n):
        return analysis.treatments[int(rows[n[rows].argmax()])]
    plain = plain_controls(layout).get(layout.level_of(chosen[0]))
    if plain and plain not in chosen:
        return plain
    leader = layout.encode(chosen[:1])[0]
    for option in layout.options:
        own = np.intersect1d(rows, option.rows)
        if len(own) and all(index in option.factors or layout.levels[index] for index in np.flatnonzero(leader)):
            rows = own
            break
    x = layout.x[rows][:, np.array(layout.levels) == 0]
    offsets = np.abs(x - np.median(x, axis=0)) / np.maximum(np.ptp(x, axis=0), 1e-12)
    return analysis.treatments[int(rows[offsets.sum(axis=1).argmin()])]


def gain(aim: Aim, value: Values, control: Values) -> Values:
    """How much better a value is than the control's, in the response's unit."""
    return aim.merit(value) - aim.merit(control)


def coverage(comparisons: int) -> float:
    """Each gain's range is widened so that all of a response's ranges hold together 90% of the time."""
    return 1 - 0.1 / max(comparisons, 1)


def advise(analysis: Analysis, plan: Plan) -> VesselAdvice:
    """Enough vessels to show, 4 times in 5, the first treatment's clearest expected gain over its rival."""
    first, has_control = plan.treatments[0], bool(plan.controls)
    level = analysis.layout.level_of(first)
    rivals = [s for s in (*plan.controls, *plan.treatments) if s != first and analysis.layout.level_of(s) == level]
    if not rivals:
        return VesselAdvice(USUAL_VESSELS, "no rival")
    fits = [fit for fit in analysis.fits if fit.variance and fit.varies and plan.goals.aim(fit.response).counts]
    if not fits:
        return VesselAdvice(USUAL_VESSELS, "noise unknown")
    x = analysis.layout.encode([first, rivals[0]])
    sizes = np.arange(max(FEWEST_VESSELS, min(fits[0].usual_n, USUAL_VESSELS)), MOST_VESSELS + 1)
    tests = coverage(len(plan.treatments) - len(plan.controls))
    reach = np.array([t_value(len(plan.treatments) * (size - 1), tests) for size in sizes]) + POWER_80
    advice = []
    for fit in fits:
        surrogate = analysis.surrogates[fit.name]
        expected = gain(plan.goals.aim(fit.response), *surrogate.estimate(x).tolist())
        if expected > 0:
            # The variance of the difference has a part that more vessels divide, and a part that is the batch's own.
            few, many = (surrogate.sampling_variance(x, vessels).sum() for vessels in (4, 10**6))
            enough = sizes[CAUTION * reach**2 * (4 * (few - many) / sizes + many) <= expected**2]
            needed = int(enough[0]) if len(enough) else ceil(min(CAUTION * reach[-1] ** 2 * 4 * few / expected**2, 1e6))
            advice.append((not len(enough), needed, -expected / np.sqrt(few), fit.name, expected))
    if not advice:
        return VesselAdvice(USUAL_VESSELS, "no gain expected", has_control)
    too_few, needed, _, response, expected = min(advice)
    if too_few:
        return VesselAdvice(MOST_VESSELS, "too few", has_control, response, expected, needed)
    return VesselAdvice(needed, "enough", has_control, response, expected)
