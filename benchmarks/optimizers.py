"""Time each optimiser at its default size, and score what it finds, beside pymoo and mealpy.

    python benchmarks/optimizers.py [--seeds 3] [--peers PYTHON]

PYTHON is the interpreter of another environment, which has pymoo and mealpy. All but the surrogate cost almost
nothing to evaluate, so those times are the optimisers' own. Each figure is a median over the seeds.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Costs = Callable[[Array], Array]

SIZE = 7
# Off centre, since some optimisers drift towards the middle or the origin.
OPTIMUM = np.linspace(0.15, 0.8, SIZE)
TRIAL = np.loadtxt(Path(__file__).parents[1] / "app/examples/chrysanthemum.csv", delimiter=",", skiprows=1)
TESTED, RESULTS = TRIAL[:, :SIZE] / TRIAL[:, :SIZE].max(axis=0), np.abs(TRIAL[:, [7, 9]] / 100 - [0, 1])
PEERS = {"nsga2": "pymoo", "ga": "pymoo", "pso": "pymoo", "bbo": "mealpy", "sos": "mealpy"}


def sphere(points: Array) -> Array:
    return ((points - OPTIMUM) ** 2).sum(axis=1, keepdims=True)


def rastrigin(points: Array) -> Array:
    x = 10.24 * (points - OPTIMUM)
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1, keepdims=True)


def rosenbrock(points: Array) -> Array:
    x = 4 * points - 2
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1, keepdims=True)


def zdt(points: Array, ripple: float) -> Array:
    """ZDT1, or with a ripple of 1 ZDT3, with the front moved from the cube's wall to its inside."""
    first, distance = points[:, 0], 1 + 9 * np.abs(points - OPTIMUM)[:, 1:].mean(axis=1)
    return np.column_stack([first, distance - np.sqrt(first * distance) - ripple * first * np.sin(10 * np.pi * first)])


def surrogate(points: Array) -> Array:
    """Contamination and lost viability, as shares, by a GRNN of the chrysanthemum trial."""
    weights = np.exp(-((points**2).sum(axis=1)[:, None] + (TESTED**2).sum(axis=1) - 2 * points @ TESTED.T) / 0.08)
    return weights @ RESULTS / weights.sum(axis=1, keepdims=True)


ONE_COST: dict[str, Costs] = {"sphere": sphere, "rastrigin": rastrigin, "rosenbrock": rosenbrock}
TWO_COSTS: dict[str, Costs] = {"zdt1": partial(zdt, ripple=0), "zdt3": partial(zdt, ripple=1), "surrogate": surrogate}
PROBLEMS = ONE_COST | TWO_COSTS


def pymoo_search(name: str, costs: Costs, population: int, generations: int) -> Callable[[int], Any]:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Cube(Problem):
        def _evaluate(self, points: Array, out: dict[str, Array], *args: Any, **kwargs: Any) -> None:
            out["F"] = costs(points)

    cube = Cube(n_var=SIZE, n_obj=costs(OPTIMUM[None]).shape[1], xl=0.0, xu=1.0)
    algorithm = {"nsga2": NSGA2, "ga": GA, "pso": PSO}[name]
    return lambda seed: minimize(cube, algorithm(pop_size=population), ("n_gen", generations), seed=seed).F


def mealpy_search(name: str, costs: Costs, population: int, generations: int) -> Callable[[int], Any]:
    from mealpy import BBO, SOS, FloatVar

    cube = {"bounds": FloatVar([0.0] * SIZE, [1.0] * SIZE), "obj_func": lambda x: costs(x[None])[0, 0], "log_to": None}
    algorithm = {"bbo": BBO.OriginalBBO, "sos": SOS.OriginalSOS}[name]
    return lambda seed: algorithm(epoch=generations, pop_size=population).solve(cube, seed=seed).target.fitness


def own_search(optimizer: Any, costs: Costs) -> Callable[[int], Any]:
    from app.core.search.optimizers.base import Problem

    problem = Problem(SIZE, lambda points: (costs(points), np.zeros(len(points))))
    return lambda seed: optimizer.run(problem, np.random.default_rng(seed)).costs


def timed(search: Callable[[int], Any], seeds: int) -> list[Any]:
    """For each seed, the seconds of CPU and the costs found."""
    runs = []
    for seed in range(seeds):
        start = time.process_time()
        found = np.atleast_2d(search(seed)).tolist()
        runs.append((time.process_time() - start, found))
    return runs


def medians(runs: list[Any]) -> tuple[float, float]:
    """The seconds, and the lowest cost or else the front's hypervolume."""
    from app.core.search.pareto import hypervolume

    fronts = [np.array(found) for _, found in runs]
    scores = [front.min() if front.shape[1] == 1 else hypervolume(front, np.array([1.1, 1.1])) for front in fronts]
    return float(np.median([seconds for seconds, _ in runs])), float(np.median(scores))


def compare(seeds: int, peers: str | None) -> None:
    from app.core.search.optimizers import OPTIMIZERS

    print("Scores are the lowest cost (0 is best), or with two costs the hypervolume (higher is better).")
    for name, kind in OPTIMIZERS.items():
        optimizer: Any = kind()
        for problem, costs in (TWO_COSTS if kind.many_objectives else ONE_COST).items():
            seconds, score = medians(timed(own_search(optimizer, costs), seeds))
            row = f"{name:6} {problem:11} {seconds:5.2f} s {score:10.4g}"
            if peers and name in PEERS:
                work = json.dumps([name, problem, optimizer.population, optimizer.generations, seeds])
                output = subprocess.check_output([peers, __file__, "--as-peer", work], text=True)
                peer_seconds, peer_score = medians(json.loads(output.splitlines()[-1]))
                row += f" | {PEERS[name]:6} {peer_seconds:5.2f} s {peer_score:10.4g} | {peer_seconds / seconds:.0f} ×"
            print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--as-peer", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        name, problem, population, generations, seeds = arguments.as_peer
        search = pymoo_search if PEERS[name] == "pymoo" else mealpy_search
        json.dump(timed(search(name, PROBLEMS[problem], population, generations), seeds), sys.stdout)
    else:
        compare(arguments.seeds, arguments.peers)


if __name__ == "__main__":
    main()
