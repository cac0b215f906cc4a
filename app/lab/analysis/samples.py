"""A response's data, and what is known of its factors beforehand, as the models take them."""

from collections.abc import Sequence

import numpy as np

from app.core.models.base import Column, Sample
from app.core.posterior.data import Input, Observations
from app.lab.analysis.summary import Summary
from app.lab.trial.dose_scale import is_signal
from app.lab.trial.layout import Layout
from app.lab.trial.replicates import Replicate


def sample_of(summary: Summary, layout: Layout, replicates: Sequence[Replicate] = ()) -> Sample:
    """Without `replicates`, as for a stored analysis, each treatment's mean, SE and n stand in for its vessels."""
    response = summary.response
    return Sample(
        x=layout.x[summary.rows],
        y=summary.means,
        noise=summary.noise,
        levels=layout.levels,
        low=response.low,
        high=response.high,
        vessels=vessels_of(replicates, layout) if replicates else _reported_means(summary, layout),
        columns=_columns(layout),
        peaked=response.goal == "maximize",
    )


def vessels_of(replicates: Sequence[Replicate], layout: Layout) -> Observations:
    return Observations(
        x=layout.x[[layout.rows[each.settings] for each in replicates]],
        values=np.array([each.value for each in replicates]),
        n=np.array([each.n for each in replicates]),
        se=np.array([each.se for each in replicates], dtype=float),
        totals=np.array([each.total for each in replicates]),
        rounds=[str(each.round) for each in replicates],
        blocks=list(zip(*(each.blocks for each in replicates), strict=True)),
    )


def _reported_means(summary: Summary, layout: Layout) -> Observations:
    errors = np.sqrt(summary.noise) if summary.variance is not None else np.full(len(summary.rows), np.nan)
    if summary.observed and not summary.shifted:
        errors = np.array([mean.se for mean in summary.observed], dtype=float)
    return Observations(layout.x[summary.rows], summary.means, np.array(summary.n), errors, np.array(summary.totals))


def _columns(layout: Layout) -> tuple[Column, ...]:
    """In the order of their labels, so that the order of a sheet's columns can't change an answer."""
    columns = []
    for each in sorted(layout.wide_columns, key=lambda column: column.factor.label.casefold()):
        factor, levels = each.factor, layout.levels[each.source]
        prior = Input(levels, factor.given, hormone=not levels and is_signal(factor), scale=factor.scale)
        columns.append(Column(each.source, prior, each.only_at))
    return tuple(columns)
