"""Plackett and Burman's (1946) two-level screening designs."""

from collections.abc import Sequence

from app.core.arrays import Array
from app.core.designs.base import Design

RUNS = (4, 8, 12, 16, 20, 24, 32, 40, 48)
"""The sizes that pydoe can build."""


class PlackettBurman(Design):
    title = "Plackett–Burman"
    purpose = (
        "It screens many factors in the fewest treatments, each at its low or high end. It shows which matter, but "
        "not their best doses or how they interact."
    )
    needs = "at least 2 factors that are numeric or have two levels"
    category_levels = 2

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        size = len(choices)
        # A larger table for a few factors would only repeat its rows.
        return [runs for runs in RUNS if runs > size > 1][: 1 if size < 5 else 2]

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        from pydoe import pbdesign  # Slow to import.

        signs: Array = pbdesign(runs - 1)
        return (signs[:, : len(choices)] + 1) / 2
