"""How far rounds and blocks moved a response, and which of those shifts are clear and large enough to mention."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import hypot
from statistics import NormalDist, fmean

import numpy as np

from app.core.models.surrogates import NORMAL_90
from app.core.posterior.posterior import Posterior
from app.lab.analysis.findings import Gap
from app.lab.analysis.summary import Summary
from app.lab.trial import Response, Settings
from app.lab.trial.replicates import Replicate, by_treatment, observed_mean

LEAST_GAP = 0.1
"""A smaller shift is not mentioned: as a share of a count or a size, or else of the range of the treatments' means."""
FALSE_ALARMS = 0.1
"""For each kind of shift, shared among its pairs. The prior shrinks shifts, so fewer than this are false."""
Level = tuple[int | None, str, str]
"""A kind of block, or None for a round; the round; and the block's label."""


@dataclass(frozen=True)
class Shift:
    """A round against the average round, or a block against its round's average block."""

    block: str | None
    """None for a round."""
    round: str
    label: str
    estimate: float
    low: float
    high: float
    """With its 90% range: as a share of the result if `shifts_by_ratio`, and otherwise in the response's unit."""
    observed: float | None
    """The average of its observed means for the treatments that all its fellows had too, if there are any."""

    @property
    def sd(self) -> float:
        return (self.high - self.low) / (2 * NORMAL_90)


def shifts_by_ratio(response: Response) -> bool:
    """A count or a size can run 30% lower. A percentage or a score runs so many points lower."""
    return response.low == 0 and response.high is None and response.unit != "%"


def shifts_of(
    posterior: Posterior, response: Response, vessels: Sequence[Replicate], blocks: Sequence[str]
) -> list[Shift]:
    """The rounds in their order, and then each kind of block."""
    scale = posterior.usual if shifts_by_ratio(response) else 1.0
    observed = _like_for_like(vessels, response.name)
    rounds = sorted({vessel.round for vessel in vessels}, key=lambda each: (isinstance(each, str) and len(each), each))
    order = {str(round_): place for place, round_ in enumerate(rounds)}
    shifts = []
    for each in sorted(posterior.shifts(), key=lambda s: (s.block is not None, s.block, order[s.round], s.label)):
        block, label = (None, "") if each.block is None else (blocks[each.block], each.label)
        estimate, low, high = (size / scale for size in (each.estimate, each.low, each.high))
        shifts.append(
            Shift(block, each.round, label, estimate, low, high, observed.get((each.block, each.round, label)))
        )
    return shifts


def _like_for_like(vessels: Sequence[Replicate], response: str) -> dict[Level, float]:
    """`Shift.observed` for each round and block that has one."""
    members: dict[Level, list[Replicate]] = defaultdict(list)
    for vessel in vessels:
        members[None, str(vessel.round), ""].append(vessel)
        for kind, label in enumerate(vessel.blocks):
            if label:
                members[kind, str(vessel.round), label].append(vessel)
    fellows: dict[object, dict[Level, dict[Settings, float]]] = defaultdict(dict)
    for level, own in members.items():
        means = {group[0].settings: observed_mean(group, response).mean for group in by_treatment(own)}
        fellows[None if level[0] is None else level[:2]][level] = means
    averages: dict[Level, float] = {}
    for levels in fellows.values():
        if shared := set.intersection(*(set(means) for means in levels.values())):
            averages |= {level: fmean(means[settings] for settings in shared) for level, means in levels.items()}
    return averages


def clear_gaps(summary: Summary, shifts: Sequence[Shift]) -> Iterator[Gap]:
    """For the rounds, and for each kind of block, the two that lie furthest apart, if that is clear and matters."""
    for block in dict.fromkeys(shift.block for shift in shifts):
        own = [shift for shift in shifts if shift.block == block and (block is None or shift.label)]
        rounds = list(dict.fromkeys(shift.round for shift in own))
        if block is None:
            gap = _widest(summary, own)
        elif not (gap := _widest(summary, _over_rounds(own))) and len(rounds) > 1:
            # The top shelf of one round need not be that of the next.
            within = (_widest(summary, [s for s in own if s.round == round_], len(rounds)) for round_ in rounds)
            gap = max(filter(None, within), key=lambda each: abs(each.size), default=None)
        if gap:
            yield gap


def _over_rounds(shifts: Sequence[Shift]) -> list[Shift]:
    """Each label's average over the rounds, which are independent."""
    averages = []
    for label in dict.fromkeys(shift.label for shift in shifts):
        own = [shift for shift in shifts if shift.label == label]
        mean, margin = fmean(s.estimate for s in own), NORMAL_90 * hypot(*(s.sd for s in own)) / len(own)
        averages.append(replace(own[0], round="", estimate=mean, low=mean - margin, high=mean + margin))
    return averages


def _widest(summary: Summary, shifts: Sequence[Shift], looks: int = 1) -> Gap | None:
    """A later round is set against an earlier one, and a low block against a high one."""
    if len(shifts) < 2:
        return None
    one, other = min(shifts, key=lambda shift: shift.estimate), max(shifts, key=lambda shift: shift.estimate)
    # Shifts sum to zero, so any two of k are correlated by about −1 / (k − 1).
    count = len(shifts)
    sd = (one.sd**2 + other.sd**2 + 2 * one.sd * other.sd / (count - 1)) ** 0.5
    if other.estimate - one.estimate <= sd * NormalDist().inv_cdf(1 - FALSE_ALARMS / (looks * count * (count - 1))):
        return None
    if one.block is None and shifts.index(one) < shifts.index(other):
        one, other = other, one
    by_ratio, size = shifts_by_ratio(summary.response), one.estimate - other.estimate
    size = size / max(1 + other.estimate, 0.01) if by_ratio else size
    if abs(size) < LEAST_GAP * (1 if by_ratio else np.ptp(summary.means)):
        return None
    if one.block is None:
        return Gap(response=summary.name, block=None, level=one.round, than=other.round, size=size, by_ratio=by_ratio)
    return Gap(
        response=summary.name,
        block=one.block,
        level=one.label,
        than=other.label,
        size=size,
        by_ratio=by_ratio,
        only_in=one.round,
    )
