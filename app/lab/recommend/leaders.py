"""Ranking the tested treatments by their estimates, with each one's chance of being the best."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array, Indices
from app.core.posterior.decisions import CHANCE_OVER_EACH_RIVAL, chance_of_best, clear_winner
from app.core.search.region_search import BREAKS_SETTINGS, Distance
from app.lab.analysis.findings import OddValue
from app.lab.recommend.criteria import Criteria

MOST_CONTENDERS = 200
"""Those that rank below so many are taken to have no chance."""
CLOSEST_RIVALS = 5


@dataclass(frozen=True)
class Leaders:
    rows: Indices
    """The best, then those that can't be told from it, then the rest, each in order."""
    chances: Array
    """Of truly being the best of them."""
    ties: int
    clear: bool


def rank_tested(criteria: Criteria, rows: Indices, distance: Distance) -> Leaders:
    """Rank one given level's treatments. Those that break a limit on settings are offered only if all do."""
    x = criteria.analysis.layout.x
    tested = criteria.candidates(x[rows], criteria.estimated[rows])
    order = tested.best_first(distance)
    allowed = order[tested.violations[order] < BREAKS_SETTINGS]
    order = allowed if len(allowed) else order[:1]
    ranked, meets_limits = rows[order], not tested.violations[order[0]]

    drawn = criteria.drawn(x[ranked[:MOST_CONTENDERS]])
    merits = -criteria.losses(drawn, distance)
    chances, tied = np.zeros(len(ranked)), np.zeros(len(ranked), dtype=bool)
    chances[: len(merits)] = chance_of_best(merits)
    tied[: len(merits)] = (merits[0] > merits).mean(axis=1) < CHANCE_OVER_EACH_RIVAL
    if len(merits) > 1 and not tied[1:].any():
        rivals = 1 + np.argsort((merits[0] > merits[1:]).mean(axis=1), kind="stable")[:CLOSEST_RIVALS]
        tied[rivals] = _tied_if_errors_are_shared(criteria, drawn[[0, *rivals]], distance)
    # What can't be told from a shift between rounds or blocks earns no trust.
    is_linked = all(
        len({fit.parts[fit.positions[row]] for row in ranked if row in fit.positions}) < 2 for fit in criteria.used
    )
    clear = meets_limits and is_linked and criteria.has_signal and not tied[1:].any() and clear_winner(merits) == 0
    order = np.argsort(~tied, kind="stable")
    return Leaders(ranked[order], chances[order], int(tied[1:].sum()), bool(clear))


def _tied_if_errors_are_shared(criteria: Criteria, drawn: Array, distance: Distance) -> Array:
    """Whether each row after the first could match it, were the responses' errors all to fall the same way.

    Responses scored on the same explants rise and fall together, which their separate posteriors don't know.
    """
    centres = np.median(drawn, axis=1, keepdims=True)
    usual = criteria.losses(centres, distance)
    leads, swings = (usual[1:] - usual[0])[:, 0], np.zeros(len(drawn) - 1)
    for fit in criteria.used:
        losses = criteria.losses(
            np.where(np.arange(drawn.shape[2]) == criteria.columns[fit.name], drawn, centres), distance
        )
        swings += np.maximum(leads - np.quantile(losses[1:] - losses[0], 1 - CHANCE_OVER_EACH_RIVAL, axis=1), 0)
    return np.asarray(leads <= swings)


def decides_the_best(criteria: Criteria, flag: OddValue) -> bool:
    """Whether another tested treatment would have the best means without the flagged value."""
    deciding = [fit.name for fit in criteria.deciding if fit.name in flag.means_without]
    if not deciding:
        return False
    layout = criteria.analysis.layout
    row = layout.rows[flag.settings]
    rows = np.flatnonzero(layout.groups == layout.groups[row])
    without = criteria.observed.copy()
    for name in deciding:
        column, mean = criteria.columns[name], flag.means_without[name]
        without[row, column] = np.nanmedian(np.delete(without[:, column], row)) if mean is None else mean

    def leader(means: Array) -> int:
        tested = criteria.candidates(layout.x[rows], means[rows])
        spans = np.ptp(tested.costs, axis=0)
        distance = Distance(tested.costs.min(axis=0), criteria.weights / np.where(spans > 0, spans, 1))
        return int(tested.best_first(distance)[0])

    return leader(criteria.observed) != leader(without)
