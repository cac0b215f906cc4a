"""Real trials in halves: pick on half of the replicates, and judge the pick and its promise by the other half.

The folder has CSV files with a row for each vessel and columns `genotype` and `block`, and an `index.json` that lists
for each its `file`, `factors`, `response`, `kind` (count, size or share) and `use`. Each genotype is a trial of its
own. Only a tested treatment can be judged, so the pick here is the one that Explant ranks first among those.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tables import mean_and_error, print_table

from app.core.arrays import Array, Mask
from app.lab.analysis.fitting import fit
from app.lab.analysis.prediction import predict
from app.lab.recommend.pick import recommend
from app.lab.trial import Measurement, Observation, Response, Trial
from app.services.planning.columns import factor_named

FEWEST_BLOCKS_TO_SPLIT = 4


class Judged(NamedTuple):
    """Gains are over the average treatment, in SDs of the whole trial's treatment means."""

    promised: float
    gained: float
    squared_error: float


def read(folder: Path) -> Iterator[tuple[str, str, Trial]]:
    """Each trial, after its use and its file's name."""
    for entry in json.loads((folder / "index.json").read_text("utf-8")):
        rows = list(csv.DictReader((folder / entry["file"]).read_text("utf-8").splitlines()))
        kinds = {name: _kind([row[name] for row in rows]) for name in entry["factors"]}
        factors = tuple(factor_named(name, "number" if kind is float else "category") for name, kind in kinds.items())
        response = Response(name=entry["response"], low=0, high=100 if entry["kind"] == "share" else None)
        by_genotype = defaultdict(list)
        for row in rows:
            settings = tuple(kind(row[name]) for name, kind in kinds.items())
            results = {response.name: Measurement(float(row[response.name]))}
            by_genotype[row["genotype"]].append(Observation(settings, results, blocks=(row["block"],)))
        for own in by_genotype.values():
            yield " and ".join(entry["use"]), entry["file"], Trial(factors, (response,), tuple(own), ("Block",))


def _kind(cells: list[str]) -> type:
    try:
        np.array(cells, dtype=float)
    except ValueError:
        return str
    return float


def _half(trial: Trial, rng: np.random.Generator) -> Mask:
    """Whole blocks where there are enough, and otherwise half of each treatment's vessels."""
    blocks = [row.blocks[0] for row in trial.observations]
    if len(labels := np.unique(blocks)) >= FEWEST_BLOCKS_TO_SPLIT:
        return np.isin(blocks, rng.permutation(labels)[: len(labels) // 2])
    groups = [np.flatnonzero([row.settings == each for row in trial.observations]) for each in trial.treatments()]
    return np.isin(np.arange(len(blocks)), np.hstack([rng.permutation(own)[: len(own) // 2] for own in groups]))


def _means(trial: Trial, treatments: list[tuple[float | str, ...]]) -> Array:
    name = trial.responses[0].name
    return np.array([np.mean([row.results[name].value for row in trial.by_treatment[each]]) for each in treatments])


def judge(trial: Trial, rng: np.random.Generator) -> tuple[Judged, Judged]:
    """Explant, and the raw means."""
    half = _half(trial, rng)
    first, second = (replace(trial, observations=tuple(compress(trial.observations, own))) for own in (half, ~half))
    both = [each for each in first.treatments() if each in second.by_treatment]
    seen, unseen, sd = _means(first, both), _means(second, both), _means(trial, both).std()
    analysis = fit(first)
    estimates = np.array([each[trial.responses[0].name].mean for each in predict(analysis, both)])
    leader = next(each.settings for each in recommend(analysis).levels[0].leaders if each.settings in both)

    def judged(guesses: Array, picked: Mask) -> Judged:
        promised, real = (guesses - seen.mean()) / sd, (unseen - unseen.mean()) / sd
        return Judged(promised[picked].mean(), real[picked].mean(), np.mean((promised - real) ** 2))

    return judged(estimates, np.array([each == leader for each in both])), judged(seen, seen == seen.max())


def halves(folder: Path, seeds: range) -> None:
    """Each seed is one way to split every trial. Each file counts once, however many genotypes it has."""
    by_use: dict[str, dict[str, list[tuple[Judged, Judged]]]] = defaultdict(lambda: defaultdict(list))
    for index, (use, file, trial) in enumerate(read(folder)):
        # A file of many genotypes has as many trials, and needs fewer splits of each.
        splits = seeds if "split" in use else seeds[: max(len(seeds) // 10, 1)]
        by_use[use][file] += [judge(trial, np.random.default_rng([seed, index])) for seed in splits]
    for use, files in by_use.items():
        means = {name: np.mean(own, axis=0) for name, own in files.items()}
        overall = np.mean(list(means.values()), axis=0)
        rows = ([name, *(f"{each:.2f}" for each in own.ravel())] for name, own in (means | {"all": overall}).items())
        print_table([f"For {use}", "Promised", "Real", "Error²", "Biggest mean: promised", "real", "error²"], rows)
        ours, raw = (Judged(*each) for each in overall)
        lead = mean_and_error([Judged(*own[0]).gained - Judged(*own[1]).gained for own in means.values()])
        print(
            f"\n{len(files)} files, {sum(map(len, files.values()))} splits. Promised ÷ real gain: "
            f"{ours.promised / ours.gained:.2f}, and {raw.promised / raw.gained:.2f} for the biggest mean. "
            f"Explant's picks gain {lead} SD more."
        )
