"""Working formulas out for each vessel, so that they are responses of the trial like any other."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import hypot, inf, isnan, nan, sqrt
from statistics import fmean
from typing import NamedTuple

from app.lab.formulas.expressions import WEEKS, Input, divides_by_a_result, evaluate, inputs, slope
from app.lab.formulas.formula import Formula
from app.lab.text.folding import fold
from app.lab.trial import Measurement, Observation, Trial
from app.lab.trial.scorings import ScoredTrial, Series, culture_key

_WEEKS_IN = {
    "weeks?|wks?|wa[ic]|semanas?": 1.0,
    "days?|da[icpst]|dias?": 1 / 7,
    "months?|mes(es)?": 365.25 / 12 / 7,
}
Rows = list[Observation]


@lru_cache(maxsize=1024)
def weeks_at(name: str) -> float | None:
    """The age that a name gives, such as 4 for "Day 28" or "Shoots after 4 weeks"."""
    numbers = re.findall(r"\d+(?:\.\d+)?", name)
    words = fold(re.sub(r"\d", " ", name))
    units = [weeks for pattern, weeks in _WEEKS_IN.items() if re.search(rf"\b({pattern})\b", words)]
    return float(numbers[0]) * units[0] if len(numbers) == len(units) == 1 else None


def usual_weeks(rounds: Iterable[Series]) -> float | None:
    """The age at the scoring that counts, in the last round that gives one."""
    return next(filter(None, (weeks_at(series.counting) for series in reversed(list(rounds)))), None)


def with_formulas(trial: Trial, formulas: Sequence[Formula], weeks: float | None = None) -> Trial:
    """The trial with a response for each formula. `weeks` is the age of cultures whose scoring gives none."""
    if not formulas:
        return trial
    added: dict[int, dict[str, Measurement]] = defaultdict(dict)
    for formula in formulas:
        for row, result in _Working(trial, formula, weeks).results():
            added[id(row)][formula.name] = result
    rows = (
        replace(row, results=row.results | added[id(row)]) if id(row) in added else row for row in trial.observations
    )
    return replace(trial, responses=(*trial.responses, *(each.response for each in formulas)), observations=tuple(rows))


@dataclass(frozen=True)
class ScoredWithFormulas(ScoredTrial):
    """Formulas are worked out last, from the results that count, so they follow the choice of a scoring."""

    formulas: Sequence[Formula] = ()
    weeks: float | None = None

    @cached_property
    def counted(self) -> Trial:
        return with_formulas(super().counted, self.formulas, self.weeks)


class _Value(NamedTuple):
    row: Observation
    """The row that it is filed under."""
    result: Measurement
    """Its value is NaN where it can't be known."""
    is_whole: bool
    """Every result that it uses was measured."""


@dataclass(frozen=True)
class _Working:
    trial: Trial
    formula: Formula
    weeks: float | None

    @cached_property
    def names(self) -> list[str]:
        return self.formula.results

    @cached_property
    def factors(self) -> dict[Input, int]:
        columns = {Input(factor.name, "factor"): index for index, factor in enumerate(self.trial.factors)}
        return {each: columns[each] for each in inputs(self.formula.expression) if each in columns}

    def results(self) -> Iterable[tuple[Observation, Measurement]]:
        rows = [row for row in self.trial.observations if not row.results.keys().isdisjoint(self.names)]
        for round_ in _grouped(rows, lambda row: row.round):
            yield from self._of_round(_grouped(round_, lambda row: row.settings))

    def _of_round(self, batches: list[Rows]) -> Iterable[tuple[Observation, Measurement]]:
        """`batches` are its treatments' rows."""
        most = {name: max(sum(name in row.results for row in batch) for batch in batches) for name in self.names}
        once = next((name for name in self.names if most[name] == 1), None)
        for batch in batches:
            if once:
                # That result was taken once for each treatment, so the formula is too, and stands in the same row.
                values = [self._value(sorted(batch, key=lambda row: once in row.results))]
            else:
                vessels = _grouped(batch, lambda row: (row.blocks, row.vessel))
                values = [value for own in vessels for value in self._of(own)]
            known = [value for value in values if not isnan(value.result.value)]
            # Where a result was never taken, only the zeros would be known, and would pass for the treatment's mean.
            if len(known) == len(values) or any(value.is_whole for value in known):
                yield from ((value.row, value.result) for value in known)

    def _of(self, rows: Rows) -> list[_Value]:
        """The values of one vessel's rows, or of rows that name no vessel and so are a replicate each."""
        cultures = [culture for own in _grouped(rows, culture_key) for culture in self._cultures(own)]
        values = [self._value(culture) for culture in cultures]
        is_reported = any(each.se is not None or each.n > 1 for row in rows for each in row.results.values())
        if len(cultures) == 1 or not rows[0].vessel or is_reported:
            return values
        # Explant by explant is exact: it is the same explants that are both clean and alive. But a ratio is pooled,
        # as shares are, and a result that was taken once for the whole vessel belongs to all its explants.
        if divides_by_a_result(self.formula.expression) or any(isnan(value.result.value) for value in values):
            return [self._value(rows)]
        return values

    def _cultures(self, rows: Rows) -> list[Rows]:
        """Rows that look alike are one culture if no result is in two of them, as when they are of several scorings."""
        if all(sum(name in row.results for row in rows) <= 1 for name in self.names):
            return [rows]
        return [[row] for row in rows]

    def _value(self, rows: Rows) -> _Value:
        taken = {name: [row.results[name] for row in rows if name in row.results] for name in self.names}
        results = {Input(name): _pooled(own) for name, own in taken.items() if own}
        values = {each: result.value for each, result in results.items()}
        values |= {each: float(rows[0].settings[index]) for each, index in self.factors.items()}
        values[WEEKS] = max(filter(None, (weeks_at(row.scored) for row in rows)), default=self.weeks or nan)
        response, value = self.formula.response, evaluate(self.formula.expression, values)
        if not isnan(value):
            low, high = -inf if response.low is None else response.low, inf if response.high is None else response.high
            value = min(max(float(f"{value:.12g}"), low), high) + 0.0
        totals = {result.total for result in results.values()}
        result = Measurement(
            value,
            total=totals.pop() if len(totals) == 1 and (response.low, response.high) == (0, 100) else None,
            se=self._standard_error(results, values),
            n=min([result.n for result in results.values() if result.n > 1], default=1),
            excluded=next((result.excluded for result in results.values() if result.excluded is not None), None),
        )
        return _Value(rows[-1], result, len(results) == len(self.names))

    def _standard_error(self, results: Mapping[Input, Measurement], values: Mapping[Input, float]) -> float | None:
        """For reported means, by the delta method with independent errors. None unless each has an SE or a total."""
        if all(result.se is None for result in results.values()):
            return None
        parts = []
        for each, result in results.items():
            error = result.se
            if error is None and result.total:
                error = sqrt(max(result.value * (100 - result.value), 0) / result.total)
            parts.append(nan if error is None else error * slope(self.formula.expression, values, each))
        return None if isnan(hypot(*parts)) else hypot(*parts)


def _grouped(rows: Rows, key: Callable[[Observation], Hashable]) -> list[Rows]:
    groups: dict[Hashable, Rows] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def _pooled(results: Sequence[Measurement]) -> Measurement:
    """A vessel's result from its explants'. It is excluded only if they all are."""
    counting = [result for result in results if result.excluded is None] or results
    if len(counting) == 1:
        return counting[0]
    totals = [result.total or 0.0 for result in counting]
    value = fmean([result.value for result in counting], totals if all(totals) else None)
    return Measurement(value, sum(totals) if all(totals) else None, excluded=counting[0].excluded)
