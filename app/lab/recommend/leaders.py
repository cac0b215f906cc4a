"""The best tested treatments, and which of them can't be told from the first."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Indices, Mask
from app.core.search.region_search import BREAKS_SETTINGS, Candidates, Distance
from app.core.stats.scores import t_value
from app.lab.analysis.flags import Flag
from app.lab.recommend.criteria import Criteria


@dataclass(frozen=True)
class Leaders:
    rows: Indices
    """The best, then those that can't be told from it, then the rest, each in order."""
    ties: int
    clear: bool


def rank_tested(criteria: Criteria, rows: Indices, distance: Distance) -> Leaders:
    """Rank one given level's treatments. Those that break a limit on settings are offered only if all do."""
    tested = criteria.candidates(criteria.analysis.layout.x[rows], criteria.observed[rows])
    order = tested.best_first(distance)
    allowed = order[tested.violations[order] < BREAKS_SETTINGS]
    order = allowed if len(allowed) else order[:1]
    tested, rows = tested.take(order), rows[order]
    tied = _ties(criteria, tested, rows, distance)
    differ = any(fit.differ for fit in criteria.used)
    linked = all(len({fit.parts[fit.positions[r]] for r in rows if r in fit.positions}) < 2 for fit in criteria.used)
    clear = differ and linked and len(rows) > 1 and not tied[1:].any() and not tested.violations[0]
    return Leaders(rows[np.argsort(~tied, kind="stable")], int(tied[1:].sum()), bool(clear))


def _ties(criteria: Criteria, tested: Candidates, rows: Indices, distance: Distance) -> Mask:
    """Fisher's protected least significant difference at 5%, carried over to the distance from the ideal.

    The difference of two squared distances is linear in the differences of their means, which gives its error.
    Responses scored on the same explants rise and fall together, so their errors are added in full.
    """
    shortfalls = distance.shortfalls(tested.costs)
    gap = (shortfalls**2 - shortfalls[0] ** 2).sum(axis=1)
    margin = np.zeros(len(rows))
    for index, fit in enumerate(criteria.used):
        pull = (shortfalls[:, index] + shortfalls[0, index]) * distance.weights[index]
        noise = np.full(len(criteria.observed), np.inf)
        if fit.variance is not None:
            noise[fit.rows] = fit.noise * t_value(fit.freedom, 0.95) ** 2
        margin[pull > 0] += (pull * np.sqrt(np.minimum(noise[rows] + noise[rows[0]], 1e300)))[pull > 0]
    tied: Mask = (gap <= margin + 1e-12) | all(fit.differ is False for fit in criteria.used)
    if not tested.violations[0]:
        tied &= _could_meet_limits(criteria, rows)
    return tied


def _could_meet_limits(criteria: Criteria, rows: Indices) -> Mask:
    """A treatment that misses a limit by less than its own error is still a rival."""
    possible = np.ones(len(rows), dtype=bool)
    for bound in criteria.response_limits.values():
        fit, slack = criteria.analysis.fits[bound.factors[0]], np.zeros(len(criteria.observed))
        if fit.variance:
            slack[fit.rows] = t_value(fit.freedom) * np.sqrt(fit.noise)
        means = bound.totals(criteria.observed[rows])
        possible &= (means + slack[rows] >= bound.low) & (means - slack[rows] <= bound.high)
    return possible


def decides_the_best(criteria: Criteria, flag: Flag) -> bool:
    """Whether another tested treatment would lead without the flagged value."""
    layout = criteria.analysis.layout
    row = layout.rows[flag.settings]
    rows = np.flatnonzero(layout.groups == layout.groups[row])
    analysis = criteria.analysis.model_copy(update={"fits": [fit.model_copy() for fit in criteria.analysis.fits]})
    fit = analysis.fits[criteria.columns[flag.response]]
    fit.means = fit.means.copy()
    rest = np.delete(fit.means, fit.positions[row])
    fit.means[fit.positions[row]] = np.median(rest) if flag.mean_without is None else flag.mean_without
    with_it, without = (
        rank_tested(each, rows, each.distance(rows)).rows[0] for each in (criteria, Criteria(analysis, criteria.goals))
    )
    return bool(with_it != without)
