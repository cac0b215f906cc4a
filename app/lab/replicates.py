"""From rows to replicates, and from replicates to plain treatment means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt
from operator import itemgetter
from typing import NamedTuple

from app.lab.trial import Observation, Settings, Trial

FEWEST_BEHIND_AN_SE = 3
"""For a mean with an SE and no n. The SE counts as printed whatever this is, but a low n keeps tests wary."""
_ORDER = itemgetter(slice(1, -1))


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
    """The response's replicates, by treatment, in an order that the rows' order doesn't change."""
    groups = (_of_treatment(settings, rows, response) for settings, rows in trial.by_treatment.items())
    return [replicate for group in groups for replicate in sorted(group, key=_ORDER)]


def _of_treatment(settings: Settings, rows: Sequence[Observation], response: str) -> list[Replicate]:
    found: list[Replicate] = []
    vessels: dict[tuple[str, tuple[str, ...], str], list[Observation]] = defaultdict(list)
    for row in rows:
        result = row.results.get(response)
        if result is None or result.excluded is not None:
            continue
        value, total, se, n, _, _ = result
        if se is not None:
            n = FEWEST_BEHIND_AN_SE if result.lacks_n else n
            found.append(
                Replicate(settings, row.round, row.blocks, value, n, se**2 * n * (n - 1), n - 1, total or 0.0, (row,))
            )
        elif row.vessel and n == 1:
            vessels[row.round, row.blocks, row.vessel].append(row)
        else:
            found.append(Replicate(settings, row.round, row.blocks, value, n, 0.0, 0, total or 0.0, (row,)))
    for (round_, blocks, _), own in vessels.items():
        results = [row.results[response] for row in own]
        value = fsum(r.value * (r.total or 1) for r in results) / fsum(r.total or 1 for r in results)
        found.append(Replicate(settings, round_, blocks, value, 1, 0.0, 0, fsum(r.total or 0 for r in results), own))
    return found


def plain_means(trial: Trial, response: str) -> dict[Settings, Mean]:
    """Each measured treatment's mean, before any allowance for blocks."""
    groups = (_of_treatment(settings, rows, response) for settings, rows in trial.by_treatment.items())
    return {group[0].settings: _mean(group, response) for group in groups if group}


def _mean(group: list[Replicate], response: str) -> Mean:
    if len(group) == 1 == len(group[0].rows):
        # An SE printed without its n is still the treatment's SE.
        own = group[0].rows[0].results[response]
        return Mean(own.value, own.se, None if own.lacks_n else own.n, own.total)
    n = sum(r.n for r in group)
    mean = fsum(r.value * r.n for r in group) / n
    squares = fsum(r.squares + r.n * (r.value - mean) ** 2 for r in group)
    freedom = sum(r.freedom for r in group) + len(group) - 1
    total = fsum(r.total for r in group) if all(r.total for r in group) else None
    return Mean(mean, sqrt(squares / freedom / n) if freedom else None, n, total)
