"""Held-out error beside BayBE and GRNN, how often ranges hold, and how often noise passes for a finding."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from peers import Baybe, response_task
from scipy.stats import gmean

from app import sheets
from app.core.stats.cross_validation import on_scale
from app.core.stats.folds import folds
from app.core.stats.scores import score
from app.errors import UserError
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method
from app.lab.analysis.prediction import predict
from app.lab.trial import Measurement, Observation, Response, Trial
from app.resources import EXAMPLES

FEWEST_TREATMENTS = 6
PAPERS = ("chrysanthemum", "petunia", "cannabis")


def measured_trials(extra: Path | None) -> Iterator[tuple[str, Trial, Analysis]]:
    """The papers' trials that are not simulated, and those of a folder that read with no question."""
    files = [EXAMPLES / f"{name}.csv" for name in PAPERS]
    for file in files + sorted(f for f in (extra.iterdir() if extra else ()) if f.suffix not in (".md", ".json")):
        try:
            reading = sheets.read(file.read_bytes(), file.name)
            if reading.ready and len(reading.trial.treatments()) >= FEWEST_TREATMENTS:
                yield file.stem, reading.trial, fit(reading.trial)
                continue
        except UserError:
            pass
        print(f"  ({file.name} is skipped: it needs an answer, or has too few treatments)")


def errors(trials: list[tuple[str, Trial, Analysis]], baybe: Baybe) -> None:
    """Each model is trained afresh for every fold. Naming the folds keeps Explant from its closed form."""
    print("Held-out RMSE, on the same folds, with every prediction kept on its scale: Explant, BayBE, GRNN")
    rows, in_folder = [], []
    for name, trial, _ in trials:
        analysis = fit(trial, Method(repeats=2))
        for ours, grnn in zip(analysis.fits, fit(trial, Method(model="grnn", repeats=2)).fits, strict=True):
            if ours.assessment and grnn.assessment:
                task = response_task(analysis, ours)
                theirs = on_scale(np.array(baybe.result("held_out", task)), ours.response.low, ours.response.high)
                peer = score(ours.means[np.concatenate(task["folds"])], theirs)
                rows.append(
                    [each.rmse for each in (ours.assessment.held_out_scores, peer, grnn.assessment.held_out_scores)]
                )
                in_folder += rows[-1:] if name not in PAPERS else []
                print(f"  {name:26} {ours.name[:40]:40}", *(f"{value:9.3f}" for value in rows[-1]), flush=True)
    for title, own in (("In all", rows), ("In the folder alone", in_folder)):
        if own:
            means = gmean(own)
            print(f"{title}, {len(own)} responses: {means[0] / means[1]:.3f} × BayBE, {means[0] / means[2]:.3f} × GRNN")


def coverage(trials: list[tuple[str, Trial, Analysis]]) -> None:
    """The whole analysis, calibration included, is run again without the treatments that it is judged on."""
    judged: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for name, trial, whole in trials:
        for fold in folds(len(whole.treatments), seed=1, parts=10, repeats=1):
            held = [whole.treatments[row] for row in fold]
            rest = replace(trial, observations=tuple(row for row in trial.observations if row.settings not in held))
            for row, estimates in zip(fold, predict(fit(rest), held), strict=True):
                for each in whole.fits:
                    found = estimates.get(each.name)
                    if found and found.low is not None and found.high is not None and row in each.positions:
                        seen = each.means[each.positions[row]]
                        judged.setdefault((name, each.name), []).append((seen, found.mean, found.low, found.high))
    inside, widths = [], []
    for seen, mean, low, high in (np.array(rows).T for rows in judged.values()):
        inside.append((low <= seen) & (seen <= high))
        widths.append(np.mean(high - low) / (2 * np.quantile(np.abs(seen - mean), 0.9, method="higher")))
    everything, by_response = np.concatenate(inside), np.mean([each.mean() for each in inside])
    print(f"Inside the 90% range: {everything.mean():.1%} of {len(everything)} means; {by_response:.1%} by response")
    print(f"Its width, beside the narrowest constant range that hindsight allows: {gmean(widths):.2f} ×")


def noise(trials: list[tuple[str, Trial, Analysis]], draws: int = 30) -> None:
    rng, passed = np.random.default_rng(0), []
    for _, trial, analysis in trials:
        for draw in range(draws):
            # Normal, skewed and counted noise in turn.
            values = (rng.normal(10, 1, 2000), rng.lognormal(0, 0.7, 2000), rng.poisson(2, 2000))[draw % 3].tolist()
            rows = tuple(
                Observation(s, {"y": Measurement(v)}) for s, v in zip(analysis.treatments, values, strict=False)
            )
            found = fit(Trial(trial.factors, (Response(name="y", low=0),), rows), Method(seed=draw))
            passed.append(found.fits[0].verdict != "unreliable")
    print(f"Pure noise on the same designs, rated better than unreliable: {np.mean(passed):.1%} of {len(passed)}")
