"""What to expect from a treatment, with its 90% range."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.core.arrays import Array, Mask
from app.core.stats.cross_validation import floored, on_scale
from app.core.stats.scores import t_value
from app.lab.analysis.fitting import Analysis, ResponseFit
from app.lab.trial import Settings
from app.lab.trial.replicates import Mean

Basis = Literal["model", "tested"]
NORMAL_90 = 1.645


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None = None
    high: float | None = None
    """The 90% range for the mean of a new treatment at the trial's usual replication."""
    margin: float | None = None
    """Half that range's width, before it was cut to the response's scale."""
    n: int | None = None
    """The replicates behind a tested treatment's own mean. None for a model's prediction."""
    total: float | None = None
    """How many explants an observed percentage is out of."""
    covered: bool = True
    """False where the response was never measured at settings like these."""
    observed: Mean | None = None
    """What a tested treatment gave. `mean` differs from it where it allows for rounds or blocks."""


Estimates = dict[str, Estimate]


def expect(analysis: Analysis, basis: Basis, treatments: Sequence[Settings]) -> list[Estimates]:
    """Where the models can't be trusted, a tested treatment's own means are the better guide."""
    own = {s: observe(analysis, s) for s in treatments if basis == "tested" and s in analysis.layout.rows}
    others = [settings for settings in treatments if settings not in own]
    own.update(zip(others, predict(analysis, others), strict=True))
    return [own[settings] for settings in treatments]


def predict(analysis: Analysis, treatments: Sequence[Settings]) -> list[Estimates]:
    """The models' predictions for each treatment, by response name."""
    x = analysis.layout.encode(treatments)
    predictions: list[Estimates] = [{} for _ in treatments]
    for fit in analysis.fits if treatments else ():
        widths = margins(analysis, fit, x).tolist() if fit.assessment else [None] * len(x)
        columns = zip(expected(analysis, fit, x).tolist(), widths, covered(analysis, fit, x).tolist(), strict=True)
        for estimates, (mean, margin, inside) in zip(predictions, columns, strict=True):
            estimates[fit.name] = Estimate(mean, *ends(fit, mean, margin), margin, covered=inside)
    return predictions


def observe(analysis: Analysis, settings: Settings, fits: Sequence[ResponseFit] = ()) -> Estimates:
    """A tested treatment's own means, with ranges from the pooled replicate spread."""
    estimates, row = {}, analysis.layout.rows[settings]
    for fit in fits or analysis.fits:
        position = fit.positions.get(row)
        if position is not None:
            mean, margin = float(fit.means[position]), None
            if fit.variance:
                margin = t_value(fit.freedom) * float(
                    np.sqrt(fit.variance / fit.weights[position] * (1 + fit.n[position] / fit.usual_n))
                )
            low, high = ends(fit, mean, margin)
            estimates[fit.name] = Estimate(
                mean,
                low,
                high,
                margin,
                fit.n[position],
                fit.totals[position] or None,
                observed=fit.observed_at(position),
            )
    return estimates


def is_adjusted(fit: ResponseFit, estimate: Estimate | None) -> bool:
    """Whether it is a tested treatment's mean after allowing for rounds or blocks: neither observed nor predicted."""
    return bool(estimate and estimate.n and fit.shifted)


def expected(analysis: Analysis, fit: ResponseFit, x: Array) -> Array:
    means = analysis.models[fit.name].predict(x) if fit.state else np.full(len(x), fit.means.mean())
    return on_scale(means, fit.response.low, fit.response.high)


def margins(analysis: Analysis, fit: ResponseFit, x: Array) -> Array:
    """Half the width of each 90% range. However well the model did, a mean is no surer than its replicates allow."""
    assert fit.assessment is not None
    calibrated = fit.assessment.range_factor * floored(analysis.models[fit.name].spread(x), fit.means)
    widths: Array = np.maximum(calibrated, NORMAL_90 * np.sqrt((fit.variance or 0.0) / fit.usual_n))
    return widths


def covered(analysis: Analysis, fit: ResponseFit, x: Array) -> Mask:
    """Whether settings lie among those at which a response with gaps was measured."""
    inside = np.ones(len(x), dtype=bool)
    if len(fit.rows) < len(analysis.treatments):
        layout = analysis.layout
        for wanted, measured, tested, levels in zip(x.T, layout.x[fit.rows].T, layout.x.T, layout.levels, strict=True):
            if levels:
                inside &= np.isin(wanted, measured)
            else:
                within = np.clip(wanted, tested.min(), tested.max())
                inside &= (within >= measured.min()) & (within <= measured.max())
    return inside


def ends(fit: ResponseFit, mean: float, margin: float | None) -> tuple[float | None, float | None]:
    if margin is None:
        return None, None
    low, high = fit.response.low, fit.response.high
    return max(mean - margin, -np.inf if low is None else low), min(mean + margin, np.inf if high is None else high)
