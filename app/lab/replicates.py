"""From rows to replicates, and from replicates to plain treatment means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt
from typing import NamedTuple

from app.lab.trial import Observation, Settings, Trial

FEWEST_BEHIND_AN_SE = 3
"""For a mean with an SE and no n. The SE counts as printed whatever this is, but a low n keeps tests wary."""


class Replicate(NamedTuple):
    """An independent result: a row, a vessel's average, or a reported mean that stands for `n` of them."""

    settings: Settings
    round: str
    blocks: tuple[str, ...]
    value: float
    n: int
    squares: float
    """The sum of squares inside a reported mean, known from its SE."""
    freedom: int
    """The degrees of freedom of `squares`."""
    total: float
    """How many explants a percentage is out of, or 0 if unknown."""
    rows: Sequence[Observation]


@dataclass(frozen=True)
class Mean:
    mean: float
    se: float | None
    n: int | None
    total: float | None = None


def replicates(trial: Trial, response: str) -> list[Replicate]:
    """The response's replicates, in an order that the rows' order doesn't change."""
    found: list[Replicate] = []
    vessels: dict[tuple[Settings, str, tuple[str, ...], str], list[Observation]] = defaultdict(list)
    for row in trial.observations:
        result = row.results.get(response)
        if result is None or result.excluded is not None:
            continue
        n = FEWEST_BEHIND_AN_SE if result.lacks_n else result.n
        if row.vessel and n == 1:
            vessels[row.settings, row.round, row.blocks, row.vessel].append(row)
            continue
        freedom = 0 if result.se is None else n - 1
        squares = (result.se or 0.0) ** 2 * n * freedom
        total = result.total or 0.0
        found.append(Replicate(row.settings, row.round, row.blocks, result.value, n, squares, freedom, total, (row,)))
    for (settings, round_, blocks, _), rows in vessels.items():
        results = [row.results[response] for row in rows]
        value = fsum(r.value * (r.total or 1) for r in results) / fsum(r.total or 1 for r in results)
        found.append(Replicate(settings, round_, blocks, value, 1, 0.0, 0, fsum(r.total or 0 for r in results), rows))
    return sorted(found, key=lambda replicate: replicate[:-1])


def plain_means(trial: Trial, response: str) -> dict[Settings, Mean]:
    """Each measured treatment's mean, before any allowance for blocks."""
    groups: dict[Settings, list[Replicate]] = defaultdict(list)
    for replicate in replicates(trial, response):
        groups[replicate.settings].append(replicate)
    means = {settings: _mean(group) for settings, group in groups.items()}
    for settings, (first, *others) in groups.items():
        # An SE printed without its n is still the treatment's SE.
        if not others and len(first.rows) == 1:
            own = first.rows[0].results[response]
            means[settings] = Mean(own.value, own.se, None if own.lacks_n else own.n, own.total)
    return means


def _mean(group: list[Replicate]) -> Mean:
    n = sum(r.n for r in group)
    mean = fsum(r.value * r.n for r in group) / n
    squares = fsum(r.squares + r.n * (r.value - mean) ** 2 for r in group)
    freedom = sum(r.freedom for r in group) + len(group) - 1
    total = fsum(r.total for r in group) if all(r.total for r in group) else None
    return Mean(mean, sqrt(squares / freedom / n) if freedom else None, n, total)
