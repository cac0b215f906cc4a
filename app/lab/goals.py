"""What the user wants: goals, weights, limits and steps. Changing them needs no training."""

import re
from collections.abc import Sequence
from math import isfinite
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from app.errors import UserError
from app.lab.trial import Factor, Goal, Quantity, Response
from app.lab.words import amount, listed

Named = TypeVar("Named", bound=Quantity)
Side = Literal["<=", ">="]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Aim(_Frozen):
    goal: Goal
    target: float | None = None
    weight: float = Field(1.0, ge=0, le=1000)

    @property
    def counts(self) -> bool:
        return self.goal != "watch" and self.weight > 0


class Limit(_Frozen):
    """On one response, one factor, or the sum of several factors."""

    names: tuple[str, ...] = Field(min_length=1)
    side: Side
    value: float

    def allows(self, value: float) -> bool:
        return value <= self.value if self.side == "<=" else value >= self.value

    def describe(self, quantities: Sequence[Quantity]) -> str:
        named = [quantity for name in self.names for quantity in quantities if quantity.name == name]
        unit = named[0] if len({quantity.unit for quantity in named}) == 1 else Quantity(name="")
        side = "at most" if self.side == "<=" else "at least"
        return f"{' + '.join(quantity.label for quantity in named)} {side} {amount(self.value, unit)}"


class Goals(_Frozen):
    aims: dict[str, Aim] = {}
    """By response name. A response that is absent keeps the goal that it was read with."""
    limits: tuple[Limit, ...] = ()
    steps: dict[str, float] = {}

    def aim(self, response: Response) -> Aim:
        return self.aims.get(response.name) or Aim(goal=response.goal, target=response.target)

    def limits_on(self, name: str) -> list[Limit]:
        return [limit for limit in self.limits if limit.names == (name,)]

    def bound(self, name: str, side: Side) -> float | None:
        values = [limit.value for limit in self.limits_on(name) if limit.side == side]
        return (min if side == "<=" else max)(values, default=None)

    @property
    def sums(self) -> list[Limit]:
        return [limit for limit in self.limits if len(limit.names) > 1]

    def describe(self, factors: Sequence[Factor], responses: Sequence[Response]) -> str:
        parts = []
        for response in responses:
            aim = self.aim(response)
            verb = {"maximize": "maximise", "minimize": "minimise", "watch": "watch"}.get(
                aim.goal, f"{amount(aim.target, response)} for"
            )
            parts.append(f"{verb} {response.label}" + (f" (weight {aim.weight:g})" if aim.weight != 1 else ""))
        parts += [limit.describe([*factors, *responses]) for limit in self.limits]
        parts += [f"{f.label} in steps of {amount(self.steps[f.name], f)}" for f in factors if f.name in self.steps]
        return "; ".join(parts)

    def within(self, quantities: Sequence[Quantity]) -> "Goals":
        """Without what names a column that an earlier analysis doesn't have."""
        names = {quantity.name for quantity in quantities}
        return Goals(
            aims={name: aim for name, aim in self.aims.items() if name in names},
            limits=tuple(limit for limit in self.limits if names.issuperset(limit.names)),
            steps={name: step for name, step in self.steps.items() if name in names},
        )

    def problems(self, factors: Sequence[Factor], responses: Sequence[Response]) -> list[UserError]:
        """Everything that stops these goals from being used; `where` is the column's name."""
        found = []
        numeric = {factor.name for factor in factors if factor.kind == "number"}
        for response in responses:
            if self.aim(response).goal == "target" and self.aim(response).target is None:
                found.append(UserError("The goal is a target, but none is given.", "Enter one.", response.name))
        if not any(self.aim(response).counts for response in responses):
            found.append(UserError("No response has a goal.", "Maximise, minimise or set a target for at least one."))
        for name in self.aims.keys() - {response.name for response in responses}:
            found.append(UserError("There is no such response.", "", name))
        for name, step in self.steps.items():
            if name not in numeric or step <= 0:
                found.append(UserError("A step must be above 0, and for a numeric factor.", "", name))
        for limit in self.limits:
            where = " + ".join(limit.names)
            on_response = len(limit.names) == 1 and any(response.name == where for response in responses)
            if not on_response and not numeric.issuperset(limit.names):
                found.append(UserError("A limit is for one response, or for numeric factors.", "", where))
            tops = [top.value for top in self.limits if top.side == "<=" and set(top.names) == set(limit.names)]
            if limit.side == ">=" and tops and limit.value > min(tops):
                found.append(UserError("The lower limit is above the upper one.", "Swap them.", where))
        return found


def parse_number(text: str, where: str = "") -> float:
    """A typed number, with a decimal point or comma."""
    typed = text.strip().removesuffix("%").strip().replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", typed):
        whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
        raise UserError(f'"{text}" could be read in two ways.', f"Type {whole} or {decimal}.", where)
    if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", typed):
        value = float(typed.replace(",", ".")) + 0.0
        if isfinite(value) and abs(value) < 1e15:
            return value
    raise UserError(f'"{text}" is not a number.', "Type one number, such as 1.5.", where)


def find(name: str, quantities: Sequence[Named]) -> Named:
    """A column by its name, or failing that by its name in any case, with or without its unit."""
    if found := _matches(name, quantities):
        return found
    raise UserError(f'No column is called "{name.strip()}".', f"There are {listed((q.name for q in quantities), 20)}.")


def _matches(name: str, quantities: Sequence[Named]) -> Named | None:
    name = " ".join(name.split())
    exact = [quantity for quantity in quantities if quantity.name == name]
    loose = [q for q in quantities if name.casefold() in (q.name.casefold(), q.label.casefold())]
    return (exact or loose)[0] if len(exact or loose) == 1 else None


def parse_limit(text: str, quantities: Sequence[Quantity]) -> Limit:
    """Read "NAME<=X", "NAME>=X" or "A + B<=X"."""
    match = re.fullmatch(r"(.+)(<=|>=|≤|≥)([^=]+)", text, re.DOTALL)
    if not match:
        raise UserError(f'"{text}" is not a limit.', 'Write it as "NAME<=X", "NAME>=X" or "A + B<=X".')
    names, pieces = [], match[1].split("+")
    while pieces:
        # A name may hold a plus sign of its own, as NH4+ does, so the longest one wins.
        end = next((n for n in range(len(pieces), 0, -1) if _matches("+".join(pieces[:n]), quantities)), 1)
        names.append(find("+".join(pieces[:end]), quantities).name)
        del pieces[:end]
    return Limit(names=tuple(names), side="<=" if match[2] in ("<=", "≤") else ">=", value=parse_number(match[3], text))


def parse_goals(
    factors: Sequence[Factor], responses: Sequence[Response], limits: Sequence[str], steps: Sequence[str]
) -> Goals:
    return Goals(
        limits=tuple(parse_limit(text, [*factors, *responses]) for text in limits),
        steps=dict(parse_step(text, factors) for text in steps),
    )


def parse_step(text: str, factors: Sequence[Factor]) -> tuple[str, float]:
    name, equals, step = text.rpartition("=")
    if not equals:
        raise UserError(f'"{text}" is not a step.', "Write it as NAME=X.")
    return find(name, factors).name, parse_number(step, text)
