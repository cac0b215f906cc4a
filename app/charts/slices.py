"""Response curves and contour maps. What lies outside the tested region is dotted or veiled."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from app.charts.dose_axis import on_dose_scale
from app.charts.theme import (
    ACCENT,
    ACCENT_SOFT,
    CONTRAST,
    GREY,
    HEAT,
    INK,
    Figure,
    axis,
    figure,
    hover,
    line,
    points,
    text,
)
from app.core.arrays import Mask
from app.core.stats.cross_validation import on_scale
from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.analysis.slices import Curve, Surface
from app.lab.text.words import amount, describe, settings_json, titled
from app.lab.trial import Goal, Settings


def _tested(
    analysis: Analysis, fit: ResponseFit, rows: Mask, name: str, x: int, y: int | None, **style: object
) -> Figure:
    """Some of the response's treatments, with a factor across, and another factor or their mean up."""
    tested = [
        (analysis.treatments[row], mean)
        for row, mean, kept in zip(fit.rows, fit.means.tolist(), rows, strict=True)
        if kept
    ]
    names = [describe(analysis.factors, settings) for settings, _ in tested]
    return points(
        name,
        (settings[x] for settings, _ in tested),
        (mean if y is None else settings[y] for settings, mean in tested),
        (hover(words, f"{fit.means_are} {fit.amount(mean)}") for words, (_, mean) in zip(names, tested, strict=True)),
        marker={"size": 7, "color": INK, **style},
        customdata=[[settings_json(settings), words] for words, (settings, _) in zip(names, tested, strict=True)],
        cliponaxis=False,
    )


def _in_slice(analysis: Analysis, fit: ResponseFit, settings: Settings, free: list[int]) -> Mask:
    same: Mask = np.delete(analysis.layout.x[fit.rows] == analysis.layout.encode([settings]), free, axis=1).all(axis=1)
    return same


def curve_charts(analysis: Analysis, fit: ResponseFit, settings: Settings, curves: Sequence[Curve]) -> list[Figure]:
    """Plot a response curve for each factor, all on one scale, so that a factor which does little looks flat."""
    figures = [_curve_chart(analysis, fit, settings, curve) for curve in curves]
    values = [y for each in figures for trace in each["data"] for y in trace["y"] if y is not None]
    for each in figures:
        pad = 0.05 * (max(values) - min(values))
        each["layout"]["yaxis"]["range"] = [min(values) - pad, max(values) + pad]
    return figures


def _curve_chart(analysis: Analysis, fit: ResponseFit, settings: Settings, curve: Curve) -> Figure:
    factor, values = analysis.factors[curve.factor], curve.values.tolist()
    low, high = on_scale(curve.intervals.T, fit.response.low, fit.response.high)
    band = line("90% range", values + values[::-1], [*low.tolist(), *high[::-1].tolist()], "rgba(0,0,0,0)")
    hovers = [hover(f"{amount(v, factor)}: {fit.amount(mean)}") for v, mean in zip(values, curve.means, strict=True)]
    inside = [mean if within else None for mean, within in zip(curve.means.tolist(), curve.within_tested, strict=True)]
    traces = [
        band | {"fill": "toself", "fillcolor": ACCENT_SOFT},
        line("Untested", values, curve.means.tolist(), GREY, "dot", hovertext=hovers, hoverinfo="text"),
        line("Predicted", values, inside, line={"color": ACCENT, "width": 2.5}),
        _tested(analysis, fit, _in_slice(analysis, fit, settings, [curve.factor]), "Tested", curve.factor, None),
    ]
    at = settings[curve.factor]
    now = {
        "type": "line",
        "x0": at,
        "x1": at,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": CONTRAST, "width": 1.5},
    }
    chart = figure(traces, axis(titled(factor)), axis(titled(fit.response)), 260, showlegend=False, shapes=[now])
    return _on_its_scale(chart, "x", analysis, curve.factor)


def _on_its_scale(chart: Figure, side: Literal["x", "y"], analysis: Analysis, factor: int) -> Figure:
    layout = analysis.layout
    return on_dose_scale(chart, side, layout.factors[factor], layout.scales[factor], layout.x[:, factor])


def _veil(surface: Surface) -> Figure:
    """Grey rectangles over each run of cells that has an untested corner."""
    inside, across, up = surface.within_tested, surface.across.tolist(), surface.up.tolist()
    untested = ~(inside[1:, 1:] & inside[1:, :-1] & inside[:-1, 1:] & inside[:-1, :-1])
    x: list[float | None] = []
    y: list[float | None] = []
    for row, cells in enumerate(untested):
        for start, end in np.flatnonzero(np.diff(cells, prepend=False, append=False)).reshape(-1, 2):
            x += [across[start], across[end], across[end], across[start], None]
            y += [up[row], up[row], up[row + 1], up[row + 1], None]
    return points("Untested", x, y, mode="none", fill="toself", fillcolor="rgba(214,214,214,0.8)")


def contour_chart(analysis: Analysis, fit: ResponseFit, settings: Settings, surface: Surface, goal: Goal) -> Figure:
    (across, up), layout = surface.factors, analysis.layout
    grid = {"x": surface.across.tolist(), "y": surface.up.tolist(), "showscale": False}
    contour = grid | {
        "type": "contour",
        "z": surface.means.round(fit.decimals + 2).tolist(),
        "colorscale": HEAT,
        "reversescale": goal == "minimize",
        "contours": {"showlabels": True, "labelfont": {"size": 11, "color": INK}},
        "line": {"color": "white", "width": 0.7},
        "showscale": True,
        "colorbar": {
            "title": {"text": text(titled(fit.response)), "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
        },
        "text": [[f"{x:.3g}, {y:.3g}" for x in surface.across] for y in surface.up],
        "hovertemplate": f"%{{text}}: %{{z:.{fit.decimals}f}}<extra></extra>",
    }
    here = _in_slice(analysis, fit, settings, [across, up])
    level = np.array([layout.level_of(analysis.treatments[row]) == layout.level_of(settings) for row in fit.rows])
    ring = {"color": CONTRAST, "size": 16, "symbol": "circle-open", "line": {"width": 2.5}}
    traces = [
        contour,
        _veil(surface),
        _tested(analysis, fit, level & ~here, "Tested with other settings", across, up, symbol="circle-open"),
        _tested(analysis, fit, here, "Tested", across, up, line={"color": "white", "width": 1}),
        points("The sliders", [settings[across]], [settings[up]], marker=ring, cliponaxis=False),
    ]
    x, y = (
        axis(titled(analysis.factors[factor]), range=[values[0], values[-1]], showgrid=False)
        for factor, values in ((across, grid["x"]), (up, grid["y"]))
    )
    return _on_its_scale(_on_its_scale(figure(traces, x, y, 440), "x", analysis, across), "y", analysis, up)
