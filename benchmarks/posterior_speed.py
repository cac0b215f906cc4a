"""The posterior's CPU time on one core, beside the Gaussian process blend's.

python benchmarks/posterior_speed.py
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from posterior_accuracy import fit_replicates
from small_trials import fit_jars
from small_trials_simulator import Array, factorial

from app import sheets
from app.core.posterior.posterior import Posterior
from app.core.posterior.state import from_state, to_state
from app.lab import analysis
from app.lab.replicates import replicates
from app.resources import EXAMPLES

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, str]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, f"{np.median(seconds):.3f}"


def report(name: str, fit: Callable[[], Posterior], repeats: int) -> None:
    posterior, fitting = timed(fit, repeats)
    saved = json.dumps(to_state(posterior))
    x: Array = np.random.default_rng(0).permuted(np.resize(posterior.treatments, (1000, len(posterior.inputs))), axis=0)
    _, estimating = timed(lambda: from_state(json.loads(saved)).estimate(x), repeats)
    _, drawing = timed(lambda: from_state(json.loads(saved)).draws(x[:100]), repeats)
    print(f"| {name} | {fitting} | {estimating} | {drawing} | {len(saved) // 1000} |", flush=True)


def main() -> None:
    print("| Trial | Fit with held-out predictions (s) | Restore and 1,000 estimates (s) ", end="")
    print("| Restore and 2,048 draws at 100 settings (s) | State (kB) |\n" + "|---" * 5 + "|")
    rng = np.random.default_rng(0)
    case = factorial(rng)
    jars = case.noise.grow(case.truth(case.x), rng)
    report("15 treatments × 2 factors", lambda: fit_jars(case.x, jars), 5)

    path = EXAMPLES / "chrysanthemum.csv"
    trial = sheets.read(path.read_bytes(), path.name).trial
    layout = analysis.measured_layout(trial)
    for response in trial.responses:
        name = f"Chrysanthemum, {response.label}"
        report(name, lambda own=response: fit_replicates(replicates(trial, own.name), layout, own), 3)

    for treatments, factors in ((200, 10), (2000, 40)):
        x = rng.integers(1, 21, (treatments, factors)) / 10
        means = 2 + 10 * np.exp(-((x[:, :3] - 0.8) ** 2).sum(axis=1))
        grown = means[:, None] + rng.normal(0, 0.4, (treatments, 3))
        report(f"{treatments} × {factors}", lambda x=x, grown=grown: fit_jars(x, grown, [False] * x.shape[1]), 1)
    print(f"\nThe blend takes {timed(lambda: analysis.fit(trial), 3)[1]} s for both of chrysanthemum's responses.")


if __name__ == "__main__":
    main()
