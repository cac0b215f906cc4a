"""Reading a typed formula, by recursive descent. Nothing in it is ever run as code."""

import re
from typing import NamedTuple

from app.errors import UserError
from app.lab.formulas.expressions import LARGEST, WEEKS, Expression, Input, Operation, Symbol, inputs
from app.lab.text.words import listed
from app.lab.trial import Factor, Quantity, Response, Trial
from app.lab.trial.capacity import MAX_NAME, check_length
from app.lab.trial.names import named

MOST_PARTS = 100
"""Numbers, names, signs and parentheses."""
MOST_NESTED = 10
EXAMPLE = "Usable shoots = [Shoots] * (1 - [Hyperhydricity] / 100)"
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_SIGNS = {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-"} | {sign: sign for sign in "+-*/()"}
_LEVELS: tuple[tuple[Symbol, ...], ...] = (("+", "-"), ("*", "/"))


class _Token(NamedTuple):
    start: int
    value: str | float | Input
    """A sign, a number or an input. The end of the text is an empty sign."""


def split_definition(text: str) -> tuple[str, str]:
    """The name and the arithmetic of "NAME = …"."""
    check_length(text, MAX_NAME, "Formula")
    name, equals, arithmetic = text.partition("=")
    if not equals or not name.strip():
        raise UserError("A formula starts with its name and an equals sign.", f'Write it like "{EXAMPLE}".')
    return " ".join(name.split()), arithmetic.strip()


def parse(name: str, arithmetic: str, columns: Trial) -> Expression:
    """Read what follows the equals sign. An error counts characters from the start of "NAME = …"."""
    check_length(arithmetic, MAX_NAME, f'Formula "{name}"')
    parser = _Parser(name, arithmetic, columns)
    expression = parser.operations(0, 0)
    if (left_over := parser.take()).value == ")":
        raise parser.error(left_over.start, "This parenthesis closes nothing.", "Take it out, or open one before it.")
    if left_over.value != "":
        raise parser.error(left_over.start, "A sign is missing before this.", "Put +, -, * or / there.")
    if all(each.kind != "response" for each in inputs(expression)):
        raise UserError("It uses no measured result.", "Name one in square brackets.", f'Formula "{name}"')
    return expression


class _Parser:
    def __init__(self, name: str, text: str, columns: Trial) -> None:
        self.name, self.text = name, text
        self.columns: list[Quantity] = [*columns.responses, *columns.factors]
        self.tokens = self._tokens()

    def error(self, start: int, why: str, fix: str) -> UserError:
        rest = self.text[start:]
        place = f'character {len(self.name) + 4 + start}, at "{rest[:20]}{"…" if rest[20:] else ""}"'
        return UserError(why, fix, f'Formula "{self.name}", {place if rest else "at its end"}')

    def take(self) -> _Token:
        return self.tokens.pop(0)

    def operations(self, level: int, depth: int) -> Expression:
        """A sum of products at level 0, and a product of terms at level 1."""
        if level == len(_LEVELS):
            return self._term(depth)
        left = self.operations(level + 1, depth)
        while symbol := next((each for each in _LEVELS[level] if each == self.tokens[0].value), None):
            self.take()
            left = Operation(symbol, left, self.operations(level + 1, depth))
        return left

    def _term(self, depth: int) -> Expression:
        start, value = self.take()
        if not isinstance(value, str):
            return value
        if value not in ("(", "-"):
            raise self.error(start, "A number or a column is missing here.", "Add one, or take out the sign before it.")
        if depth == MOST_NESTED:
            raise self.error(start, f"It is nested more than {MOST_NESTED} deep.", "Simplify it.")
        if value == "-":
            term = self._term(depth + 1)
            return -term if isinstance(term, float) else Operation("*", -1.0, term)
        inner, after = self.operations(0, depth + 1), self.take()
        if after.value == "":
            raise self.error(start, "This parenthesis is never closed.", "Close it.")
        if after.value != ")":
            raise self.error(after.start, "A sign is missing before this.", "Put +, -, * or / there.")
        return inner

    def _tokens(self) -> list[_Token]:
        tokens: list[_Token] = []
        start = 0
        while start < len(self.text):
            if self.text[start].isspace():
                start += 1
                continue
            if len(tokens) == MOST_PARTS:
                raise self.error(start, f"It has more than {MOST_PARTS} numbers, names and signs.", "Simplify it.")
            value, end = self._token_at(start)
            tokens.append(_Token(start, value))
            start = end
        return [*tokens, _Token(len(self.text), "")]

    def _token_at(self, start: int) -> tuple[str | float | Input, int]:
        """A token's value, and where it ends."""
        character = self.text[start]
        if character in _SIGNS:
            return _SIGNS[character], start + 1
        if character == "[":
            return self._input_at(start)
        if number := _NUMBER.match(self.text, start):
            if float(number[0]) >= LARGEST:
                raise self.error(start, "This number is too large.", "Use a smaller one.")
            return float(number[0]), number.end()
        if character == ",":
            raise self.error(start, "A number can't have a comma.", "Write it like 0.5 or 1000.")
        fix = "Use numbers, + - * / and parentheses, and put each column's name in square brackets."
        raise self.error(start, "This can't be part of a formula.", fix)

    def _input_at(self, start: int) -> tuple[Input, int]:
        ends = [index for index in range(start, len(self.text)) if self.text[index] == "]"]
        if not ends:
            raise self.error(start, "This square bracket is never closed.", "Close it after the column's name.")
        # A name may hold brackets of its own, as "Length [mm]" does.
        for end in ends:
            column = named(self.text[start + 1 : end], self.columns)
            if isinstance(column, Factor) and column.kind == "category":
                raise self.error(start, f"{column.name} is a category, and has no number.", "Leave it out.")
            if isinstance(column, Response) and column.formula:
                raise self.error(
                    start, f"{column.name} is itself a formula.", f"Write ({column.formula}) in its place."
                )
            if column:
                return Input(column.name, "factor" if isinstance(column, Factor) else "response"), end + 1
        name = self.text[start + 1 : ends[0]].strip()
        if name.casefold() == WEEKS.name.casefold():
            return WEEKS, ends[0] + 1
        known = listed((each.name for each in self.columns), 20)
        raise self.error(start, f'No column is called "{name}".', f"There are {known}.")
