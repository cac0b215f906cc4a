"""What a factor may be set to in a round that is being planned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Array
from app.core.space.steps import doses, nice_step
from app.errors import UserError
from app.lab.text.words import number
from app.lab.trial import Factor, Setting


@dataclass(frozen=True)
class Range:
    factor: Factor
    low: float = 0.0
    high: float = 0.0
    step: float | None = None
    levels: tuple[str, ...] = ()
    """For a category."""
    group: str = ""
    """Factors that share a group are alternatives: a treatment has one of them."""

    @property
    def doses(self) -> Array:
        return doses(np.array([self.low, self.high]), self.step)

    @property
    def choices(self) -> int:
        return len(self.levels or self.doses)

    def at(self, share: float) -> Setting:
        """The setting that far along. Without the user's own step, a level is as exact as a balance can make it."""
        if self.levels:
            return self.levels[round(share * (len(self.levels) - 1))]
        exact = self.low + share * (self.high - self.low)
        if self.step or not self.low < exact < self.high:
            return float(self.doses[np.abs(self.doses - exact).argmin()])
        return round(float(exact), 1 - int(np.floor(np.log10(nice_step(self.high - self.low)))))

    def problems(self) -> Iterator[UserError]:
        name, low, high = self.factor.name, number(self.low), number(self.high)
        if self.factor.kind == "category":
            if not self.levels:
                yield UserError("It has no levels.", "List them with commas between, such as MS, WPM.", name)
            if len(set(self.levels)) < len(self.levels):
                yield UserError("A level is listed twice.", "List each once.", name)
            if self.group:
                yield UserError("Only numeric factors can be alternatives.", "A category's levels already are.", name)
        elif self.low > self.high:
            yield UserError(f"The range {low} to {high} is reversed.", f"Use {high} to {low}.", name)
        elif self.low < 0 and self.factor.unit not in (None, "°C"):
            yield UserError(f"An amount in {self.factor.unit} can't be below zero.", "Start the range at 0.", name)
        elif 0 < self.high - self.low < 1e-6 * max(abs(self.low), abs(self.high), 1e-3):
            yield UserError("The range is too narrow to dispense.", "Widen it, or use a smaller unit.", name)
        elif self.step is not None and self.step < 1e-9:
            yield UserError("A step must be above 0.", "Leave it out to get about a twentieth of the range.", name)
        elif self.group and not self.high:
            yield UserError("An alternative needs a dose above 0.", "Raise its highest setting.", name)


def first_look(factor: Factor, tested: float) -> tuple[float, float]:
    """A range round the only setting that was tested: half to double a dose. Temperature and pH don't scale so."""
    unit = factor.unit or ""
    if tested > 0 and (unit.endswith(("/L", "M", "%")) or unit.startswith("×")):
        return tested / 2, min(tested * 2, max(tested, 100.0)) if unit == "%" else tested * 2
    return tested, tested


def parse_levels(text: str) -> tuple[str, ...]:
    """Commas part the levels, unless there are semicolons. A comma between digits belongs to a name such as 2,4-D."""
    pieces = text.split(";") if ";" in text else re.split(r"(?<!\d),|,(?!\d[-\d]*-)", text)
    return tuple(" ".join(piece.split()) for piece in pieces if piece.strip())
