"""Box and Behnken's (1960) three-level designs."""

from collections.abc import Sequence

from app.core.arrays import Array
from app.core.designs.base import Design

EDGE_RUNS = {3: 12, 4: 24, 5: 40, 6: 48, 7: 56}


class BoxBehnken(Design):
    title = "Box–Behnken"
    purpose = (
        "It tests three levels of each factor and never all the extremes at once, which is enough to fit a curved "
        "surface. Its centre point is one treatment, replicated like the others."
    )
    needs = "3 to 7 numeric factors, each with at least three settings"

    def sizes(self, choices: Sequence[int]) -> Sequence[int]:
        # Without the centre, the squared terms can't be told from the intercept.
        edges = EDGE_RUNS.get(len(choices))
        return [edges + 1] if edges and min(choices) >= 3 else []

    def points(self, choices: Sequence[int], runs: int, seed: int) -> Array:
        from pydoe import bbdesign  # Slow to import.

        signs: Array = bbdesign(len(choices), center=1)
        return (signs + 1) / 2
