"""The dose-response plot: the estimate along one factor with its band, the observed means, and the pick."""

import numpy as np

from app.charts.dose_axis import on_dose_scale
from app.charts.theme import (
    ACCENT,
    ACCENT_SOFT,
    CONTRAST,
    Figure,
    axis,
    error_bars,
    figure,
    hover,
    line,
    marker,
    points,
)
from app.core.arrays import Indices
from app.core.stats.cross_validation import on_scale
from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.analysis.slices import Curve
from app.lab.recommend.recommendation import Point
from app.lab.text.words import amount, describe, titled

MOST_SERIES = 5


def dose_response_chart(analysis: Analysis, fit: ResponseFit, pick: Point, curve: Curve) -> Figure:
    """The curve holds the other factors at the pick, and stops where the tested region does."""
    layout, factor = analysis.layout, analysis.factors[curve.factor]
    inside = curve.within_tested if curve.within_tested.sum() > 1 else np.ones(len(curve.values), dtype=bool)
    # A gap in the tested region breaks the curve.
    runs = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    traces = []
    for place, (start, end) in enumerate(runs):
        doses, means = curve.values[start:end].tolist(), curve.means[start:end].tolist()
        low, high = on_scale(curve.intervals[start:end].T, fit.response.low, fit.response.high).tolist()
        band = line("90% range", doses + doses[::-1], low + high[::-1], "rgba(0,0,0,0)", showlegend=not place)
        hovers = [
            hover(f"{amount(dose, factor)}: estimate {fit.amount(mean)}")
            for dose, mean in zip(doses, means, strict=True)
        ]
        estimate = line("Estimate", doses, means, hovertext=hovers, hoverinfo="text", showlegend=not place)
        traces += [
            band | {"fill": "toself", "fillcolor": ACCENT_SOFT},
            estimate | {"line": {"color": ACCENT, "width": 2.5}},
        ]
    for series, (name, places) in enumerate(_series(analysis, fit, pick, curve.factor).items(), 1):
        traces.append(_observed(analysis, fit, curve.factor, name, places, series))
    if estimate_at_pick := pick.predicted.get(fit.name):
        ring = {"color": CONTRAST, "size": 16, "symbol": "circle-open", "line": {"width": 2.5}}
        words = hover(describe(analysis.factors, pick.settings), f"Estimate {fit.amount(estimate_at_pick.mean)}")
        traces.append(points("The pick", [pick.settings[curve.factor]], [estimate_at_pick.mean], [words], marker=ring))
    chart = figure(traces, axis(titled(factor)), axis(titled(fit.response)), 380)
    return on_dose_scale(chart, "x", factor, layout.scales[curve.factor], layout.x[:, curve.factor])


def _series(analysis: Analysis, fit: ResponseFit, pick: Point, across: int) -> dict[str, Indices]:
    """The treatments of the pick's option and given level, by their other settings if those are few."""
    layout = analysis.layout
    x, at_pick = layout.x[fit.rows], layout.encode([pick.settings])[0]
    given = [index for index, factor in enumerate(analysis.factors) if factor.given]
    elsewhere = [row for each in layout.options if layout.option_name(each) != pick.option for row in each.rows]
    own = [row for each in layout.options if layout.option_name(each) == pick.option for row in each.rows]
    # A control that fits every option belongs here only as this factor's dose of 0.
    belongs = np.isin(fit.rows, own) | (~np.isin(fit.rows, elsewhere) & (x[:, across] == 0))
    places = np.flatnonzero((x[:, given] == at_pick[given]).all(axis=1) & belongs)
    dosed = x[places][x[places, across] != 0]
    others = [index for index in range(x.shape[1]) if index != across and len(np.unique(dosed[:, index])) > 1]
    levels = np.unique(x[places][:, others], axis=0)
    if len(others) != 1 or len(levels) > MOST_SERIES:
        return {"Observed, at any other settings" if others else "Observed": places}
    factor, series = analysis.factors[others[0]], {}
    for (level,) in levels:
        here = places[x[places, others[0]] == level]
        series[f"Observed, {factor.label} {amount(analysis.treatments[fit.rows[here[0]]][others[0]], factor)}"] = here
    return series


def _observed(analysis: Analysis, fit: ResponseFit, across: int, name: str, places: Indices, series: int) -> Figure:
    means = [(analysis.treatments[fit.rows[p]], mean) for p in places.tolist() if (mean := fit.observed_at(p))]
    return points(
        name,
        (settings[across] for settings, _ in means),
        (mean.mean for _, mean in means),
        (
            hover(describe(analysis.factors, settings), f"Observed {mean.with_se(fit.decimals)}")
            for settings, mean in means
        ),
        marker=marker(series, size=10),
        error_y=error_bars(mean.se for _, mean in means),
        cliponaxis=False,
    )
