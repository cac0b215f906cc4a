"""Simulates the small trial that is Home's first example: `python -m benchmarks.example_trial` writes it again.

The truth is invented, in the usual shape. Shoots rise with BAP to a peak near 2 mg/L, and more BAP makes them
shorter and more often hyperhydric. A little NAA helps, and more gives callus.
"""

from itertools import product

import numpy as np

from app.resources import EXAMPLES

FILE = EXAMPLES / "blackberry_simulated.csv"
TREATMENTS = [(0.0, 0.0), *product([0.5, 1.0, 2.0, 4.0], [0.0, 0.1, 0.2])]
"""BAP and NAA, in mg/L."""
JARS, EXPLANTS, SEED = 5, 4, 1
HEADER = (
    "Crop,Cultivar,Basal medium,BAP (mg/L),NAA (mg/L),Jar,Explants,"
    "Shoots per explant,Shoot length (cm),Hyperhydric explants"
)


def true_shoots(bap: float, naa: float) -> float:
    """For each explant."""
    cytokinin = np.exp(-(np.log2(bap / 1.8) ** 2) / 3.5) if bap else 0.0
    return float(1.1 + 5.2 * cytokinin * (1 + 4 * naa - 25 * naa**2))


def true_length(bap: float, naa: float) -> float:
    """In cm."""
    return 3.4 / (1 + 0.22 * bap) + 1.5 * naa


def true_hyperhydric_share(bap: float) -> float:
    return 0.02 + 0.6 * bap**3 / (bap**3 + 3.2**3)


def simulate() -> str:
    """The CSV file, with a row for each jar. A batch of medium and a jar each add noise, and shoots are counted."""
    rng, lines = np.random.default_rng(SEED), [HEADER]
    for bap, naa in TREATMENTS:
        batch = rng.lognormal(0, 0.06)
        for jar in range(1, JARS + 1):
            shoots = rng.poisson(true_shoots(bap, naa) * batch * rng.lognormal(0, 0.18), EXPLANTS).mean()
            length = true_length(bap, naa) * rng.lognormal(0, 0.15)
            hyperhydric = rng.binomial(EXPLANTS, true_hyperhydric_share(bap))
            lines.append(
                f"Blackberry,Chester,MS,{bap:g},{naa:g},{jar},{EXPLANTS},{shoots:g},{length:.1f},{hyperhydric}"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FILE.write_text(simulate(), "utf-8", newline="\n")
