"""A response that only restates another, as "Clean (%)" does "Contamination (%)", must not count twice."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

from app.sheets.read.cells.results import ResultColumn
from app.sheets.read.journal import Journal, quoted

_PURSUED = {"maximize", "minimize"}
_SAMPLE = 2000
_ROUNDING = 0.006


def watch_restated(columns: list[ResultColumn], journal: Journal) -> None:
    for first, second in combinations(columns, 2):
        goals = {first.response.goal, second.response.goal}
        if goals <= _PURSUED and _is_guessed(second, journal):
            pairs = [(a, b) for a, b in _rows(first, second)]
            if len(pairs) >= 4 and (_is_multiple(pairs) if len(goals) == 1 else _is_remainder(pairs)):
                _watch(second, f'only restates "{first.use.name}"', journal)
    for whole in (column for column in columns if column.response.goal in _PURSUED and _is_guessed(column, journal)):
        others = [other for other in columns if other is not whole and other.response.goal == whole.response.goal]
        if parts := next((pair for pair in combinations(others, 2) if _is_sum(whole, *pair)), None):
            _watch(whole, f"is the sum of {quoted(part.use.name for part in parts)}", journal)


def _is_guessed(column: ResultColumn, journal: Journal) -> bool:
    return not column.use.known and not journal.answer(column.use.name).goal


def _watch(column: ResultColumn, why: str, journal: Journal) -> None:
    column.response = replace(column.response, goal="watch")
    journal.note(f'"{column.use.name}" {why}, so it is watched and not counted twice.')


def _rows(*columns: ResultColumn) -> Iterator[list[float]]:
    """The first rows in which all of them were measured."""
    for row in islice(zip(*(column.results for column in columns), strict=True), _SAMPLE):
        if all(row):
            yield [result.value for result in row if result]


def _is_sum(*columns: ResultColumn) -> bool:
    """Whether the first is the sum of the other two, in enough rows where both add something."""
    telling = set()
    for whole, first, second in _rows(*columns):
        if abs(whole - first - second) > _ROUNDING * abs(whole):
            return False
        if first and second:
            telling.add((first, second))
    return len(telling) >= 3


def _is_multiple(pairs: list[tuple[float, float]]) -> bool:
    x, y = max(pairs, key=lambda pair: abs(pair[0]))
    is_varied = len({a for a, _ in pairs}) >= 4
    return is_varied and bool(y) and all(abs(b - a * y / x) <= _ROUNDING * abs(y) for a, b in pairs)


def _is_remainder(pairs: list[tuple[float, float]]) -> bool:
    sums = [a + b for a, b in pairs]
    is_varied = len(set(pairs)) >= 3 or (len(set(pairs)) == 2 and len(pairs) >= 20)
    return is_varied and max(sums) - min(sums) <= _ROUNDING * abs(max(sums)) / 3
