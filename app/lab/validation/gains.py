"""The posterior of a validation's true means, from its own vessels.

The treatments are unrelated levels of one category, so no prediction has a say in the verdict on it. Some of the
trial's treatments stand beside them, in a round apart, only to show how much vessels vary: a few can agree by luck.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from app.core.arrays import Array
from app.core.posterior import inference
from app.core.posterior.data import Input, Observations, Outcome
from app.lab.analysis.fitted import ResponseFit
from app.lab.trial import Settings
from app.lab.trial.replicates import Replicate

DRAWS = 4000
MOST_BORROWED = 12
_Row = tuple[int, float, int, float | None, float, str, tuple[str, ...]]
"""A result's treatment, value, n, SE, total, round and blocks."""


def true_mean_draws(fit: ResponseFit, replicates: Sequence[Replicate]) -> dict[Settings, Array]:
    """Joint draws for each treatment of the validation. `fit` is the frozen analysis's."""
    numbers = {settings: n for n, settings in enumerate(dict.fromkeys(each.settings for each in replicates))}
    rows: list[_Row] = [
        (numbers[each.settings], each.value, each.n, each.se, each.total, "validation", each.blocks)
        for each in replicates
    ]
    usual, no_blocks = np.mean([each.value for each in replicates]), ("",) * len(replicates[0].blocks)
    for number, place in enumerate(np.abs(fit.means - usual).argsort(kind="stable")[:MOST_BORROWED], len(numbers)):
        mean = fit.observed_at(place)
        se = mean.se if mean and mean.se is not None and not fit.shifted else float(np.sqrt(fit.noise[place]))
        if fit.n[place] > 1 and fit.variance is not None:
            rows.append((number, float(fit.means[place]), fit.n[place], se, fit.totals[place], "trial", no_blocks))
    draws = _draws(tuple(rows), len(numbers), fit.response.low, fit.response.high)
    return dict(zip(numbers, draws, strict=True))


@lru_cache(maxsize=128)  # Several pages judge the same validation at each visit.
def _draws(rows: tuple[_Row, ...], treatments: int, low: float | None, high: float | None) -> Array:
    numbers, values, n, se, totals, rounds, blocks = zip(*rows, strict=True)
    data = Observations(
        x=np.array(numbers, dtype=float)[:, None],
        values=np.array(values),
        n=np.array(n),
        se=np.array(se, dtype=float),
        totals=np.array(totals),
        rounds=rounds,
        blocks=list(zip(*blocks, strict=True)),
    )
    posterior = inference.fit(data, [Input(levels=max(numbers) + 1, given=True)], Outcome(low, high))
    return posterior.draws(np.arange(treatments, dtype=float)[:, None], DRAWS)
