"""Treatments' observed means over a round's scorings, and their cumulative multiplication over subcultures."""

from collections.abc import Collection, Sequence

from app.charts.theme import (
    ACCENT_SOFT,
    GREY,
    SERIES,
    Figure,
    axis,
    error_bars,
    figure,
    hover,
    marker,
    points,
    text,
)
from app.lab.text.words import decimals_for, describe, number, titled
from app.lab.trial import Factor, Settings
from app.lab.trial.time_courses import TimeCourse, cumulative

MOST_LINES = 60


def time_chart(factors: Sequence[Factor], course: TimeCourse, wanted: Collection[Settings] = ()) -> Figure:
    """A line for each treatment. The `wanted` ones, and then the best, have a colour and a name; the rest are grey."""
    decimals = decimals_for(mean.mean for means in course.means.values() for mean in means if mean)
    traces = []
    for settings, colour in _coloured(course, wanted).items():
        name, means = describe(factors, settings), {at: mean for at, mean in enumerate(course.means[settings]) if mean}
        hovers = [hover(name, mean.written(decimals)) for mean in means.values()]
        trace = points(name, means, (mean.mean for mean in means.values()), hovers) | _style(colour)
        traces.append(trace if colour is None else trace | {"error_y": error_bars(each.se for each in means.values())})
    return _over_scorings(course, traces, axis(f"{titled(course.response)}, observed ± SE", rangemode="tozero"))


def cumulative_chart(factors: Sequence[Factor], course: TimeCourse, wanted: Collection[Settings] = ()) -> Figure:
    """On a log axis, where a steady rate is a straight line and a declining one bends over."""
    traces = []
    for settings, colour in _coloured(course, wanted).items():
        name = describe(factors, settings)
        totals = {at: total for at, total in enumerate(cumulative(course.means[settings])) if total and total > 0}
        hovers = [hover(name, f"× {number(total, decimals_for([total]))}") for total in totals.values()]
        traces.append(points(name, totals, totals.values(), hovers) | _style(colour))
    ticks = [step * 10**power for power in range(-1, 13) for step in (1, 3)]
    up = axis("Cumulative, from one explant", type="log", tickvals=ticks, tickformat=",")
    return _over_scorings(course, traces, up)


def _coloured(course: TimeCourse, wanted: Collection[Settings]) -> dict[Settings, int | None]:
    """The treatments to draw, with their places in the palette. The grey ones come first, to lie underneath."""
    ranked = sorted(course.best_first(), key=lambda settings: settings not in wanted)[:MOST_LINES]
    named, grey = sorted(ranked[: len(SERIES)]), ranked[len(SERIES) :]
    return dict[Settings, int | None].fromkeys(grey) | {settings: place for place, settings in enumerate(named)}


def _style(colour: int | None) -> Figure:
    if colour is None:
        dots = marker(color=GREY, size=5)
        return {"mode": "lines+markers", "marker": dots, "line": {"color": GREY, "width": 1}, "showlegend": False}
    return {"mode": "lines+markers", "marker": marker(colour), "line": {"color": SERIES[colour], "width": 1.5}}


def _over_scorings(course: TimeCourse, traces: Sequence[Figure], up: Figure) -> Figure:
    order, counting = course.series.order, course.series.counting
    names = [text(name, 20) + ("<br>(counts)" if name == counting else "") for name in order]
    across = axis(tickvals=list(order.values()), ticktext=names, range=[-0.3, len(order) - 0.7], showgrid=False)
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": order[counting] - 0.1, "x1": order[counting] + 0.1}
    band |= {"fillcolor": ACCENT_SOFT, "line": {"width": 0}, "layer": "below"}
    return figure(traces, across, up, 400, shapes=[band], showlegend=True)
