"""A dose axis that follows the factor's scale. Plotly's own log axis has no place for zero, so this draws one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from app.charts.theme import Figure, axis
from app.core.arrays import Array
from app.core.space.scales import DoseScale
from app.core.space.steps import ladder
from app.lab.text.words import number, titled
from app.lab.trial import Factor

TICKS_APART = 0.13
"""As a share of the axis, so that the labels fit a phone."""
MOST_MARKED = 8
"""With more tested doses than this, or very few, the ticks are round numbers instead."""


def on_dose_scale(
    figure: Figure, side: Literal["x", "y"], factor: Factor, scale: DoseScale, tested: Sequence[float] | Array = ()
) -> Figure:
    """A figure that has doses along one side, with that side on their scale and labelled with doses."""
    doses = [dose for trace in figure["data"] for dose in trace[side] if dose is not None]
    if not scale.by_ratio or not doses:
        return figure

    def placed(values: Sequence[float | None]) -> list[float | None]:
        return [None if value is None else round(float(scale.position(value)), 5) for value in values]

    layout = dict(figure["layout"])
    given = layout[f"{side}axis"]
    low, high = given.get("range", (min(doses), max(doses)))
    ticks = _ticks(scale, low, high, tested)
    labels = {"tickvals": placed(ticks), "ticktext": [number(tick) for tick in ticks]}
    layout[f"{side}axis"] = given | labels | {"title": axis(f"{titled(factor)}, by ratio")["title"]}
    if "range" in given:
        layout[f"{side}axis"]["range"] = placed(given["range"])
    if "shapes" in layout:
        ends = (f"{side}0", f"{side}1")
        layout["shapes"] = [each | {end: placed([each[end]])[0] for end in ends} for each in layout["shapes"]]
    return {"data": [trace | {side: placed(trace[side])} for trace in figure["data"]], "layout": layout}


def _ticks(scale: DoseScale, low: float, high: float, tested: Sequence[float] | Array) -> list[float]:
    """Zero and the tested doses, or else the roundest that there is room for."""
    levels = np.unique(tested).tolist()
    rungs = ladder(low if low > 0 else min(scale.offset or high, high), high).tolist() if high > 0 else []
    roundest = [rung for leads in ("1.0", "5.0 2.0", "3.0 1.5") for rung in rungs if f"{rung:.1e}"[:3] in leads]
    wanted = [0.0, *(levels if 3 < len(levels) <= MOST_MARKED else roundest), low, high]
    room = TICKS_APART * float(np.ptp(scale.position([low, high])))
    ticks: list[float] = []
    for dose in wanted:
        if low <= dose <= high and (np.abs(scale.position(ticks) - scale.position(dose)) > room).all():
            ticks.append(dose)
    return sorted(ticks)
