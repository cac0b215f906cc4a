"""A formula's arithmetic as a tree: its value, the range that it can take, and its text."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf, nan
from typing import Literal, Union

Symbol = Literal["+", "-", "*", "/"]
Interval = tuple[float, float]
Expression = Union[float, "Input", "Operation"]

LARGEST = 1e15
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


@dataclass(frozen=True)
class Input:
    name: str
    kind: Literal["response", "factor", "age"] = "response"


@dataclass(frozen=True)
class Operation:
    symbol: Symbol
    left: Expression
    right: Expression


WEEKS = Input("Weeks", "age")
"""How old a culture was at the scoring that counts."""


def inputs(expression: Expression) -> list[Input]:
    """Each input once, from left to right."""
    if isinstance(expression, Operation):
        return list(dict.fromkeys([*inputs(expression.left), *inputs(expression.right)]))
    return [expression] if isinstance(expression, Input) else []


def substituted(expression: Expression, instead: Callable[[Input], Expression]) -> Expression:
    if isinstance(expression, Operation):
        return Operation(
            expression.symbol, substituted(expression.left, instead), substituted(expression.right, instead)
        )
    return instead(expression) if isinstance(expression, Input) else expression


def divides_by_a_result(expression: Expression) -> bool:
    if not isinstance(expression, Operation):
        return False
    if expression.symbol == "/" and any(each.kind == "response" for each in inputs(expression.right)):
        return True
    return divides_by_a_result(expression.left) or divides_by_a_result(expression.right)


def evaluate(expression: Expression, values: Mapping[Input, float]) -> float:
    """The value, or NaN where an input is missing or it divides by zero.

    Zero times anything is zero: with no shoots there are no usable shoots, though none could be scored as hyperhydric.
    """
    if isinstance(expression, Input):
        return values.get(expression, nan)
    if not isinstance(expression, Operation):
        return expression
    left, right = evaluate(expression.left, values), evaluate(expression.right, values)
    if expression.symbol == "*" and 0 in (left, right):
        return 0.0
    if expression.symbol == "/" and right == 0:
        return nan
    value: float = _OPERATORS[expression.symbol](left, right)
    return value if abs(value) < LARGEST else nan


def slope(expression: Expression, values: Mapping[Input, float], of: Input) -> float:
    """The partial derivative, by a forward difference."""
    step = 1e-6 * (abs(values[of]) or 1)
    return (evaluate(expression, {**values, of: values[of] + step}) - evaluate(expression, values)) / step


def interval(expression: Expression, scales: Mapping[Input, Interval]) -> Interval:
    """Ends that the value can't pass while each input stays on its scale, by interval arithmetic."""
    if isinstance(expression, Input):
        return scales[expression]
    if not isinstance(expression, Operation):
        return expression, expression
    (a, b), (c, d) = interval(expression.left, scales), interval(expression.right, scales)
    if expression.symbol == "+":
        return a + c, b + d
    if expression.symbol == "-":
        return a - d, b - c
    if expression.symbol == "/":
        if c < 0 < d or c == d:
            return (min(a / c, b / c), max(a / c, b / c)) if c == d != 0 else (-inf, inf)
        c, d = 1 / d if d else -inf, 1 / c if c else inf
    products = [x * y if x and y else 0.0 for x in (a, b) for y in (c, d)]
    return min(products), max(products)


def written(expression: Expression, least_precedence: int = 0) -> str:
    """As it would be typed, with no more parentheses than it needs."""
    if isinstance(expression, Input):
        return f"[{expression.name}]"
    if not isinstance(expression, Operation):
        return f"{expression:.12g}"
    own = _PRECEDENCE[expression.symbol]
    text = f"{written(expression.left, own)} {expression.symbol} {written(expression.right, own + 1)}"
    return f"({text})" if own < least_precedence else text
