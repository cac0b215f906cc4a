"""The posterior's held-out error beside the Gaussian process blend's, each refitted on the same folds.

    python benchmarks/posterior_accuracy.py [--trials FOLDER]

It also gives the error of the closed-form held-out predictions, which leave out one treatment at a time.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from accuracy import measured_trials
from scipy.stats import gmean

from app.core.posterior.data import Input, Observations, Outcome
from app.core.posterior.inference import fit
from app.core.posterior.posterior import Posterior
from app.lab.layout import Layout
from app.lab.replicates import Replicate, replicates
from app.lab.trial import Response

HORMONE = re.compile(r"\b(BAP?|TDZ|NAA|IBA|IAA|KT|Kinetin|GA3)\b", re.IGNORECASE)


def fit_replicates(found: Sequence[Replicate], layout: Layout, response: Response) -> Posterior:
    data = Observations(
        x=layout.encode([each.settings for each in found]),
        values=np.array([each.value for each in found]),
        n=np.array([each.n for each in found], dtype=float),
        se=np.sqrt([each.squares / each.freedom / each.n if each.freedom else np.nan for each in found]),
        totals=np.array([each.total for each in found]),
        rounds=[each.round for each in found],
        blocks=list(zip(*(each.blocks for each in found), strict=True)),
    )
    pairs = zip(layout.factors, layout.levels, strict=True)
    inputs = [Input(levels, factor.given, bool(HORMONE.search(factor.name))) for factor, levels in pairs]
    return fit(data, inputs, Outcome(response.low, response.high, peaked=response.goal == "maximize"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", metavar="FOLDER", type=Path)
    rows = []
    print("| Trial | Response | RMSE: blend | posterior | closed form |\n" + "|---" * 5 + "|")
    for name, trial, analysis in measured_trials(parser.parse_args().trials):
        layout = analysis.layout
        for blend in (each for each in analysis.fits if each.assessment):
            found, errors = replicates(trial, blend.name), []
            for fold in analysis.method.held_out(len(blend.rows)):
                held = [layout.treatments[blend.rows[position]] for position in fold]
                rest = fit_replicates([each for each in found if each.settings not in held], layout, blend.response)
                errors += (rest.estimate(layout.encode(held)) - blend.means[fold]).tolist()
            closed = fit_replicates(found, layout, blend.response).held_out
            ours = [np.sqrt(np.mean(np.square(each))) for each in (errors, closed.predicted - closed.observed)]
            rows.append([blend.assessment.held_out_scores.rmse, *ours])
            print(f"| {name} | {blend.name} |", *(f"{each:.3g} |" for each in rows[-1]), flush=True)
    blend_error, refitted, closed_form = gmean(rows)
    print(f"\nOver {len(rows)} responses, the geometric mean is {refitted / blend_error:.3f} × the blend's, ", end="")
    print(f"and {closed_form / blend_error:.3f} × in closed form.")


if __name__ == "__main__":
    main()
