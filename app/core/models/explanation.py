"""A model's equation or rules, written once to be read and once to be pasted into Excel."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

LONGEST_FORMULA = 8192
# Excel takes 255 UTF-16 units between quotes, and a character may need two.
LONGEST_TEXT = 120


@dataclass(frozen=True)
class Term:
    """How the user knows one factor."""

    label: str
    cell: str
    """The spreadsheet cell that holds it, such as A2."""
    levels: tuple[str, ...] = ()
    """A category's labels, in the order of its levels' numbers."""


@dataclass(frozen=True)
class Explanation:
    lines: tuple[str, ...]
    """Plain text in the user's units, in which y is the response."""
    formula: str | None
    """Starts with "=", and gives the model's own predictions. None where Excel would find it too long."""

    @classmethod
    def of(cls, lines: Iterable[str], expression: str | None) -> Self:
        fits = expression is not None and len(expression.encode("utf-16-le")) // 2 < LONGEST_FORMULA
        return cls(tuple(lines), f"={expression}" if fits else None)

    def within(self, low: float | None, high: float | None) -> Self:
        """With the formula kept on the response's scale, as predictions are before they are shown."""
        return self.of(self.lines, self.formula and Excel(()).clip(self.formula[1:], low, high))


class Notation(ABC):
    """A way to write arithmetic on the factors."""

    digits: ClassVar[int]
    plus: ClassVar[str]
    minus: ClassVar[str]
    negative: ClassVar[str]
    times: ClassVar[str]
    over: ClassVar[str]
    squared: ClassVar[str]

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms

    @abstractmethod
    def amount(self, factor: int) -> str: ...

    @abstractmethod
    def has_level(self, factor: int, level: int) -> str:
        """A condition."""

    @abstractmethod
    def flag(self, condition: str) -> str:
        """1 if the condition holds, or else 0."""

    @abstractmethod
    def clip(self, text: str, low: float | None, high: float | None) -> str: ...

    def number(self, value: float, exact: bool = False) -> str:
        """`exact` is for a number that a factor is compared with, where rounding could change the outcome."""
        text = f"{abs(value):.{Excel.digits if exact else self.digits}G}"
        return self.negative + text if value < 0 else text

    def shifted(self, text: str, origin: float) -> str:
        if origin == 0:
            return text
        return f"({text}{self.minus if origin > 0 else self.plus}{self.number(abs(origin), exact=True)})"

    def total(self, constant: float, parts: Iterable[tuple[float, str]]) -> str:
        """The constant, plus each weight times its text. Starting with a number avoids Excel's −x^2 = (−x)^2."""
        return self.number(constant) + "".join(
            f"{self.plus if weight > 0 else self.minus}{self.number(abs(weight))}{self.times}{text}"
            for weight, text in parts
            if weight != 0
        )


class Plain(Notation):
    digits = 6
    plus, minus, negative, times, over, squared = " + ", " − ", "−", " × ", " ÷ ", "²"

    def amount(self, factor: int) -> str:
        # Brackets, since labels hold spaces, signs and units.
        return f"[{self.terms[factor].label}]"

    def has_level(self, factor: int, level: int) -> str:
        return f"{self.amount(factor)} is “{self.terms[factor].levels[level]}”"

    def flag(self, condition: str) -> str:
        return f"(1 if {condition}, else 0)"

    def clip(self, text: str, low: float | None, high: float | None) -> str:
        """Limits would swamp an equation, so a model says them in a line of their own."""
        return text


class Excel(Notation):
    digits = 15
    plus, minus, negative, times, over, squared = "+", "-", "-", "*", "/", "^2"

    def amount(self, factor: int) -> str:
        return self.terms[factor].cell

    def has_level(self, factor: int, level: int) -> str:
        label = self.terms[factor].levels[level]
        pieces = [label[start : start + LONGEST_TEXT] for start in range(0, len(label) or 1, LONGEST_TEXT)]
        quoted = "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
        # Unlike "=", EXACT tells "a" from "A", and matches the number 12 with the label "12".
        return f"EXACT({self.amount(factor)},{quoted})"

    def flag(self, condition: str) -> str:
        return f"IF({condition},1,0)"

    def clip(self, text: str, low: float | None, high: float | None) -> str:
        text = text if low is None else f"MAX({text},{self.number(low)})"
        return text if high is None else f"MIN({text},{self.number(high)})"
