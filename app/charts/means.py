"""Treatment means with their standard errors."""

from collections.abc import Mapping, Sequence

from app.charts.dose_axis import on_dose_scale
from app.charts.theme import SERIES, Figure, axis, caption, error_bars, figure, hover, marker, points, text
from app.lab.text.words import decimals_for, describe, number, titled
from app.lab.trial import Factor, Response, Settings
from app.lab.trial.layout import Layout
from app.lab.trial.replicates import Mean

MOST_CURVES = 8
MOST_ROWS = 15
LONGEST_NAME = 34


def means_chart(factors: Sequence[Factor], response: Response, means: Mapping[Settings, Mean]) -> Figure:
    """Dose-response curves where the design is that simple, and otherwise the treatments in order of their means."""
    decimals = decimals_for(mean.mean for mean in means.values())

    def trace(name: str, treatments: Sequence[Settings], places: Sequence[object], series: int = 0) -> Figure:
        observed = [means[settings] for settings in treatments]
        hovers = [
            hover(describe(factors, settings), mean.written(decimals))
            for settings, mean in zip(treatments, observed, strict=True)
        ]
        bars = error_bars(mean.se for mean in observed)
        return points(name, places, [mean.mean for mean in observed], hovers, marker=marker(series), error_y=bars)

    up = axis(f"{titled(response)} ± SE" if any(mean.se for mean in means.values()) else titled(response))
    numbers = [index for index, factor in enumerate(factors) if factor.kind == "number"]
    if numbers:
        dose = max(numbers, key=lambda index: len({settings[index] for settings in means}))
        others = [*factors[:dose], *factors[dose + 1 :]]
        curves: dict[Settings, list[Settings]] = {}
        for settings in sorted(means):
            curves.setdefault((*settings[:dose], *settings[dose + 1 :]), []).append(settings)
        if len(curves) <= min(MOST_CURVES, len(means) / 2):
            traces = [
                trace(describe(others, rest), own, [settings[dose] for settings in own], series)
                | {"mode": "lines+markers", "line": {"width": 1.5, "color": SERIES[series % len(SERIES)]}}
                for series, (rest, own) in enumerate(sorted(curves.items()))
            ]
            tested = [float(settings[dose]) for settings in means]
            chart = figure(traces, axis(titled(factors[dose])), up, 340)
            return on_dose_scale(chart, "x", factors[dose], Layout(factors, sorted(means)).scales[dose], tested)

    ranked = sorted(means, key=lambda settings: means[settings].mean, reverse=response.goal != "minimize")
    dots = trace("Means", ranked, range(1, len(ranked) + 1))
    key, names = _names(factors, ranked) if len(ranked) <= MOST_ROWS else ("", [])
    if len(set(names)) < len(ranked):
        return figure([dots], axis("Treatments, in order of their means"), up, 340)
    dots["x"], dots["y"], dots["error_x"] = dots["y"], dots["x"], dots.pop("error_y")
    rows = axis(tickvals=dots["y"], ticktext=names, autorange="reversed")
    return figure([dots], up, rows, 90 + 28 * len(ranked), **(caption(key) if key else {}))


def _names(factors: Sequence[Factor], treatments: Sequence[Settings]) -> tuple[str, list[str]]:
    """Names that fit beside an axis. Where whole ones don't, they are the settings that differ, with a key to them."""
    whole = [describe(factors, settings) for settings in treatments]
    varied = [index for index in range(len(factors)) if len({settings[index] for settings in treatments}) > 1]
    if not varied or all(len(name) <= LONGEST_NAME for name in whole):
        return "", [text(name, LONGEST_NAME) for name in whole]
    short = [[value if isinstance(value := own[i], str) else number(value) for i in varied] for own in treatments]
    return " / ".join(titled(factors[i]) for i in varied), [text(" / ".join(own), LONGEST_NAME) for own in short]
