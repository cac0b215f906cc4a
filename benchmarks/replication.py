"""Do the same vessels find a better medium as more treatments with fewer jars each?"""

from dataclasses import replace

import numpy as np
from campaigns import Campaign, our_way
from campaigns_landscapes import SHAPES, Hormones, Landscape, Medium
from small_trials_simulator import Noise
from tables import mean_and_error, print_table

VESSELS = 60
JARS = (10, 6, 5, 4, 3, 2)
"""For each treatment."""


def splits(seeds: range) -> None:
    """Two rounds of `VESSELS` each. Every split meets the same surfaces, with the small trials' noisy counts."""
    media = {
        "Three hormones": [Hormones(seed) for seed in seeds],
        "Six factors": [Landscape(list(SHAPES)[seed % len(SHAPES)], seed, 0) for seed in seeds],
    }
    for title, surfaces in media.items():
        rows = []
        for jars in JARS:
            campaigns = [_campaign(medium, seed, jars) for medium, seed in zip(surfaces, seeds, strict=True)]
            missed = [each.first_missed for each in campaigns], [each.missed for each in campaigns]
            rows.append([f"{VESSELS // jars} × {jars}", *map(mean_and_error, missed)])
        print_table([f"{title} ({len(seeds)}): treatments × jars", "Gain missed after one round", "after two"], rows)


def _campaign(medium: Medium, seed: int, jars: int) -> Campaign:
    rng = np.random.default_rng([seed, VESSELS])
    noise = replace(Noise.drawn(rng), jars=jars)
    return our_way(medium, seed, [VESSELS // jars] * 2, lambda x: noise.grow(medium.truth(x), rng))
