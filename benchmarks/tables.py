"""Printing figures as Markdown tables."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def mean_and_error(values: ArrayLike) -> str:
    """The mean of independent values, ± its standard error."""
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(np.size(values)):.3f}"
