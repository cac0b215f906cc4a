"""The pages' scatter figures as plain SVG, so that a report needs no script and prints sharply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape
from math import ceil, cos, floor, log10, pi, sin

from markupsafe import Markup

from app.charts.theme import GREY, LINE, SOFT, Figure
from app.lab.text.words import number

WIDTH, HEIGHT = 440, 290
_LETTER, _LINE_HEIGHT = 6.3, 17
_CORNERS = {
    "triangle-up": (3, 0),
    "triangle-down": (3, 0.5),
    "square": (4, 0.125),
    "diamond": (4, 0),
    "pentagon": (5, 0),
}


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    title: str

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def _bars(trace: Figure, side: str) -> Iterator[tuple[int, float, float]]:
    """Each error bar's point, and its two ends."""
    bars = trace.get(f"error_{side}", {})
    for index, above in enumerate(bars.get("array", ())):
        value, below = trace[side][index], bars.get("arrayminus", bars["array"])[index]
        if None not in (value, above, below):
            yield index, value - below, value + above


def _axis(figure: Figure, side: str) -> _Axis:
    given = figure["layout"][f"{side}axis"]
    values = [value for trace in figure["data"] for value in trace[side] if value is not None] or [0.0]
    values += [end for trace in figure["data"] for _, *ends in _bars(trace, side) for end in ends]
    pad = (max(values) - min(values)) * 0.07 or abs(values[0]) * 0.1 or 1.0
    low, high = given.get("range") or (min(values) - pad, max(values) + pad)
    size = 10.0 ** floor(log10((high - low) / 6))
    step = next(size * each for each in (1, 2, 5, 10) if (high - low) / (size * each) <= 6.01)
    ticks = [(n * step, number(n * step)) for n in range(ceil(low / step), floor(high / step) + 1)]
    if "tickvals" in given:
        ticks = list(zip(given["tickvals"], map(unescape, given["ticktext"]), strict=True))
    ends = (high, low) if given.get("autorange") == "reversed" else (low, high)
    return _Axis(*ends, ticks, unescape(given["title"]["text"].replace("<br>", " ")))


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{escape(words)}</text>'


def _line(points: Sequence[tuple[float, float]], colour: str, width: float = 1, dashed: bool = False) -> str:
    path, dash = " ".join(f"{x:.1f},{y:.1f}" for x, y in points), ' stroke-dasharray="5 4"' if dashed else ""
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dash}/>'


def _marker(x: float, y: float, style: Figure, index: int = 0) -> str:
    symbol, colour, r = style.get("symbol", "circle"), style["color"], style["size"] / 2
    if symbol.startswith(("cross", "x-")):
        arms = ((r, 0), (0, r)) if symbol.startswith("cross") else ((r, r), (r, -r))
        return "".join(_line([(x - dx, y - dy), (x + dx, y + dy)], colour, r / 3) for dx, dy in arms)
    opacity = style.get("opacity", 1)
    paint = f'fill="{colour}" fill-opacity="{opacity[index] if isinstance(opacity, list) else opacity}"'
    if symbol.endswith("-open"):
        paint = f'fill="none" stroke="{colour}" stroke-width="{style.get("line", {}).get("width", 1)}"'
    if symbol.startswith("circle"):
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r * 0.9:.1f}" {paint}/>'
    corners, turn = _CORNERS.get(symbol, (6, 0))
    angles = [2 * pi * (corner / corners + turn) for corner in range(corners)]
    path = " ".join(f"{x + 1.15 * r * sin(a):.1f},{y - 1.15 * r * cos(a):.1f}" for a in angles)
    return f'<polygon points="{path}" {paint}/>'


def _stroke(trace: Figure, points: Sequence[tuple[float, float]]) -> str:
    style = trace["line"]
    return _line(points, style["color"], style["width"], style.get("dash") == "dash")


def _legend(traces: Sequence[Figure]) -> tuple[list[str], float]:
    """The entries, and the height that they take."""
    parts, x, y = [], 4.0, 10.0
    for trace in traces if len(traces) > 1 else ():
        name = unescape(trace["name"])
        width = 32 + _LETTER * len(name)
        if x > 4 and x + width > WIDTH:
            x, y = 4.0, y + _LINE_HEIGHT
        if "markers" in trace["mode"]:
            parts.append(_marker(x + 8, y, trace["marker"] | {"opacity": 1, "size": min(trace["marker"]["size"], 11)}))
        else:
            parts.append(_stroke(trace, [(x, y), (x + 16, y)]))
        parts.append(_text(x + 20, y + 4, name, "start"))
        x += width
    return parts, y + 14 if parts else 8.0


def svg(figure: Figure, label: str) -> Markup:
    traces = [trace for trace in figure["data"] if trace["x"]]
    across, up = _axis(figure, "x"), _axis(figure, "y")
    parts, top = _legend(traces)
    for words in filter(None, figure["layout"].get("title", {}).get("text", "").split("<br>")):
        parts.append(_text(4, top + 4, unescape(words), "start"))
        top += _LINE_HEIGHT
    left = (28 if up.title else 10) + _LETTER * max(len(words) for _, words in up.ticks)
    height = top + min(HEIGHT, figure["layout"]["height"]) - 24
    right, bottom = WIDTH - 12, height - 42

    def at(x: float, y: float) -> tuple[float, float]:
        return left + across.share(x) * (right - left), bottom - up.share(y) * (bottom - top)

    for value, words in across.ticks:
        x, _ = at(value, up.low)
        parts += [_line([(x, top), (x, bottom)], LINE), _text(x, bottom + 15, words)]
    for value, words in up.ticks:
        _, y = at(across.low, value)
        parts += [_line([(left, y), (right, y)], LINE), _text(left - 5, y + 4, words, "end")]
    parts.append(_line([(left, top), (left, bottom), (right, bottom)], GREY))
    parts.append(_text((left + right) / 2, height - 8, across.title, more=_squeezed(across.title, WIDTH - left)))
    turned = ' transform="rotate(-90)"' + _squeezed(up.title, bottom - top + 30)
    parts.append(_text(-(top + bottom) / 2, 12, up.title, more=turned))
    for trace in traces:
        xs, ys = trace["x"], trace["y"]
        points = {i: at(x, y) for i, (x, y) in enumerate(zip(xs, ys, strict=True)) if None not in (x, y)}
        parts += [_line([at(xs[i], low), at(xs[i], high)], GREY) for i, low, high in _bars(trace, "y")]
        parts += [_line([at(low, ys[i]), at(high, ys[i])], GREY) for i, low, high in _bars(trace, "x")]
        if "lines" in trace["mode"]:
            parts.append(_stroke(trace, list(points.values())))
        if "markers" in trace["mode"]:
            parts += [_marker(*point, trace["marker"], index) for index, point in points.items()]
    frame = f'viewBox="0 0 {WIDTH} {height:.0f}" role="img" aria-label="{escape(label)}" font-size="11.5" fill="{SOFT}"'
    return Markup(f"<svg {frame}>{''.join(parts)}</svg>")


def _squeezed(words: str, room: float) -> str:
    return f' font-size="{11.5 * room / (_LETTER * len(words)):.1f}"' if _LETTER * len(words) > room else ""
