"""Simulated small trials of four designs: how good is the pick, and how honest are its promise and its chances?

    python benchmarks/small_trials.py [--seeds 60] [--first-seed 2000] [--only picks|winners|noise]

The priors were chosen on seeds below 2000.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from small_trials_simulator import DESIGNS, Array, Case, with_a_leader, with_two_equal_best

from app.core.posterior.data import Input, Observations, Outcome
from app.core.posterior.decisions import chance_of_best, clear_winner
from app.core.posterior.inference import fit
from app.core.posterior.posterior import Posterior
from app.lab.verdict import judge

CHANCE_BINS = (0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001)


def fit_jars(x: Array, jars: Array, hormones: list[bool] | None = None) -> Posterior:
    """`jars` is (treatments, jars) of shoots per explant."""
    inputs = [Input(hormone=hormone) for hormone in hormones or [True] * x.shape[1]]
    return fit(Observations(np.repeat(x, jars.shape[1], axis=0), jars.ravel()), inputs, Outcome(low=0, peaked=True))


def cases(seeds: range) -> Iterator[tuple[str, Case, np.random.Generator]]:
    for index, (name, design) in enumerate(DESIGNS.items()):
        for seed in seeds:
            rng = np.random.default_rng([seed, index])
            yield name, design(rng), rng


def picks(seeds: range) -> None:
    """The pick is the allowed setting with the highest estimate. Gains are over the average tested treatment."""
    rows: dict[str, list[list[float]]] = {name: [] for name in DESIGNS}
    chances, came_true = [], []
    for name, case, rng in cases(seeds):
        means = case.truth(case.x)
        jars = case.noise.grow(means, rng)
        posterior, observed = fit_jars(case.x, jars), jars.mean(axis=1)
        estimates = posterior.estimate(case.allowed)
        pick, biggest = case.allowed[[estimates.argmax()]], observed.argmax()
        real = case.truth(pick)[0]
        (low, high), again = posterior.quantiles(pick)[0], case.noise.grow(np.full(50, real), rng).mean(axis=1)
        batch_low, batch_high = posterior.batch_quantiles(pick, case.noise.jars)[0]
        rows[name].append(
            [
                case.missed(case.x[biggest]),
                case.missed(case.x[estimates[: len(means)].argmax()]),
                case.missed(pick[0]),
                low <= real <= high,
                np.mean((batch_low <= again) & (again <= batch_high)),
                observed[biggest] - observed.mean(),
                means[biggest] - means.mean(),
                estimates.max() - observed.mean(),
                real - means.mean(),
            ]
        )
        chances += chance_of_best(posterior.draws(case.x)).tolist()
        came_true += (means == means.max()).tolist()

    print("| Design | Missed: biggest mean | best tested | pick | Promised ÷ real: biggest mean | pick ", end="")
    print("| 90% range held: true mean | new batch |\n" + "|---" * 8 + "|")
    for name, own in (rows | {"all": list(chain(*rows.values()))}).items():
        *missed, held, batch_held, raw_promise, raw_gain, promise, gain = np.mean(own, axis=0)
        ratios = f"{raw_promise / raw_gain:.2f} | {promise / gain:.2f}"
        print(f"| {name} |", *(f"{each:.3f} |" for each in missed), f"{ratios} | {held:.0%} | {batch_held:.0%} |")
    print("\n| Treatments | Stated chance of being best | Came true |\n|---|---|---|")
    bins = np.digitize(chances, CHANCE_BINS)
    for own in (bins == each for each in np.unique(bins)):
        print(f"| {own.sum()} | {np.mean(chances, where=own):.0%} | {np.mean(came_true, where=own):.0%} |")


def winners(seeds: range) -> None:
    false, named = [], []
    for _, case, rng in cases(seeds):
        means = case.truth(case.x)
        tied, led = (
            clear_winner(fit_jars(case.x, case.noise.grow(truth, rng)).draws(case.x))
            for truth in (with_two_equal_best(means), with_a_leader(means, case.noise, 4))
        )
        false.append(tied is not None)
        named.append(led == means.argmax())
    print(f"\nOf {len(false)} trials with two equal best, a clear winner was named in {np.mean(false):.1%}.")
    print(f"One that leads by 4 SEs of the difference was named in {np.mean(named):.1%}.")


def noise(seeds: range) -> None:
    trusted = []
    for _, case, rng in cases(seeds):
        shape = (len(case.x), rng.choice([1, case.noise.jars]))
        jars = rng.choice([rng.normal(10, 1, shape), rng.lognormal(0, 0.7, shape), rng.poisson(2, shape)])
        trusted.append(judge(fit_jars(case.x, jars).held_out.q2(), len(case.x)) != "unreliable")
    print(f"\nOf {len(trusted)} trials of pure noise, {np.mean(trusted):.1%} were rated better than unreliable.")


def main() -> None:
    parts = {"picks": picks, "winners": winners, "noise": noise}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=60, help="trials of each design")
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--only", choices=parts)
    flags = parser.parse_args()
    for name in [flags.only] if flags.only else parts:
        parts[name](range(flags.first_seed, flags.first_seed + flags.seeds))


if __name__ == "__main__":
    main()
