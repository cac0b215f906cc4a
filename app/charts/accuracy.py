"""Predicted against observed."""

from collections.abc import Sequence

import numpy as np

from app.charts.theme import CONTRAST, GREY, Figure, axis, error_bars, figure, hover, line, marker, points
from app.lab.analysis.assessment import Assessment
from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.text.words import describe, titled
from app.lab.validation.outcome import Outcome

MANY = 300
"""Beyond this many treatments their labels are cut short, or a page would weigh megabytes."""


def _against(fit: ResponseFit, traces: list[Figure], values: Sequence[float], across: str = "Observed") -> Figure:
    """Plot predicted against observed. Both axes get the same range, so that the 1:1 line is the diagonal."""
    low, high = min(values), max(values)
    pad = (high - low) * 0.06 or 1.0
    ends = [low - pad, high + pad]
    axes = (axis(f"{side} {titled(fit.response)}", range=ends) for side in (across, "Predicted"))
    return figure([line("1:1", ends, ends, dash="dash"), *traces], next(axes), next(axes), 340, showlegend=True)


def _hovers(analysis: Analysis, fit: ResponseFit, predicted: Sequence[float | None]) -> list[str]:
    return [
        hover(
            analysis.layout.names[row][: 240 if len(fit.rows) <= MANY else 60],
            f"{fit.means_are} {fit.amount(mean)}, predicted {fit.amount(value)}",
        )
        for row, mean, value in zip(fit.rows, fit.means, predicted, strict=True)
    ]


def accuracy_chart(analysis: Analysis, fit: ResponseFit, assessment: Assessment, training: bool = True) -> Figure:
    observed, held = fit.means.tolist(), assessment.held_out
    traces = []
    if training:
        faint = {"color": GREY, "size": 6, "symbol": "x-thin-open"}
        traces.append(points("Training", observed, assessment.fitted, marker=faint))
    traces.append(points("Held out", observed, held, _hovers(analysis, fit, held), marker=marker(opacity=0.85)))
    x, y = np.array([pair for pair in zip(observed, held, strict=True) if pair[1] is not None]).T
    if training and np.ptp(x):
        slope = np.cov(x, y)[0, 1] / x.var(ddof=1)
        ends = np.array([x.min(), x.max()])
        traces.append(line("Fitted line", ends.tolist(), (y.mean() + slope * (ends - x.mean())).tolist(), CONTRAST))
    return _against(fit, traces, [*observed, *y.tolist(), *assessment.fitted], fit.means_are)


def residual_chart(analysis: Analysis, fit: ResponseFit, assessment: Assessment) -> Figure:
    held = assessment.held_out
    errors = [None if value is None else mean - value for mean, value in zip(fit.means.tolist(), held, strict=True)]
    trace = points("Held out", held, errors, _hovers(analysis, fit, held), marker=marker(opacity=0.85))
    up = axis(f"{fit.means_are} − predicted", zeroline=True, zerolinecolor=GREY)
    return figure([trace], axis(f"Predicted {titled(fit.response)}"), up, 340)


def validation_chart(analysis: Analysis, fit: ResponseFit, outcome: Outcome) -> Figure | None:
    traces, values = [], []
    for series, (name, control) in enumerate((("Validated", False), ("Control", True))):
        rows = [
            (each.settings, scored.observed, scored.predicted)
            for each in outcome.treatments
            if each.is_control == control and (scored := each.results.get(fit.name)) and scored.predicted
        ]
        if not rows:
            continue
        hovers = [
            hover(describe(analysis.factors, settings), f"Observed {fit.amount(seen)}, predicted {fit.amount(p.mean)}")
            for settings, seen, p in rows
        ]
        bars = error_bars(
            [None if p.high is None else p.high - p.mean for *_, p in rows],
            [None if p.low is None else p.mean - p.low for *_, p in rows],
        )
        x, y = [seen for _, seen, _ in rows], [p.mean for *_, p in rows]
        traces.append(points(name, x, y, hovers, marker=marker(series, size=10), error_y=bars))
        values += [value for _, seen, p in rows for value in (seen, p.mean, p.low, p.high) if value is not None]
    return _against(fit, traces, values) if traces else None
