"""Simulated trials of any size, for timing."""

import numpy as np


def simulated(treatments: int, factors: int, responses: int, replicates: int = 3, seed: int = 0) -> bytes:
    """A CSV file of smooth peaks with noise. Each response depends on three of the factors."""
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 21, (treatments, factors)) / 10
    columns = []
    for _ in range(responses):
        used = rng.permutation(factors)[:3]
        peak = 10 * np.exp(-((x[:, used] - rng.uniform(0.5, 1.5, len(used))) ** 2).sum(axis=1))
        columns.append(np.repeat(2 + peak, replicates) + rng.normal(0, 0.4, treatments * replicates))
    header = [f"Additive {n + 1} (mg/L)" for n in range(factors)] + [
        f"Shoots of type {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(responses)
    ]
    rows = np.column_stack([np.repeat(x, replicates, axis=0), *columns]).round(1).tolist()
    return "\n".join([",".join(header), *(",".join(f"{value:g}" for value in row) for row in rows)]).encode()
