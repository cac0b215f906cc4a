"""Whole campaigns on simulated six-factor media: how much of the possible gain does each plan's final pick miss?

    python benchmarks/campaigns.py [--seeds 10] [--first-seed 1000] [--baybe PYTHON] [--baybe-results FILE]

PYTHON is the interpreter of another environment, which has BayBE. FILE keeps its results, which are slow to get.
Explant's settings were chosen on the first three shapes, with seeds 0 to 23.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from campaigns_landscapes import HIGH, LOW, NOISES, RANGES, SHAPES, SIZE, Array, Landscape
from pydoe import bbdesign

from app import sheets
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
from app.lab.trial import Measurement, Observation, Trial
from app.resources import EXAMPLES
from app.services.planning.columns import factor_named, response_named

Case = tuple[str, int, float]
PAPERS, OURS, BAYBE = "Box–Behnken + GRNN + GA (54)", "Explant (18 + 12)", "BayBE (18 + 12)"
FORECAST, GAINED = "forecast", "gained"


def papers_way(landscape: Landscape, seed: int) -> float:
    x = LOW + (bbdesign(SIZE, center=6) + 1) / 2 * (HIGH - LOW)
    y, kind = landscape.grow(x).mean(axis=1), MODELS["grnn"]
    model = kind.fit(Sample(x, y, np.zeros(len(y)), (0,) * SIZE), seed, kind.parameters())
    problem = Problem(SIZE, lambda u: (-model.predict(LOW + u * (HIGH - LOW))[:, None], np.zeros(len(u))))
    best = GeneticAlgorithm(generations=200).run(problem, np.random.default_rng(seed))
    return landscape.missed(LOW + best.points * (HIGH - LOW))


def our_way(landscape: Landscape, seed: int) -> dict[str, float]:
    """Just what a user gets: the default design, the suggested round with its repeat, and the recommendation."""
    brief = Brief(tuple(Range(factor_named(name), *ends) for name, ends in RANGES.items()), seed=seed)
    shoots, rows = response_named("Shoots", "maximize"), []

    def grow(treatments: list[Suggestion], name: str) -> Analysis:
        for each, results in zip(treatments, landscape.grow(np.array([t.settings for t in treatments])), strict=True):
            rows.extend(Observation(each.settings, {shoots.name: Measurement(float(y))}, name) for y in results)
        return fit(Trial(brief.factors, (shoots,), tuple(rows)))

    def pick(analysis: Analysis) -> Array:
        return np.array(recommend(analysis).picks[0].settings)

    first = grow(first_round(brief).treatments, "1")
    suggested = next_round(first, Request(12, seed=seed))
    final = pick(grow(suggested.treatments, "2"))
    found = {OURS: landscape.missed(final)}
    for outlook in suggested.outlooks:
        found[FORECAST] = outlook.gains[shoots.name][0] / landscape.gain
        found[GAINED] = landscape.missed(pick(first)) - found[OURS]
    return found


def baybe_way(cases: list[Case], python: str | None, kept: Path | None) -> dict[Case, float]:
    lines = kept.read_text("utf-8").splitlines() if kept and kept.exists() else []
    done = {tuple(json.loads(line)[:3]) for line in lines}
    if python and (wanted := [json.dumps(case) for case in cases if case not in done]):
        script = Path(__file__).with_name("campaigns_baybe.py")
        run = subprocess.run([python, script], input="\n".join(wanted), stdout=subprocess.PIPE, text=True, check=True)
        lines += run.stdout.splitlines()
        if kept:
            kept.write_text("\n".join(lines) + "\n", "utf-8")
    return {(shape, seed, noise): missed for shape, seed, noise, missed in map(json.loads, lines)}


def report(results: dict[Case, dict[str, float]]) -> None:
    plans = [plan for plan in (PAPERS, BAYBE, OURS) if all(plan in each for each in results.values())]
    groups = {shape: [case for case in results if case[0] == shape] for shape in SHAPES}
    groups |= {f"noise {noise:.0%}": [case for case in results if case[2] == noise] for noise in NOISES}
    print("| Landscapes | Campaigns |", " | ".join(plans), "|\n|---|---|" + "---|" * len(plans))
    for name, cases in (groups | {"all": list(results)}).items():
        means = (f"{np.mean([results[case][plan] for case in cases]):.3f}" for plan in plans)
        print(f"| {name} | {len(cases)} |", " | ".join(means), "|")
    # The two noise levels share a landscape, so they are averaged before the error is taken.
    missed = {plan: np.array([each[plan] for each in results.values()]).reshape(-1, 2).mean(axis=1) for plan in plans}
    for plan in plans[:-1]:
        gaps = missed[plan] - missed[OURS]
        print(
            f"\nAgainst {plan}: {missed[OURS].mean() / missed[plan].mean():.2f} as much missed; less by "
            f"{gaps.mean():.3f} ± {gaps.std(ddof=1) / np.sqrt(len(gaps)):.3f} (SE); better on "
            f"{(gaps > 0).sum()} of {len(gaps)} landscapes."
        )
    if pairs := [(each[FORECAST], each[GAINED]) for each in results.values() if FORECAST in each]:
        forecast, gained = np.mean(pairs, axis=0)
        print(f"\nIn the {len(pairs)} campaigns with a forecast, it was {forecast:.3f}, and they gained {gained:.3f}.")


def time_chrysanthemum() -> None:
    path = EXAMPLES / "chrysanthemum.csv"
    stored = fit(sheets.read(path.read_bytes(), path.name).trial).model_dump_json()
    command = [sys.executable, "-m", "app", "suggest", str(path), "--count", "12"]
    for name, work in (
        ("from the stored analysis", lambda: next_round(Analysis.model_validate_json(stored), Request(12))),
        ("as a command, training included", lambda: subprocess.run(command, capture_output=True, check=True)),
    ):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        print(f"\nTwelve suggestions for chrysanthemum, {name}: {np.median(times):.2f} s (median of 5).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10, help="landscapes of each shape; 0 only times the suggestions")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--baybe", metavar="PYTHON")
    parser.add_argument("--baybe-results", metavar="FILE", type=Path)
    flags = parser.parse_args()
    cases = list(product(SHAPES, range(flags.first_seed, flags.first_seed + flags.seeds), NOISES))
    peer = baybe_way(cases, flags.baybe, flags.baybe_results)
    results = {}
    for case in cases:
        results[case] = {PAPERS: papers_way(Landscape(*case), case[1]), **our_way(Landscape(*case), case[1])}
        results[case] |= {BAYBE: peer[case]} if case in peer else {}
    if results:
        report(results)
    time_chrysanthemum()


if __name__ == "__main__":
    main()
