"""BayBE's side of the campaign benchmark. `campaigns.py --baybe PYTHON` runs it in an environment that has BayBE.

It takes cases as JSON lines of [shape, seed, noise], and answers each with the share of the gain that was missed.
"""

import json
import sys
import warnings

import numpy as np
import pandas as pd
import torch
from baybe import Campaign
from baybe.parameters import NumericalContinuousParameter
from baybe.recommenders import BotorchRecommender
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget
from campaigns_landscapes import HIGH, LOW, RANGES, SIZE, Landscape
from scipy.stats import qmc


def campaign(landscape: Landscape, seed: int) -> float:
    """BayBE's defaults, but for a Latin hypercube in place of its random start, and its model's optimum as the pick."""
    torch.manual_seed(seed)
    space = SearchSpace.from_product([NumericalContinuousParameter(name, ends) for name, ends in RANGES.items()])
    objective = NumericalTarget("Shoots").to_objective()
    run = Campaign(space, objective)

    def grow(treatments: pd.DataFrame) -> None:
        run.add_measurements(treatments.assign(Shoots=landscape.grow(treatments[list(RANGES)].to_numpy()).mean(axis=1)))

    start = qmc.LatinHypercube(SIZE, optimization="random-cd", rng=np.random.default_rng(seed)).random(18)
    grow(pd.DataFrame(LOW + start * (HIGH - LOW), columns=list(RANGES)))
    grow(run.recommend(batch_size=12))
    pick = BotorchRecommender(acquisition_function="PM").recommend(1, space, objective, run.measurements)
    return landscape.missed(pick[list(RANGES)].to_numpy())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    for line in sys.stdin:
        shape, seed, noise = json.loads(line)
        print(json.dumps([shape, seed, noise, campaign(Landscape(shape, seed, noise), seed)]), flush=True)
