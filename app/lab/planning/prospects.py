"""How untested settings could turn out, and a forecast of what a round would gain: both from the posterior's draws."""

from dataclasses import dataclass, replace

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.models.random_surfaces import random_surfaces
from app.core.search.region_search import Distance
from app.core.stats.cross_validation import on_scale
from app.lab.planning.extended_space import ExtendedSpace
from app.lab.recommend.criteria import Criteria

DRAWS = 128
"""Enough to rank thousands of candidates. What is reported rests on the analysis's own number."""
UNTRIED_SIZE, UNTRIED_LENGTH = 0.7, 0.4
"""The prior for a factor that never varied: its effect against the treatments' SD, and its reach against its range."""
LEAST_HOPE = 0.05
"""With less chance than this of keeping to a limit, the whole of a 90% range lies past it."""


@dataclass(frozen=True)
class Outlook:
    """What a round is likely to gain over the present pick, at one given level."""

    level: str
    share: float
    """Towards the ideal, as a share of the spread of the results so far."""
    gains: dict[str, tuple[float, float]]
    """By response: the expected gain, and that which one round in ten would pass. Above 0 is better."""


class Prospects:
    """`x` is (rows, the extended space's factors) throughout."""

    def __init__(self, criteria: Criteria, extended: ExtendedSpace, seed: int) -> None:
        self.criteria, self.analysis, self.seed = criteria, criteria.analysis, seed
        self._analysed = [extended.columns[factor.name] for factor in self.analysis.factors]
        self._ruler, self._so_far = extended.space.ruler, extended.layout.x[:1]
        self._untried = (np.ptp(extended.layout.x, axis=0) == 0) & (np.ptp(extended.space.extent, axis=0) > 0)

    def results(self, x: Array, draws: int = DRAWS) -> Array:
        """(rows, 1 + draws, responses): the estimate, and then the draws. Responses that decide nothing are NaN."""
        if not len(x):
            return np.empty((0, 1 + draws, len(self.analysis.fits)))
        known = x[:, self._analysed]
        drawn = self.criteria.drawn(known, draws)
        for fit in self.criteria.deciding if self._untried.any() else ():
            column = self.criteria.columns[fit.name]
            effects = UNTRIED_SIZE * np.std(fit.means) * self._untried_effects(x, draws, self.seed + column)
            drawn[:, :, column] = on_scale(drawn[:, :, column] + effects, fit.response.low, fit.response.high)
        return np.concatenate([self.criteria.predicted(known)[:, None], drawn], axis=1)

    def losses(self, x: Array, distance: Distance) -> Array:
        """(rows, 1 + draws)"""
        return self.criteria.losses(self.results(x), distance)

    def past_a_limit(self, x: Array) -> Mask:
        """Whether each row is predicted to lie wholly past some limit on a response."""
        past = np.zeros(len(x), dtype=bool)
        if self.criteria.response_limits and len(x):
            drawn = self.results(x)[:, 1:]
            for bound in self.criteria.response_limits.values():
                totals = bound.totals(drawn)
                past |= (
                    np.maximum((totals < bound.low).mean(axis=1), (totals > bound.high).mean(axis=1)) > 1 - LEAST_HOPE
                )
        return past

    def distance(self, rows: Indices, x: Array) -> Distance:
        """The pick's own measure for one given level, with an ideal as good as the best of `x` is likely to be."""
        results = self.results(x)
        costs = self.criteria.costs(results.reshape(-1, results.shape[2])).reshape(len(x), 1 + DRAWS, -1)
        distance = self.criteria.distance(rows, costs[:, 0])
        return replace(distance, ideal=np.minimum(distance.ideal, np.median(costs.min(axis=0), axis=0)))

    def outlook(self, level: str, so_far: Array, new: Array, distance: Distance) -> Outlook:
        """What would be picked after growing the `new` settings, against the one of `so_far` that is picked today."""
        x = np.vstack([so_far[self.losses(so_far, distance)[:, 0].argmin()], new])
        results = self.results(x, self.analysis.draw_count)[:, 1:]
        losses = self.criteria.losses(results, distance)
        picks = (
            picked_after(losses, self.criteria.losses(self._as_scored(x, results), distance)),
            np.arange(losses.shape[1]),
        )
        gains = self.criteria.costs(results[0]) - self.criteria.costs(results[picks])
        ends = {
            fit.name: (float(own.mean()), float(np.quantile(own, 0.9)))
            for fit, own in zip(self.criteria.used, gains.T, strict=True)
        }
        return Outlook(level, float((losses[0] - losses[picks]).mean()), ends)

    def _as_scored(self, x: Array, results: Array) -> Array:
        """True results, with the noise of a batch of the trial's usual size."""
        scored, rng = results.copy(), np.random.default_rng(self.seed)
        for fit in self.criteria.deciding:
            variances = self.analysis.surrogates[fit.name].sampling_variance(x[:, self._analysed], fit.usual_n)
            scored[:, :, self.criteria.columns[fit.name]] += np.sqrt(variances)[:, None] * rng.normal(
                size=results.shape[:2]
            )
        return scored

    def _untried_effects(self, x: Array, draws: int, seed: int) -> Array:
        """The data say nothing of a factor that never varied, so its effect is the prior's: none where it stood."""
        shares = self._ruler.shares(np.vstack([self._so_far, x]))[:, self._untried]
        surfaces = random_surfaces(shares / UNTRIED_LENGTH, draws, seed)
        effects: Array = surfaces[1:] - surfaces[0]
        return effects


def picked_after(losses: Array, scored: Array) -> Indices:
    """In each draw, the row that would look best once `scored` had been seen, by a linear Bayes update."""
    prior, covariance = losses.mean(axis=1, keepdims=True), np.atleast_2d(np.cov(losses))
    noise = np.diag((scored - losses).var(axis=1) + 1e-12)
    updated = prior + covariance @ np.linalg.solve(covariance + noise, scored - scored.mean(axis=1, keepdims=True))
    rows: Indices = updated.argmin(axis=0)
    return rows
