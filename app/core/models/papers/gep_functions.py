"""What a gene can compute: each function's values, its bounds over intervals, and how it is written."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

Interval = tuple[float, float]
Value = TypeVar("Value")
Symbol = str | int | float
"""A function's name, a column's number, or a constant."""

# Bounds beyond this count as infinite, and a divisor or a logarithm's argument under its inverse as 0.
HUGE = 1e6
ROUNDING = 1e-12


class UnboundedError(ArithmeticError):
    """Somewhere in the ranges, the expression has no finite value or swings wildly."""


class Function(NamedTuple):
    arity: int
    values: Callable[..., Any]
    bounds: Callable[..., Interval]
    """Interval arithmetic (Keijzer 2003): the result is sure to lie within these."""
    plain: str
    excel: str
    """Both are templates. Their results need no brackets to be an argument of another."""


def express(gene: Sequence[Symbol], leaf: Callable[[Any], Value], apply: Callable[..., Value]) -> Value:
    """Work out a gene in Karva notation, which lists a tree level by level. `apply` takes a function and arguments."""
    queue: list[Value] = []
    for symbol in reversed(gene):
        if isinstance(symbol, str):
            function = FUNCTIONS[symbol]
            last = queue.pop(0)
            queue.append(apply(function, last) if function.arity == 1 else apply(function, queue.pop(0), last))
        else:
            queue.append(leaf(symbol))
    return queue[0]


def values(gene: Sequence[Symbol], columns: Any) -> Any:
    """Evaluate a gene. `columns` is (columns, rows). A gene of constants gives one number."""
    return express(gene, lambda leaf: columns[leaf] if isinstance(leaf, int) else leaf, lambda f, *x: f.values(*x))


def bounds(gene: Sequence[Symbol], ranges: Sequence[Interval]) -> Interval:
    """Bound a gene by interval arithmetic.

    Raises ArithmeticError unless the gene is finite everywhere within the columns' `ranges`.
    """
    return express(gene, lambda leaf: ranges[leaf] if isinstance(leaf, int) else (leaf, leaf), _checked)


def _checked(function: Function, *arguments: Interval) -> Interval:
    low, high = function.bounds(*arguments)
    if low < -HUGE or high > HUGE:
        raise UnboundedError
    # A root could turn a rounding error into a number that passes for a safe divisor.
    return 0 if 0 < low < ROUNDING else low, 0 if -ROUNDING < high < 0 else high


def _rising(curve: Callable[[float], float], start: float = -math.inf) -> Callable[[Interval], Interval]:
    def over(a: Interval) -> Interval:
        if a[0] < start:
            raise UnboundedError
        return curve(a[0]), curve(a[1])

    return over


def _product(a: Interval, b: Interval) -> Interval:
    corners = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    return min(corners), max(corners)


def _inverse(a: Interval) -> Interval:
    if a[0] < 1 / HUGE and a[1] > -1 / HUGE:
        raise UnboundedError
    return 1 / a[1], 1 / a[0]


def _square(a: Interval) -> Interval:
    ends = a[0] ** 2, a[1] ** 2
    return 0 if a[0] < 0 < a[1] else min(ends), max(ends)


def _cosine(a: Interval) -> Interval:
    # More than two waves across the ranges could only be fitting noise.
    if a[1] - a[0] > 4 * math.pi:
        raise UnboundedError
    turns = range(math.ceil(a[0] / math.pi), math.floor(a[1] / math.pi) + 1)
    reached = [math.cos(a[0]), math.cos(a[1]), *(-1 if turn % 2 else 1 for turn in turns)]
    return min(reached), max(reached)


FUNCTIONS = {
    "add": Function(2, operator.add, lambda a, b: (a[0] + b[0], a[1] + b[1]), "({0} + {1})", "({0}+{1})"),
    "subtract": Function(2, operator.sub, lambda a, b: (a[0] - b[1], a[1] - b[0]), "({0} − {1})", "({0}-{1})"),
    "multiply": Function(2, operator.mul, _product, "({0} × {1})", "({0}*{1})"),
    "divide": Function(2, operator.truediv, lambda a, b: _product(a, _inverse(b)), "({0} ÷ {1})", "({0}/{1})"),
    "mean": Function(
        2,
        lambda a, b: (a + b) / 2,
        lambda a, b: ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2),
        "mean({0}, {1})",
        "(({0}+{1})/2)",
    ),
    # Rounding can take a bound of exactly 0 just below it.
    "root": Function(1, lambda a: np.sqrt(np.abs(a)), _rising(math.sqrt, 0), "√({0})", "SQRT(ABS({0}))"),
    # Excel refuses fractional powers of negative numbers.
    "cube root": Function(1, np.cbrt, _rising(math.cbrt), "∛({0})", "(SIGN({0})*ABS({0})^(1/3))"),
    "square": Function(1, np.square, _square, "({0}²)", "({0}^2)"),
    "cube": Function(1, lambda a: a * a * a, _rising(lambda a: a**3), "({0}³)", "({0}^3)"),
    "exp": Function(1, np.exp, _rising(math.exp), "exp({0})", "EXP({0})"),
    "ln": Function(1, np.log, _rising(math.log, 1 / HUGE), "ln({0})", "LN({0})"),
    "inverse": Function(1, lambda a: 1 / a, _inverse, "(1 ÷ {0})", "(1/{0})"),
    "sin": Function(1, np.sin, lambda a: _cosine((a[0] - math.pi / 2, a[1] - math.pi / 2)), "sin({0})", "SIN({0})"),
    "cos": Function(1, np.cos, _cosine, "cos({0})", "COS({0})"),
    "arctan": Function(1, np.arctan, _rising(math.atan), "arctan({0})", "ATAN({0})"),
    "tanh": Function(1, np.tanh, _rising(math.tanh), "tanh({0})", "TANH({0})"),
}
