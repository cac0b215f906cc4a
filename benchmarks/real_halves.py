"""Real trials in halves: pick on half of the replicates, and judge the pick and its promise by the other half.

    python benchmarks/real_halves.py FOLDER [--splits 10] [--first-seed 2000] [--use split|transfer]

FOLDER has CSV files with a row for each vessel, and an `index.json` that lists for each its `file`, `factors`,
`response`, `kind` (count, size or share) and `use`. Optional columns are `genotype` and `block`. Each genotype is a
trial of its own. Gains are over the average treatment, in SDs of the trial's treatment means.
"""

import argparse
import csv
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np

from app.core.arrays import Array, Indices, Mask
from app.core.posterior.data import Input, Observations, Outcome
from app.core.posterior.inference import fit

HORMONES = ("BA", "TDZ")
FEWEST_BLOCKS_TO_SPLIT = 4


@dataclass(frozen=True)
class RealTrial:
    name: str
    inputs: list[Input]
    outcome: Outcome
    x: Array
    values: Array
    blocks: np.ndarray

    @property
    def treatment(self) -> Indices:
        return np.unique(self.x, axis=0, return_inverse=True)[1]

    def half(self, rng: np.random.Generator) -> Mask:
        """Whole blocks where there are enough, and otherwise half of each treatment's vessels."""
        labels = np.unique(self.blocks)
        if len(labels) >= FEWEST_BLOCKS_TO_SPLIT:
            return np.isin(self.blocks, rng.permutation(labels)[: len(labels) // 2])
        groups = [np.flatnonzero(self.treatment == each) for each in np.unique(self.treatment)]
        return np.isin(np.arange(len(self.x)), np.hstack([rng.permutation(own)[: len(own) // 2] for own in groups]))

    def means(self, rows: Mask) -> Array:
        """NaN for a treatment with none of the rows."""
        with np.errstate(invalid="ignore"):
            return np.bincount(self.treatment, self.values * rows) / np.bincount(self.treatment, rows)


def read(folder: Path, use: str) -> Iterator[RealTrial]:
    for entry in json.loads((folder / "index.json").read_text("utf-8")):
        if use not in entry["use"]:
            continue
        rows = list(csv.DictReader((folder / entry["file"]).read_text("utf-8").splitlines()))
        outcome = Outcome(0, 100 if entry["kind"] == "share" else None, peaked=True)
        for genotype in sorted({row["genotype"] for row in rows}):
            own = {name: np.array([row[name] for row in rows if row["genotype"] == genotype]) for name in rows[0]}
            inputs, columns = [], []
            for name in entry["factors"]:
                try:
                    columns.append(own[name].astype(float))
                    inputs.append(Input(hormone=name in HORMONES))
                except ValueError:
                    labels, codes = np.unique(own[name], return_inverse=True)
                    columns.append(codes.astype(float))
                    inputs.append(Input(levels=len(labels)))
            values = own[entry["response"]].astype(float)
            yield RealTrial(entry["file"], inputs, outcome, np.column_stack(columns), values, own["block"])


def judge(trial: RealTrial, rng: np.random.Generator) -> list[float]:
    """The promise, real gain and squared error of the raw means and then of the posterior, and its range's hit."""
    half = trial.half(rng)
    seen, unseen = trial.means(half), trial.means(~half)
    both, sd = ~np.isnan(seen + unseen), trial.means(half | True).std()
    x, seen, unseen = np.unique(trial.x, axis=0)[both], seen[both], unseen[both]
    data = Observations(trial.x[half], trial.values[half], blocks=[trial.blocks[half].tolist()])
    posterior = fit(data, trial.inputs, trial.outcome)
    estimates, figures = posterior.estimate(x), []
    for guess in (seen, estimates):
        promised, real = (guess - seen.mean()) / sd, (unseen - unseen.mean()) / sd
        figures += [promised.max(), real[guess == guess.max()].mean(), np.mean((promised - real) ** 2)]
    pick = estimates.argmax()
    low, high = posterior.batch_quantiles(x[[pick]], np.bincount(trial.treatment, ~half)[both][pick])[0]
    return [*figures, low <= unseen[pick] - unseen.mean() + seen.mean() <= high]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--use", default="split")
    flags = parser.parse_args()
    by_file: dict[str, list[list[float]]] = {}
    for index, trial in enumerate(read(flags.folder, flags.use)):
        for seed in range(flags.first_seed, flags.first_seed + flags.splits):
            by_file.setdefault(trial.name, []).append(judge(trial, np.random.default_rng([seed, index])))
    means = {name: np.mean(rows, axis=0) for name, rows in by_file.items()}
    means["all"] = np.mean(list(means.values()), axis=0)
    print("| Trial | Biggest mean: promised | real | error² | Posterior: promised | real | error² | 90% range held |")
    print("|---" * 8 + "|")
    for name, figures in means.items():
        print(f"| {name} |", *(f"{each:.2f} |" for each in figures))
    raw_promise, raw_gain, _, promise, gain, *_ = means["all"]
    print(f"\nPromised ÷ real gain: {promise / gain:.2f}, and {raw_promise / raw_gain:.2f} for the biggest mean.")


if __name__ == "__main__":
    main()
