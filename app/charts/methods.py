"""Charts that compare factors and optimisers, and screen treatments."""

from collections.abc import Sequence

from app.charts.theme import ACCENT, CONTRAST, GREY, SERIES, Figure, axis, figure, hover, line, marker, points, text
from app.lab.analysis.fitted import Analysis
from app.lab.compare.model_comparison import Importance
from app.lab.compare.optimizer_comparison import OptimizerRow
from app.lab.compare.outlier_screen import Screened
from app.lab.text.words import describe


def importance_chart(analysis: Analysis, importance: Importance) -> Figure:
    pairs = zip(analysis.factors, importance.sensitivities, strict=True)
    ranked = sorted((each.vsr, factor.label) for factor, each in pairs if each)
    places = list(range(len(ranked)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [vsr for vsr, _ in ranked],
        "y": places,
        "marker": {"color": ACCENT},
    }
    one = {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dash"}}
    names = axis(tickvals=places, ticktext=[text(label, 24) for _, label in ranked], showgrid=False)
    across = axis("Error without it ÷ error with it (VSR)")
    return figure([bars | {"hoverinfo": "x", "width": 0.55}], across, names, 90 + 32 * len(ranked), shapes=[one])


def convergence_chart(rows: Sequence[OptimizerRow]) -> Figure:
    traces = []
    for series, row in enumerate(rows):
        trace = line(row.optimizer, (n for n, _ in row.curve), (d for _, d in row.curve), hoverinfo="name+x+y")
        dash = "solid" if series < len(SERIES) // 2 + 1 else "dash"
        traces.append(trace | {"line": {"shape": "hv", "color": SERIES[series % len(SERIES)], "dash": dash}})
    return figure(traces, axis("Points tried", type="log", dtick=1), axis("Best distance from the ideal"), 340)


def screen_chart(analysis: Analysis, screened: Screened) -> Figure:
    ranked = sorted(screened.t2.items(), key=lambda pair: -pair[1])
    hovers = (hover(describe(analysis.factors, settings)) for settings, _ in ranked)
    traces = [
        points("Treatments", range(1, len(ranked) + 1), (t2 for _, t2 in ranked), hovers, marker=marker()),
        line("95% limit", [1, len(ranked)], [screened.limit] * 2, CONTRAST, "dash"),
    ]
    return figure(traces, axis("Treatments, most unusual first"), axis("Hotelling's T²"), 280)
