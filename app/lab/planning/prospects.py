"""How settings could turn out, given the data: what the models predict, and many ways in which that could be wrong."""

from dataclasses import dataclass, replace

import numpy as np

from app.core.arrays import Array, Indices
from app.core.belief import Belief
from app.core.search.region_search import Distance
from app.core.stats.cross_validation import on_scale
from app.lab.analysis.fitting import ResponseFit
from app.lab.analysis.prediction import expected
from app.lab.planning.extended_space import ExtendedSpace
from app.lab.recommend.criteria import Criteria

DRAWS = 128
TRUST = 4
"""A model with half the other's error has 2⁴ times the say."""


@dataclass(frozen=True)
class Outlook:
    """What a round is likely to gain over the present pick, at one given level."""

    level: str
    share: float
    """Towards the ideal, as a share of the spread of the results so far."""
    gains: dict[str, tuple[float, float]]
    """By response: the expected gain, and that which one round in ten would pass. Above 0 is better."""


class Prospects:
    def __init__(self, criteria: Criteria, extended: ExtendedSpace, seed: int) -> None:
        layout, extent = extended.layout, np.vstack([extended.layout.x, extended.space.extent])
        self._analysed = [extended.columns[factor.name] for factor in criteria.analysis.factors]
        self.criteria, self.analysis = criteria, criteria.analysis
        rng = np.random.default_rng(seed)
        self._beliefs = [
            Belief(fit.sample(layout), extent, criteria.goals.aim(fit.response).goal == "maximize", DRAWS, rng)
            for fit in criteria.deciding
        ]

    def results(self, x: Array) -> Array:
        """(rows, 1 + draws, responses). The first draw is the prediction; responses that decide nothing are NaN."""
        results = np.full((len(x), 1 + DRAWS, len(self.analysis.fits)), np.nan)
        for fit, belief in zip(self.criteria.deciding, self._beliefs, strict=True):
            drawn = self._drawn(fit, belief, x)
            results[:, :, self.criteria.columns[fit.name]] = on_scale(drawn, fit.response.low, fit.response.high)
        return results

    def _drawn(self, fit: ResponseFit, belief: Belief, x: Array) -> Array:
        """The better a model predicted unseen treatments, the more say it has. An unreliable one has none."""
        drawn = belief(x)
        if not len(x) or fit.verdict == "unreliable" or fit.assessment is None:
            return drawn
        predicted = expected(self.analysis, fit, x[:, self._analysed])[:, None]
        ratio = fit.assessment.held_out_scores.rmse / (belief.rmse or 1e-12)
        say, likely = 1 / (1 + ratio**TRUST), drawn[:, :1]
        doubts = (drawn[:, 1:] - likely) * np.clip(ratio, 0.5, 1)
        return np.hstack([predicted, say * predicted + (1 - say) * likely + doubts])

    def distance(self, rows: Indices, x: Array) -> Distance:
        """The pick's own measure for one given level, with an ideal as good as the best of `x` is likely to be."""
        results = self.results(x)
        costs = self.criteria.costs(results.reshape(-1, results.shape[2])).reshape(len(x), 1 + DRAWS, -1)
        distance = self.criteria.distance(rows, costs[:, 0])
        return replace(distance, ideal=np.minimum(distance.ideal, np.median(costs.min(axis=0), axis=0)))

    def outlook(self, level: str, so_far: Array, new: Array, distance: Distance) -> Outlook:
        """In each draw, the best of the `new` settings against the one of `so_far` that would be picked today."""
        x = np.vstack([so_far[self.losses(so_far, distance)[:, 0].argmin()], new])
        results, losses = self.results(x)[:, 1:], self.losses(x, distance)[:, 1:]
        picked, found = results[0], results[losses.argmin(axis=0), np.arange(DRAWS)]
        gains, used = self.criteria.costs(picked) - self.criteria.costs(found), self.criteria.used
        weights = np.linalg.norm([self.criteria.goals.aim(fit.response).weight for fit in used])
        ends = {fit.name: (float(g.mean()), float(np.quantile(g, 0.9))) for fit, g in zip(used, gains.T, strict=True)}
        return Outlook(level, float((losses[0] - losses.min(axis=0)).mean() / weights), ends)

    def losses(self, x: Array, distance: Distance) -> Array:
        """(rows, 1 + draws). To miss a limit is worse than to be poorest in everything."""
        results = self.results(x)
        flat = results.reshape(-1, results.shape[2])
        costs, misses = self.criteria.costs(flat), self.criteria.misses(flat)
        worst = sum(self.criteria.goals.aim(fit.response).weight for fit in self.criteria.used)
        # The distance stops at the ideal, but a result beyond it in every response is better still.
        beyond = (np.maximum(distance.ideal - costs, 0) * distance.weights).min(axis=1)
        losses: Array = distance(costs) - beyond + worst * ((misses > 0) + misses)
        return losses.reshape(results.shape[:2])
