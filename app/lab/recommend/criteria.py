"""Goals and limits as numbers: which responses count, and how good any results are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.core.arrays import Array, Indices
from app.core.search.region_search import Candidates, Distance, violations
from app.core.space.region import Bound, excess
from app.lab.analysis.fitting import Analysis, ResponseFit
from app.lab.analysis.prediction import Basis, Estimates, covered, expected
from app.lab.recommend.goals import Goals, Limit


@dataclass(frozen=True)
class Criteria:
    """Results are arrays (treatments, the analysis's responses), with NaN where one was not measured."""

    analysis: Analysis
    goals: Goals

    @cached_property
    def left_out(self) -> list[ResponseFit]:
        """Responses with a goal that nothing predicts and no treatment changed."""
        return [
            fit
            for fit in self._wanted
            if fit.verdict == "unreliable" and fit.differ is False and not self.goals.limits_on(fit.name)
        ]

    @cached_property
    def used(self) -> list[ResponseFit]:
        return self._kept or [fit for fit in self._wanted if fit.varies] or self._wanted

    @cached_property
    def deciding(self) -> list[ResponseFit]:
        """The responses that the pick weighs or must keep within limits."""
        names = {fit.name for fit in self.used}
        return [fit for fit in self.analysis.fits if fit.name in names or self.goals.limits_on(fit.name)]

    @cached_property
    def basis(self) -> Basis:
        return "model" if self._kept and all(fit.verdict != "unreliable" for fit in self.deciding) else "tested"

    def basis_at(self, rows: Indices) -> Basis:
        """A verdict earned on other genotypes says nothing of one in which the models have shown no skill."""
        if self.basis == "tested" or len(rows) == len(self.observed):
            return self.basis
        skills = []
        for fit in self.deciding:
            here = np.isin(fit.rows, rows)
            if here.sum() < 2 or fit.assessment is None:
                return "tested"
            means, held_out = fit.means[here], np.array(fit.assessment.held_out, dtype=float)[here]
            errors = (held_out - means)[~np.isnan(held_out)] ** 2
            skills.append(np.ptp(means) > 0 and len(errors) > 0 and errors.mean() <= 0.8 * means.var())
        return "model" if any(skills) else "tested"

    @cached_property
    def settings_limits(self) -> dict[Limit, Bound]:
        return self.goals.bounds(self.analysis.factors)

    @cached_property
    def response_limits(self) -> dict[Limit, Bound]:
        return self.goals.bounds(self.analysis.responses)

    @cached_property
    def steps(self) -> dict[int, float]:
        steps = self.goals.steps
        return {index: steps[factor.name] for index, factor in enumerate(self.analysis.factors) if factor.name in steps}

    @cached_property
    def observed(self) -> Array:
        means = np.full((len(self.analysis.treatments), len(self.analysis.fits)), np.nan)
        for index, fit in enumerate(self.analysis.fits):
            means[fit.rows, index] = fit.means
        return means

    @cached_property
    def columns(self) -> dict[str, int]:
        return {fit.name: index for index, fit in enumerate(self.analysis.fits)}

    def predicted(self, x: Array) -> Array:
        results = np.full((len(x), len(self.analysis.fits)), np.nan)
        for fit in self.deciding:
            inside = covered(self.analysis, fit, x)
            results[inside, self.columns[fit.name]] = expected(self.analysis, fit, x)[inside]
        return results

    def known(self, estimates: Sequence[Estimates]) -> Array:
        """Estimates as results. One that is only a guess, where nothing like it was measured, counts as unknown."""
        means = [{name: each.mean for name, each in own.items() if each.covered} for own in estimates]
        return np.array([[own.get(name, np.nan) for name in self.columns] for own in means])

    def costs(self, results: Array) -> Array:
        """Lower is better. What was never measured counts as the worst seen, so that it can't win by default."""
        costs = self._costs(results)
        return np.where(np.isnan(costs), self._worst, costs)

    def misses(self, results: Array) -> Array:
        """How far results fall short of the limits on responses. An unknown result meets no limit."""
        total = np.zeros(len(results))
        for bound in self.response_limits.values():
            values = bound.totals(results)
            total += np.where(np.isnan(values), 100, bound.excess(values))
        return total

    def judge(self, x: Array) -> tuple[Array, Array]:
        results = self.predicted(x)
        return self.costs(results), self.misses(results)

    def candidates(self, x: Array, results: Array) -> Candidates:
        """For tested treatments, which lie in the tested region by definition."""
        over = excess(list(self.settings_limits.values()), x)
        return Candidates(x, self.costs(results), violations(np.zeros(len(x)), over, self.misses(results)))

    def distance(self, rows: Indices, *predicted_costs: Array) -> Distance:
        """For one given level: the ideal is the best cost observed or predicted there."""
        costs = self.costs(self.observed[rows])
        weights = []
        for fit in self.used:
            here = fit.means[np.isin(fit.rows, rows)]
            span = (np.ptp(here) if len(here) else 0.0) or np.ptp(fit.means) or 1.0
            weights.append(self.goals.aim(fit.response).weight / span)
        return Distance(np.concatenate([costs, *predicted_costs]).min(axis=0), np.array(weights))

    def ideal(self, distance: Distance) -> dict[str, float]:
        """The ideal point in the responses' own units."""
        aims = [(fit.name, self.goals.aim(fit.response)) for fit in self.used]
        return {
            name: {"maximize": -cost + 0.0, "minimize": cost}.get(aim.goal, aim.target or 0.0)
            for (name, aim), cost in zip(aims, distance.ideal.tolist(), strict=True)
        }

    def unmet(self, x: Array, results: Array) -> tuple[str, ...]:
        """The limits that one treatment falls short of."""
        totals = [(limit, b, b.totals(x)) for limit, b in self.settings_limits.items()]
        totals += [(limit, b, b.totals(results)) for limit, b in self.response_limits.items()]
        broken = [limit for limit, bound, total in totals if np.isnan(total) or bound.excess(total)]
        return tuple(limit.describe(self.analysis.quantities) for limit in broken)

    @cached_property
    def _wanted(self) -> list[ResponseFit]:
        return [fit for fit in self.analysis.fits if self.goals.aim(fit.response).counts]

    @cached_property
    def _kept(self) -> list[ResponseFit]:
        return [fit for fit in self._wanted if fit.name not in {out.name for out in self.left_out}]

    @cached_property
    def _worst(self) -> Array:
        worst: Array = np.nanmax(self._costs(self.observed), axis=0)
        return worst

    def _costs(self, results: Array) -> Array:
        columns = []
        for fit in self.used:
            aim, values = self.goals.aim(fit.response), results[:, self.columns[fit.name]]
            sign = -1 if aim.goal == "maximize" else 1
            columns.append(np.abs(values - (aim.target or 0.0)) if aim.goal == "target" else sign * values)
        return np.column_stack(columns)
