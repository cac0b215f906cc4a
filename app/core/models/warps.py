"""Transforms that even out the noise of shares and counts, and keep predictions on their scale."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from app.core.arrays import Array
from app.core.models.base import Sample

Warp = Literal["plain", "arcsine", "root"]

# Each takes the response's scale as 0 to 1, or from 0 where it has no top, there and back.
WARPS: dict[Warp, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "plain": (lambda y: y, lambda z: z),
    "arcsine": (lambda y: np.arcsin(np.sqrt(np.clip(y, 0, 1))), lambda z: np.sin(np.clip(z, 0, np.pi / 2)) ** 2),
    "root": (lambda y: np.sqrt(np.maximum(y, 0)), lambda z: np.maximum(z, 0) ** 2),
}


def suited(sample: Sample) -> tuple[Warp, float, float]:
    """The warp for a response's scale, with the origin and span that put the response in its terms."""
    if sample.low is None:
        return "plain", 0.0, 1.0
    return ("root", sample.low, 1.0) if sample.high is None else ("arcsine", sample.low, sample.high - sample.low)
