"""The one look of every chart."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

from app.lab.text.bidi import isolate

Figure = dict[str, Any]

INK, SOFT, LINE, GREY = "#1b2421", "#55625d", "#e7ebe8", "#98a39e"
ACCENT, ACCENT_SOFT, CONTRAST = "#14694e", "rgba(20,105,78,0.15)", "#d55e00"
# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a symbol of its own.
SERIES = (ACCENT, "#0072b2", "#e69f00", "#cc79a7", "#56b4e9", CONTRAST, INK)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagram", "cross")
HEAT = [[0, "#f7faf5"], [0.5, "#a9d6c0"], [1, "#3f9b79"]]
MARGIN = {"l": 8, "r": 12, "t": 8, "b": 8}


def _cut(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def text(words: str, most: int = 60) -> str:
    """Escape text for a label, since Plotly reads its labels as HTML."""
    return escape(isolate(_cut(words, most)), quote=False)


def hover(*lines: str, width: int = 48) -> str:
    # textwrap is far too slow for the thousands of labels of a large trial.
    pattern = re.compile(rf"\S.{{0,{width - 1}}}(?!\S)|\S{{{width}}}")
    return "<br>".join(
        text(part) for line in lines for part in pattern.findall(line if len(line) <= 240 else line[:240] + "…")
    )


def axis(title: str = "", **more: Any) -> Figure:
    """The layout of an axis. A long title takes two lines, since Plotly cuts off what doesn't fit."""
    return {
        "title": {"text": hover(_cut(title, 72), width=38), "font": {"size": 13}, "standoff": 8},
        "gridcolor": LINE,
        "linecolor": GREY,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "none",
        **more,
    }


def caption(words: str) -> Figure:
    """The layout for small words at a figure's top left, in lines that a phone can hold."""
    lines = hover(words, width=40)
    title = {
        "text": lines,
        "font": {"size": 12},
        "x": 0,
        "xref": "container",
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 14},
    }
    return {"title": title, "margin": MARGIN | {"t": 28 + 16 * lines.count("<br>")}}


def marker(series: int = 0, **more: Any) -> Figure:
    style = {"color": SERIES[series % len(SERIES)], "symbol": SYMBOLS[series % len(SYMBOLS)], "size": 8}
    return style | {"line": {"color": "white", "width": 1}} | more


def points(name: str, x: Iterable[Any], y: Iterable[Any], hovers: Iterable[str] = (), **more: Any) -> Figure:
    """A scatter trace. `hovers` come from `hover`."""
    trace = {"type": "scatter", "mode": "markers", "name": text(name, 40), "x": list(x), "y": list(y)}
    labels = list(hovers)
    return trace | ({"hovertext": labels, "hoverinfo": "text"} if labels else {"hoverinfo": "skip"}) | more


def line(name: str, x: Iterable[Any], y: Iterable[Any], colour: str = GREY, dash: str = "solid", **more: Any) -> Figure:
    return points(name, x, y, mode="lines", line={"color": colour, "dash": dash, "width": 1.5}) | more


def error_bars(above: Iterable[float | None], below: Iterable[float | None] | None = None) -> Figure:
    bars = {"type": "data", "array": list(above), "thickness": 1.2, "width": 0, "color": GREY}
    return bars if below is None else bars | {"symmetric": False, "arrayminus": list(below)}


def figure(traces: Iterable[Figure], xaxis: Figure, yaxis: Figure, height: int = 360, **layout: Any) -> Figure:
    return {
        "data": list(traces),
        "layout": {
            "height": height,
            "xaxis": xaxis,
            "yaxis": yaxis,
            "font": {"family": "Inter, system-ui, Segoe UI, sans-serif", "size": 12, "color": SOFT},
            "margin": dict(MARGIN),
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": "white", "bordercolor": GREY, "font": {"color": INK}, "align": "left"},
            "dragmode": False,
            **layout,
        },
    }
