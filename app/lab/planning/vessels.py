"""The vessels of a round: how many each treatment gets, their codes, and their random order on the shelf."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.errors import UserError
from app.lab.text.words import counted
from app.lab.trial import Settings

BLOCK = "Block"
"""What the blocks of a planned round are called among an experiment's blocks."""
MOST_VESSELS = 2000
FEWEST_REPLICATES, MOST_REPLICATES = 3, 10
BEARABLE_TREATMENTS = 20
"""Each is another medium to make."""


def best_split(vessels: int) -> tuple[int, int]:
    """Treatments, and vessels for each. The same vessels find a better medium as more treatments with fewer each."""
    replicates = max(round(vessels / BEARABLE_TREATMENTS), FEWEST_REPLICATES)
    return min(vessels // replicates, BEARABLE_TREATMENTS), replicates


@dataclass(frozen=True)
class Vessel:
    code: str
    """What is written on it. It gives no hint of the treatment, so that scoring is blind."""
    settings: Settings
    block: str
    """Its block's number, or nothing in a round without blocks."""
    position: int
    """Its place on the shelf, from 1 through all the blocks."""
    treatment: int
    """The number that its treatment goes by on pages, sheets and labels. It never changes."""
    planned: Settings | None = None
    """Where its treatment has been changed since, what that was."""


def check_replication(treatments: int, replicates: int, blocks: int = 1) -> None:
    if replicates < 1 or blocks < 1:
        raise UserError("A round needs at least one vessel for each treatment, in at least one block.")
    if treatments * replicates > MOST_VESSELS:
        raise UserError(
            f"That makes {treatments * replicates:,} vessels, and the limit for a round is {MOST_VESSELS:,}.",
            "Use fewer treatments, or fewer vessels for each.",
        )
    if blocks > replicates:
        raise UserError(
            f"Each block holds every treatment, so {blocks} blocks need {blocks} vessels for each treatment.",
            f"Use {counted(replicates, 'block')}, or more vessels.",
        )


def arrange(treatments: Sequence[Settings], replicates: int, blocks: int, prefix: str, seed: int) -> list[Vessel]:
    """Randomised complete blocks: every block holds every treatment equally often, in an order of its own.

    Treatments are numbered from 1, in the order given.
    """
    check_replication(len(treatments), replicates, blocks)
    rng, digits = np.random.default_rng(seed), max(len(str(len(treatments) * replicates)), 2)
    vessels: list[Vessel] = []
    for block in range(blocks):
        copies = len(range(block, replicates, blocks))
        for index in rng.permutation(len(treatments) * copies) % len(treatments):
            position = len(vessels) + 1
            label = str(block + 1) if blocks > 1 else ""
            vessels.append(
                Vessel(f"{prefix}-{position:0{digits}d}", treatments[index], label, position, int(index) + 1)
            )
    return vessels
