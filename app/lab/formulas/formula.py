"""A formula: the response that it makes, its scale and its goal, and which results it stands for."""

from dataclasses import dataclass, replace
from math import inf, isfinite
from statistics import fmean

from app.lab.formulas.expressions import WEEKS, Expression, Input, Interval, inputs, interval, slope, written
from app.lab.trial import Goal, Response, Trial

_SIGN: dict[Goal, int] = {"maximize": 1, "minimize": -1}


@dataclass(frozen=True)
class Formula:
    response: Response
    expression: Expression

    @classmethod
    def of(cls, response: Response, expression: Expression, trial: Trial) -> "Formula":
        """Give `response` the formula's text, and the scale that follows from those of its inputs."""
        low, high = (
            float(f"{end:.12g}") + 0.0 if isfinite(end) else None for end in interval(expression, _scales(trial))
        )
        if low == high:
            low = high = None
        return cls(replace(response, low=low, high=high, formula=written(expression)), expression)

    @property
    def name(self) -> str:
        return self.response.name

    @property
    def results(self) -> list[str]:
        """The measured results that it is worked out from."""
        return [each.name for each in inputs(self.expression) if each.kind == "response"]

    @property
    def uses_age(self) -> bool:
        return WEEKS in inputs(self.expression)

    def __str__(self) -> str:
        return f"{self.name} = {self.response.formula}"

    def goals_served(self, trial: Trial) -> dict[str, Goal]:
        """For each of its results that is to rise or fall: which way the formula goes as that result improves."""
        typical = _typical(self.expression, trial)
        served: dict[str, Goal] = {}
        for response in trial.responses:
            if response.name in self.results and response.goal in _SIGN:
                change = _SIGN[response.goal] * slope(self.expression, typical, Input(response.name))
                if abs(change) > 0:
                    served[response.name] = "maximize" if change > 0 else "minimize"
        return served

    def stands_for(self, trial: Trial) -> list[str]:
        """The results whose goals it already serves. To weigh them beside it would count them twice.

        There are none if it goes against any of its results, as a ratio of two good things does.
        """
        served = self.goals_served(trial)
        return list(served) if set(served.values()) == {self.response.goal} else []


def _scales(trial: Trial) -> dict[Input, Interval]:
    scales = {WEEKS: (0.0, inf)}
    for each in trial.responses:
        scales[Input(each.name)] = -inf if each.low is None else each.low, inf if each.high is None else each.high
    for index, factor in enumerate(trial.factors):
        if factor.kind == "number":
            is_signed = any(float(settings[index]) < 0 for settings in trial.by_treatment)
            scales[Input(factor.name, "factor")] = -inf if is_signed else 0.0, inf
    return scales


def _typical(expression: Expression, trial: Trial) -> dict[Input, float]:
    """Each input's mean. One that has none, or whose mean lies at an end of its scale, gets a value inside that."""
    typical, scales = {}, _scales(trial)
    columns = {factor.name: index for index, factor in enumerate(trial.factors)}
    for each in inputs(expression):
        values = []
        if each.kind == "factor":
            values = [float(settings[columns[each.name]]) for settings in trial.by_treatment]
        elif each.kind == "response":
            results = (row.results.get(each.name) for row in trial.observations)
            values = [result.value for result in results if result and result.excluded is None]
        low, high = scales[each]
        inside = (low + high) / 2 if isfinite(low + high) else max(low, 0) + 1
        typical[each] = fmean(values) if values and low < fmean(values) < high else inside
    return typical
