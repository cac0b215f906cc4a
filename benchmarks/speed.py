"""An analysis and a suggested round beside BayBE, and a small and a large analysis."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from peers import Baybe, response_task
from trials import simulated

from app import sheets
from app.lab.analysis.fitting import fit
from app.lab.planning.next_round import Request, next_round
from app.lab.recommend.pick import recommend
from app.resources import EXAMPLES

RUNS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def beside_baybe(baybe: Baybe) -> None:
    trial = sheets.read((EXAMPLES / "chrysanthemum.csv").read_bytes(), "chrysanthemum.csv").trial
    analysis, rng = fit(trial), np.random.default_rng(0)
    allowed = [region.decode(rng.random((20_000, region.size))) for region in analysis.layout.regions(0).values()]
    task = {
        "responses": [response_task(analysis, each) for each in analysis.fits],
        "candidates": np.unique(np.concatenate(allowed), axis=0).tolist(),
    }
    baybe.ask("recommend", task | {"count": 1})  # Its first call loads much of torch.
    races: dict[str, tuple[Callable[[], object], str, int]] = {
        "Fit, cross-validate and recommend": (lambda: recommend(fit(trial)), "analyse", 1),
        "Eight suggestions, from the stored analysis": (lambda: next_round(analysis, Request(8)), "recommend", 8),
        "Eight suggestions, fit and folds included": (lambda: next_round(fit(trial), Request(8)), "recommend", 8),
    }
    for title, (work, name, count) in races.items():
        ours = median(cpu_seconds(work) for _ in range(RUNS))
        theirs = median(baybe.ask(name, task | {"count": count})[1] for _ in range(RUNS))
        print(f"{title}: {ours:.2f} s; BayBE {theirs:.2f} s; {theirs / ours:.1f} × faster", flush=True)


def small_analysis() -> None:
    trial = sheets.read(simulated(15, 2, 4, replicates=4), "small.csv").trial
    seconds = median(cpu_seconds(lambda: recommend(fit(trial))) for _ in range(RUNS))
    print(
        f"Fit, cross-validate and recommend, for {len(trial.treatments())} treatments and 4 responses: {seconds:.2f} s"
    )


def large_analysis() -> None:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "large.csv"
        file.write_bytes(simulated(1000, 10, 5))
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, "-m", "app", "analyse", file], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    print(f"1,000 treatments, 10 factors, 5 responses: {time.perf_counter() - started:.0f} s, {peak / 2**20:.0f} MB")
