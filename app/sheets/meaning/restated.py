"""A response that only restates another, as "Clean (%)" does "Contamination (%)", must not count twice."""

from dataclasses import replace
from itertools import combinations

from app.sheets.journal import Journal
from app.sheets.meaning.results import ResultColumn

_SAMPLE = 2000
_ROUNDING = 0.006


def watch_restated(columns: list[ResultColumn], journal: Journal) -> None:
    for first, second in combinations(columns, 2):
        goals = {first.response.goal, second.response.goal}
        if not goals <= {"maximize", "minimize"} or second.use.known or journal.answer(second.use.name).goal:
            continue
        both = zip(first.results[:_SAMPLE], second.results[:_SAMPLE], strict=True)
        pairs = [(a.value, b.value) for a, b in both if a and b]
        if len(pairs) >= 4 and (_is_multiple(pairs) if len(goals) == 1 else _is_remainder(pairs)):
            second.response = replace(second.response, goal="watch")
            journal.note(
                f'"{second.use.name}" only restates "{first.use.name}", so it is watched and not counted twice.'
            )


def _is_multiple(pairs: list[tuple[float, float]]) -> bool:
    x, y = max(pairs, key=lambda pair: abs(pair[0]))
    is_varied = len({a for a, _ in pairs}) >= 4
    return is_varied and bool(y) and all(abs(b - a * y / x) <= _ROUNDING * abs(y) for a, b in pairs)


def _is_remainder(pairs: list[tuple[float, float]]) -> bool:
    sums = [a + b for a, b in pairs]
    is_varied = len(set(pairs)) >= 3 or (len(set(pairs)) == 2 and len(pairs) >= 20)
    return is_varied and max(sums) - min(sums) <= _ROUNDING * abs(max(sums)) / 3
