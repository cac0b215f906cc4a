"""Planning a validation: the control, the frozen predictions, and how many vessels it takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from pydantic import BaseModel

from app.core.stats.scores import t_value
from app.lab.analysis.fitting import Analysis
from app.lab.analysis.prediction import Basis, Estimates, expect
from app.lab.recommend.goals import Aim, Goals
from app.lab.recommend.recommendation import Recommendations
from app.lab.text.words import counted
from app.lab.trial import Setting, Settings
from app.lab.trial.controls import Controls

FEWEST_VESSELS, MOST_VESSELS, USUAL_VESSELS = 3, 30, 6
POWER_80 = 0.842
CAUTION = 1.2
"""A gain is judged by the larger of the trial's spread and the round's own, which costs a little power."""


class Terms(BaseModel):
    """What a validation is judged by, frozen when it was planned."""

    vessels: int
    goals: Goals
    basis: Basis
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
    basis: Basis


@dataclass(frozen=True)
class Advice:
    vessels: int
    reason: str


def make_plan(
    analysis: Analysis, result: Recommendations, chosen: Sequence[Settings], present: Controls, vessels: int
) -> Plan:
    """Each given level that is tested has its own control, since a gain is only ever within one."""
    controls = list(dict.fromkeys(filter(None, map(present.at, chosen))))
    treatments = list(dict.fromkeys([*chosen, *controls]))
    return Plan(
        treatments=treatments,
        predictions=[expect(analysis, result.basis_for(analysis.layout.level_name(s)), [s])[0] for s in treatments],
        controls=controls,
        vessels=vessels,
        goals=result.goals,
        basis=result.basis,
    )


def at_level(analysis: Analysis, settings: Settings, like: Settings) -> Settings:
    return tuple(b if factor.given else a for factor, a, b in zip(analysis.factors, settings, like, strict=True))


def likely_control(analysis: Analysis, chosen: Sequence[Settings]) -> Settings:
    """A guess at the lab's present treatment. Trials are built around it, so it is the most repeated, or the middle."""
    layout, n = analysis.layout, np.zeros(len(analysis.treatments))
    for fit in analysis.fits:
        n[fit.rows] = np.maximum(n[fit.rows], fit.n)
    rows = np.flatnonzero([settings not in chosen for settings in analysis.treatments])
    if not len(rows):
        return analysis.treatments[-1]
    if n[rows].max() >= 2 * np.median(n):
        return analysis.treatments[int(rows[n[rows].argmax()])]
    leader = layout.encode(chosen[:1])[0]
    for option in layout.options:
        own = np.intersect1d(rows, option.rows)
        if len(own) and all(index in option.factors or layout.levels[index] for index in np.flatnonzero(leader)):
            rows = own
            break
    x = layout.x[rows][:, np.array(layout.levels) == 0]
    offsets = np.abs(x - np.median(x, axis=0)) / np.maximum(np.ptp(x, axis=0), 1e-12)
    return analysis.treatments[int(rows[offsets.sum(axis=1).argmin()])]


def gain(aim: Aim, value: float, control: float) -> float:
    """How much better a value is than the control's, in the response's unit."""
    if aim.goal == "target":
        return abs(control - (aim.target or 0)) - abs(value - (aim.target or 0))
    return control - value if aim.goal == "minimize" else value - control


def coverage(comparisons: int) -> float:
    """Each gain's range is widened so that all of a response's ranges hold together 90% of the time."""
    return 1 - 0.1 / max(comparisons, 1)


def advise(analysis: Analysis, plan: Plan) -> Advice:
    """Enough vessels to show, 4 times in 5, the first treatment's clearest expected gain over its rival."""
    first = plan.treatments[0]
    level = analysis.layout.level_of(first)
    rivals = [s for s in (*plan.controls, *plan.treatments) if s != first and analysis.layout.level_of(s) == level]
    if not rivals:
        return Advice(USUAL_VESSELS, "With nothing to compare it with, this only checks the prediction.")
    ours, theirs = plan.predictions[0], plan.predictions[plan.treatments.index(rivals[0])]
    rival = "the control" if plan.controls else "the runner-up"
    fits = [
        f for f in analysis.fits if f.variance and plan.goals.aim(f.response).counts and f.name in {*ours} & {*theirs}
    ]
    if not fits:
        return Advice(USUAL_VESSELS, "The trial doesn't show how much replicates vary, so this is a rule of thumb.")
    gains = [gain(plan.goals.aim(f.response), ours[f.name].mean, theirs[f.name].mean) for f in fits]
    size, best = max((g / np.sqrt(f.variance or 1), i) for i, (f, g) in enumerate(zip(fits, gains, strict=True)))
    if size <= 0:
        return Advice(USUAL_VESSELS, f"No gain over {rival} is expected, so this is a rule of thumb.")
    fit, count = fits[best], len(plan.treatments)
    expected = f"the expected gain of {fit.amount(gains[best])} in {fit.response.label} over {rival}"
    # A winner's lead is flattered by having been picked, so a validation is no smaller than the trial was.
    for vessels in range(max(FEWEST_VESSELS, min(fit.usual_n, USUAL_VESSELS)), MOST_VESSELS + 1):
        needed = (
            2
            * CAUTION
            * ((t_value(count * (vessels - 1), coverage(count - len(plan.controls))) + POWER_80) / size) ** 2
        )
        if vessels >= needed:
            return Advice(vessels, f"That gives at least a 4 in 5 chance of showing {expected}.")
    about = counted(ceil(min(needed, 1e6)), "vessel")
    return Advice(MOST_VESSELS, f"Even that may be too few: it would take about {about} each to show {expected}.")
