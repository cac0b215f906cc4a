"""Simulated small trials of four designs: how good is the pick, and how honest are its promise and its chances?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from small_trials_simulator import DESIGNS, Array, Case, with_a_leader, with_two_equal_best
from tables import mean_and_error, print_table
from trials import SHOOTS, observations, shoot_trial

from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit
from app.lab.recommend.pick import recommend

CHANCE_BINS = (0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001)
LEAD = 4
"""In standard errors of the difference."""
NEW_BATCHES = 50


class Judged(NamedTuple):
    """One trial's pick, beside the treatment with the biggest mean. Gains are over the average tested treatment."""

    missed: float
    promised: float
    gained: float
    biggest_missed: float
    biggest_promised: float
    biggest_gained: float
    batches_in_range: float
    truth_in_range: float
    tested: float


def cases(seeds: range) -> Iterator[tuple[str, Case, np.random.Generator]]:
    for index, (name, design) in enumerate(DESIGNS.items()):
        for seed in seeds:
            rng = np.random.default_rng([seed, index])
            yield name, design(rng), rng


def analyse(case: Case, jars: Array) -> Analysis:
    return fit(shoot_trial(case.names, observations(case.x, jars)))


def picks(seeds: range) -> None:
    judged: dict[str, list[Judged]] = {name: [] for name in DESIGNS}
    chances = []
    for name, case, rng in cases(seeds):
        means = case.truth(case.x)
        jars = case.noise.grow(means, rng)
        analysis, observed = analyse(case, jars), jars.mean(axis=1)
        (answer,) = recommend(analysis).levels
        pick, biggest = answer.picks[0], observed.argmax()
        estimate, real = pick.predicted[SHOOTS.name], case.truth(np.array([pick.settings]))[0]
        again = case.noise.grow(np.full(NEW_BATCHES, real), rng).mean(axis=1)
        judged[name].append(
            Judged(
                missed=case.missed(np.array(pick.settings)),
                promised=estimate.mean - observed.mean(),
                gained=real - means.mean(),
                biggest_missed=case.missed(case.x[biggest]),
                biggest_promised=observed[biggest] - observed.mean(),
                biggest_gained=means[biggest] - means.mean(),
                batches_in_range=np.mean((estimate.low <= again) & (again <= estimate.high)),
                truth_in_range=estimate.low <= real <= estimate.high,
                tested=pick.tested,
            )
        )
        best = tuple(case.x[means.argmax()])
        chances += [(chance, analysis.treatments[row] == best) for row, chance in answer.chances]
    _print_picks(judged | {"all": list(chain(*judged.values()))})
    _print_calibration(*np.array(chances).T)


def _print_picks(groups: dict[str, list[Judged]]) -> None:
    rows = []
    for name, trials in groups.items():
        mean = Judged(*np.mean(trials, axis=0))
        rows.append(
            [
                f"{name} ({len(trials)})",
                mean_and_error([each.missed for each in trials]),
                f"{mean.biggest_missed:.3f}",
                f"{mean.promised / mean.gained:.2f}",
                f"{mean.biggest_promised / mean.biggest_gained:.2f}",
                *(f"{share:.1%}" for share in (mean.batches_in_range, mean.truth_in_range, mean.tested)),
            ]
        )
    gains = ["Gain missed", "by the biggest mean", "Promised ÷ real", "by the biggest mean"]
    print_table(["Design", *gains, "90% range held a new batch", "the true mean", "Picks that were tested"], rows)


def _print_calibration(stated: Array, came_true: Array) -> None:
    bins = np.digitize(stated, CHANCE_BINS)
    masks = (bins == each for each in np.unique(bins))
    rows = ([own.sum(), f"{stated[own].mean():.1%}", f"{came_true[own].mean():.1%}"] for own in masks)
    print_table(["Treatments", "Stated chance of being best", "Came true"], rows)


def winners(seeds: range) -> None:
    """How often a clear winner is named when there is none, and when there is one."""
    rows = []
    for title, is_flat in (("On the dose curves, with batch noise", False), ("The rest all equal, with none", True)):
        false, named = [], []
        for _, case, rng in cases(seeds):
            means, noise = case.truth(case.x), case.noise
            leader, runner_up = means.argsort()[[-1, -2]]
            tied, led = with_two_equal_best(means), with_a_leader(means, noise, LEAD)
            if is_flat:
                noise, place = replace(noise, batch=0), np.arange(len(means))
                tied = np.where(np.isin(place, [leader, runner_up]), means.max(), means.mean())
                led = with_a_leader(np.where(place == leader, means.max(), means.mean()), noise, LEAD)
            false.append(_clear_winner(case, noise.grow(tied, rng)) is not None)
            named.append(_clear_winner(case, noise.grow(led, rng)) == tuple(case.x[leader]))
        rows.append([title, len(false), f"{np.mean(false):.1%}", f"{np.mean(named):.1%}"])
    print_table(["Truth", "Trials", "Named one of two equal best", f"Named one that leads by {LEAD} SEs"], rows)


def _clear_winner(case: Case, jars: Array) -> tuple[object, ...] | None:
    (answer,) = recommend(analyse(case, jars)).levels
    return answer.leaders[0].settings if answer.clear else None


def pure_noise(seeds: range) -> None:
    """Normal, skewed or counted noise, with one jar for each treatment or several."""
    outcomes = []
    for _, case, rng in cases(seeds):
        shape = (len(case.x), rng.choice([1, case.noise.jars]))
        analysis = analyse(
            case, rng.choice([rng.normal(10, 1, shape), rng.lognormal(0, 0.7, shape), rng.poisson(2, shape)])
        )
        (answer,) = recommend(analysis).levels
        outcomes.append([analysis.fits[0].verdict != "unreliable", answer.clear, not answer.picks[0].tested])
    print_table(
        ["Small trials of pure noise", "Rated better than unreliable", "With a clear winner", "With an untested pick"],
        [[len(outcomes), *(f"{share:.1%}" for share in np.mean(outcomes, axis=0))]],
    )
