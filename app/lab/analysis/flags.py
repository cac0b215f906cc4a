"""Odd values. They are pointed out, and stay in the data until a person excludes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array
from app.core.stats.outliers import far_from_prediction, far_from_replicates
from app.lab.analysis.summary import Summary, numbered
from app.lab.text.words import amount, describe
from app.lab.trial import Settings
from app.lab.trial.layout import Layout
from app.lab.trial.replicates import Replicate, observed_mean

WORTH_A_FLAG = 0.1
"""Beside very close replicates almost anything is odd, so it must also be off by this share of the means' range."""


@dataclass(frozen=True)
class Flag:
    response: str
    settings: Settings
    value: float
    text: str
    mean_without: float | None
    """The treatment's mean if the value were left out; None if nothing would remain."""


def replicate_flags(summary: Summary, found: Sequence[Replicate], layout: Layout) -> list[Flag]:
    singles = [r for r in found if r.n == 1 and not 0 < r.total < 5]  # A share of a few explants can be anything.
    if not singles:
        return []
    flags = []
    # Within rounds, since a whole round that runs high is a shift, which is reported as one.
    groups = numbered([(r.settings, r.round) for r in singles])
    for index in far_from_replicates(np.array([r.value for r in singles]), groups):
        odd = singles[index]
        others = [r for r in found if r.settings == odd.settings and r is not odd]
        rest = observed_mean(others, summary.name).mean
        beside = observed_mean([r for r in others if r.round == odd.round], summary.name).mean
        why = f"is far from its other replicates, which average {summary.amount(beside)}"
        if abs(odd.value - beside) > WORTH_A_FLAG * np.ptp(summary.means):
            flags.append(_flag(summary, layout, odd, why, rest))
    return flags


def prediction_flags(summary: Summary, found: Sequence[Replicate], layout: Layout, held_out: Array) -> list[Flag]:
    """Only for a lone result: replicates that agree with each other are believed."""
    flags = []
    x = layout.x[summary.rows]
    alone = [(x == end) & ((x == end).sum(axis=0) == 1) for end in (x.min(axis=0), x.max(axis=0))]
    for position in far_from_prediction(summary.means, held_out, summary.noise, np.any(alone, axis=(0, 2))):
        own = [r for r in found if layout.rows[r.settings] == summary.rows[position]]
        if len(own) == 1:
            why = f"is far from the {summary.amount(held_out[position])} that the other treatments suggest"
            flags.append(_flag(summary, layout, own[0], why, None))
    return flags


def _flag(summary: Summary, layout: Layout, odd: Replicate, why: str, rest: float | None) -> Flag:
    where = min(odd.rows, key=lambda row: row.row or 0).place(summary.name)
    text = (
        f"{summary.response.label} of {amount(odd.value, summary.response)} at {describe(layout.factors, odd.settings)}"
        f"{f' ({where})' if where else ''} {why}."
    )
    return Flag(summary.name, odd.settings, odd.value, text, rest)
