"""Whole campaigns on simulated media: how much of the possible gain does each plan's final pick miss?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from campaigns_landscapes import HIGH, HORMONES, LOW, NOISES, SHAPES, SIZE, Array, Hormones, Landscape, Medium
from peers import Baybe
from pydoe import bbdesign
from tables import mean_and_error, print_table
from trials import SHOOTS, observations

from app.core.models import MODELS
from app.core.models.base import Sample
from app.core.search.optimizers.base import Problem
from app.core.search.optimizers.ga import GeneticAlgorithm
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit
from app.lab.planning.brief import Brief
from app.lab.planning.first_round import first_round
from app.lab.planning.next_round import Request, next_round
from app.lab.planning.ranges import Range
from app.lab.planning.suggestion import Suggestion
from app.lab.recommend.pick import recommend
from app.lab.trial import Observation, Trial
from app.services.planning.columns import factor_named


@dataclass(frozen=True)
class Campaign:
    """Its figures are shares of the possible gain."""

    first_missed: float
    missed: float
    forecast: float | None
    """Of what the second round would gain."""


def our_way(medium: Medium, seed: int, rounds: Sequence[int], grow: Callable[[Array], Array]) -> Campaign:
    """Just what a user gets: the default design, the suggested round with its repeat, and the recommendation."""
    ranges = tuple(Range(factor_named(name), *ends) for name, ends in medium.ranges.items())
    brief = Brief(ranges, count=rounds[0], seed=seed)
    rows: list[Observation] = []

    def analysed(treatments: list[Suggestion], name: str) -> Analysis:
        x = np.array([each.settings for each in treatments])
        rows.extend(observations(x, grow(x), name))
        return fit(Trial(brief.factors, (SHOOTS,), tuple(rows)))

    first = analysed(first_round(brief).treatments, "1")
    suggested = next_round(first, Request(rounds[1], seed=seed))
    second = analysed(suggested.treatments, "2")
    first_missed, missed = (medium.missed(np.array(recommend(each).picks[0].settings)) for each in (first, second))
    forecasts = (outlook.gains[SHOOTS.name][0] / medium.gain for outlook in suggested.outlooks)
    return Campaign(first_missed, missed, next(forecasts, None))


def papers_way(landscape: Landscape, seed: int) -> float:
    x = LOW + (bbdesign(SIZE, center=6) + 1) / 2 * (HIGH - LOW)
    y, kind = landscape.grow(x).mean(axis=1), MODELS["grnn"]
    model = kind.fit(Sample(x, y, np.zeros(len(y)), (0,) * SIZE), seed, kind.parameters())
    problem = Problem(SIZE, lambda u: (-model.predict(LOW + u * (HIGH - LOW))[:, None], np.zeros(len(u))))
    best = GeneticAlgorithm(generations=200).run(problem, np.random.default_rng(seed))
    return landscape.missed(LOW + best.points * (HIGH - LOW))


def hormones(seeds: range, baybe: Baybe | None, baybe_seeds: int) -> None:
    """BayBE is slow, so it runs on the first `baybe_seeds` alone."""
    campaigns = []
    for seed in seeds:
        medium = Hormones(seed)
        campaigns.append(our_way(medium, seed, medium.rounds, medium.grow))
    ours = [each.missed for each in campaigns]
    plans = {"Explant": ours}
    if baybe:
        plans["Explant, on BayBE's seeds"] = ours[:baybe_seeds]
        for title, logarithms in (("BayBE", False), ("BayBE, given logarithms", True)):
            tasks = ({"case": [HORMONES, seed, 0.0], "logarithms": logarithms} for seed in seeds[:baybe_seeds])
            plans[title] = [baybe.result("campaign", task) for task in tasks]
    rows = ([title, len(missed), mean_and_error(missed)] for title, missed in plans.items())
    print_table(["Three hormones (10 + 8)", "Campaigns", "Gain missed"], rows)
    _print_forecasts(campaigns)


def six_factors(seeds: range, baybe: Baybe | None, baybe_seeds: int) -> None:
    """Each seed is a landscape of every shape, at both levels of noise."""
    cases, campaigns = list(product(seeds, SHAPES, NOISES)), []
    for seed, shape, noise in cases:
        landscape = Landscape(shape, seed, noise)
        campaigns.append(our_way(landscape, seed, landscape.rounds, landscape.grow))
    papers = [papers_way(Landscape(shape, seed, noise), seed) for seed, shape, noise in cases]
    plans = {"Explant (18 + 12)": [each.missed for each in campaigns], "Box–Behnken + GRNN + GA (54)": papers}
    if baybe:
        shared = [[shape, seed, noise] for seed, shape, noise in cases if seed in seeds[:baybe_seeds]]
        plans["Explant, on BayBE's seeds"] = [each.missed for each in campaigns[: len(shared)]]
        plans["BayBE (18 + 12)"] = [baybe.result("campaign", {"case": case, "logarithms": False}) for case in shared]
    rows = []
    for title, values in plans.items():
        missed = np.reshape(values, (-1, len(SHAPES), len(NOISES)))
        parts = [f"{each:.3f}" for each in (*missed.mean(axis=(0, 2)), *missed.mean(axis=(0, 1)))]
        # The two noise levels share a landscape, so they are averaged before the error is taken.
        rows.append([title, missed.size, *parts, mean_and_error(missed.mean(axis=2))])
    print_table(["Gain missed", "Campaigns", *SHAPES, *(f"noise {noise:.0%}" for noise in NOISES), "all"], rows)
    _print_forecasts(campaigns)


def _print_forecasts(campaigns: list[Campaign]) -> None:
    if pairs := [(each.forecast, each.first_missed - each.missed) for each in campaigns if each.forecast is not None]:
        forecast, gained = np.mean(pairs, axis=0)
        print(f"\nIn the {len(pairs)} campaigns with a forecast, it was {forecast:.3f}, and they gained {gained:.3f}.")
