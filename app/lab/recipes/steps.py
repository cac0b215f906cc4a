"""The order of work for one batch of medium."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

from app.errors import UserError
from app.lab.recipes.measures import Measure, significant, volume
from app.lab.text.words import number

AUTOCLAVE = "Autoclave at 121 °C for 15 to 20 min, or longer for more than a litre in one bottle."
FILTER = "Let it cool to about 50 °C. In the hood, add through a 0.22 µm filter, and swirl:"
FULLEST = 0.9
"""The share of the final volume that liquids may take, leaving room for solids and for setting the pH."""


class NoRoomError(UserError):
    """The liquids to add come to more than the batch."""


@dataclass(frozen=True)
class Step:
    text: str
    measures: Sequence[Measure] = ()


@dataclass(frozen=True)
class Batch:
    ml: float
    ph: float
    measures: Sequence[Measure]

    def __post_init__(self) -> None:
        if sum(each.ml for each in self.measures) > FULLEST * self.ml:
            raise NoRoomError(
                f"The liquids to add don't fit in {volume(self.ml)}.",
                "Make more, use stronger stocks, or check the units.",
            )

    @property
    def dissolved(self) -> list[Measure]:
        return [each for each in self.measures if not each.source.filtered and each.source.kind != "gel"]

    @property
    def gels(self) -> list[Measure]:
        return [each for each in self.measures if not each.source.filtered and each.source.kind == "gel"]

    @property
    def filtered(self) -> list[Measure]:
        return [each for each in self.measures if each.source.filtered]

    @property
    def autoclaved_ml(self) -> float:
        """The volume that leaves room for what is added afterwards."""
        later = sum(each.ml for each in self.filtered)
        return significant(self.ml - later, 4) if later > self.ml / 1000 else self.ml

    def dissolving(self) -> list[Step]:
        room = min(0.7 * self.ml, FULLEST * self.ml - sum(each.ml for each in self.measures))
        step = 10.0 ** (floor(log10(self.ml)) - 1)
        water = significant(floor(room / step) * step, 3)
        start = f"about {volume(water)} of purified water" if water else "a little purified water"
        later = " That leaves room for what is added after autoclaving." if self.autoclaved_ml < self.ml else ""
        return [
            Step(f"Start with {start}. Stir, and add in this order, letting each dissolve:", self.dissolved),
            Step(f"Make up to {volume(self.autoclaved_ml)} with purified water.{later}"),
        ]

    def steps(self) -> list[Step]:
        steps = self.dissolving() if self.dissolved else [Step(f"Take {volume(self.autoclaved_ml)} of purified water.")]
        steps.append(Step(f"Set the pH to {number(self.ph)} with dilute KOH, NaOH or HCl."))
        if self.gels:
            steps.append(Step("Add the gelling agent, and heat until it is clear:", self.gels))
        steps.append(Step(AUTOCLAVE))
        if self.filtered:
            steps.append(Step(FILTER, self.filtered))
        return steps
