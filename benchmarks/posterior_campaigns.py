"""Two-round campaigns that the posterior alone steers, on simulated media: what share of the gain is missed?

    python benchmarks/posterior_campaigns.py [--seeds 10] [--first-seed 1000] [--only hormones|six-factors]

A Latin hypercube comes first, then a batch by expected improvement, and the pick is the highest estimate. Doses are not
rounded, and nothing is repeated. The priors were chosen on seeds below 1000.
"""

import argparse
import os
import sys
from collections.abc import Callable
from itertools import chain, product
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from campaigns_landscapes import HIGH, LOW, NOISES, RANGES, SHAPES, Landscape
from scipy.stats import qmc
from small_trials import fit_jars
from small_trials_simulator import HORMONE_RANGES, Array, three_hormones

from app.core.posterior.decisions import choose_batch

Mapping = Callable[[Array], Array]
DRAWS, CANDIDATES = 256, 400


def search(heights: Mapping, factors: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Points of the unit cube and their (points, columns) heights: a scatter, then variations on each column's best."""
    points = rng.random((CANDIDATES, factors))
    values = heights(points)
    for stride in (0.2, 0.12, 0.07, 0.03):
        parents = points[rng.choice(values.argmax(axis=0), CANDIDATES // 2)]
        children = np.clip(parents + stride * rng.normal(size=parents.shape), 0, 1)
        points, values = np.vstack([points, children]), np.vstack([values, heights(children)])
    return points, values


def campaign(grow: Mapping, doses: Mapping, hormones: list[bool], sizes: tuple[int, int], seed: int) -> Array:
    """The final pick. `doses` maps the unit cube to settings, and `grow` settings to (treatments, jars)."""
    rng = np.random.default_rng(seed)
    x = doses(qmc.LatinHypercube(len(hormones), optimization="random-cd", rng=rng).random(sizes[0]))
    jars = grow(x)
    first = fit_jars(x, jars, hormones)
    points, draws = search(lambda points: first.draws(doses(points), DRAWS), len(hormones), rng)
    chosen = doses(points[choose_batch(draws, first.draws(x, DRAWS), sizes[1])])
    final = fit_jars(np.vstack([x, chosen]), np.vstack([jars, grow(chosen)]), hormones)
    points, estimates = search(lambda points: final.estimate(doses(points))[:, None], len(hormones), rng)
    return doses(points[estimates.argmax()])


def hormones(seeds: range) -> None:
    low, high = np.array(list(HORMONE_RANGES.values())).T
    ways = {
        "Known as hormones, with the first round spread by ratio": (lambda u: low * (high / low) ** u, True),
        "Not known as hormones, with the first round spread linearly": (lambda u: low + (high - low) * u, False),
    }
    for title, (doses, known) in ways.items():
        missed = []
        for seed, index in product(seeds, range(6)):
            rng = np.random.default_rng([seed, index])
            case = three_hormones(rng)

            def grow(x: Array, case=case, rng=rng) -> Array:
                return case.noise.grow(case.truth(x), rng)

            missed.append(case.missed(campaign(grow, doses, [known] * 3, (10, 8), 6 * seed + index)))
        print(f"Three hormones (10 + 8). {title}: {_mean_and_error(missed)}")


def six_factors(seeds: range) -> None:
    is_hormone = [name.startswith(("BA", "IBA")) for name in RANGES]
    missed: dict[str, list[float]] = {shape: [] for shape in SHAPES}
    for shape, seed in product(SHAPES, seeds):
        both = []
        for noise in NOISES:
            landscape = Landscape(shape, seed, noise)
            pick = campaign(landscape.grow, lambda u: LOW + (HIGH - LOW) * u, is_hormone, (18, 12), seed)
            both.append(landscape.missed(pick))
        missed[shape].append(float(np.mean(both)))
    for name, own in (missed | {"all": list(chain(*missed.values()))}).items():
        print(f"Six factors (18 + 12), {name}: {_mean_and_error(own)}")


def _mean_and_error(missed: list[float]) -> str:
    return f"{np.mean(missed):.3f} ± {np.std(missed, ddof=1) / np.sqrt(len(missed)):.3f} (SE)"


def main() -> None:
    parts = {"hormones": hormones, "six-factors": six_factors}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10, help="each gives six surfaces")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", choices=parts)
    flags = parser.parse_args()
    for name in [flags.only] if flags.only else parts:
        parts[name](range(flags.first_seed, flags.first_seed + flags.seeds))


if __name__ == "__main__":
    main()
