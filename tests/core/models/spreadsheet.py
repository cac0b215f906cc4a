"""A formula evaluator with Excel's rules, where they differ from Python's."""

import math
import operator
import re

TOKEN = re.compile(r'\s*("(?:[^"]|"")*"|\d+\.?\d*(?:E[+-]\d+)?|[A-Z]+\d*|[-+*/^&(),>=])')


def equal(one, other):
    return one.lower() == other.lower() if isinstance(one, str) and isinstance(other, str) else one == other


# Loosest first. All group from the left, and a leading minus binds more tightly than any of them.
OPERATORS = [
    {">": operator.gt, "=": equal},
    {"&": operator.concat},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
    {"^": math.pow},
]
FUNCTIONS = {
    "IF": lambda condition, yes, no: yes if condition else no,
    "EXACT": lambda one, other: str(one) == str(other),
    "SIGN": lambda value: (value > 0) - (value < 0),
    "LN": math.log,
    "ABS": abs,
    "MIN": min,
    "MAX": max,
    **{name: getattr(math, name.lower()) for name in ["EXP", "SQRT", "SIN", "COS", "ATAN", "TANH"]},
}


def evaluate(formula, cells):
    assert formula.startswith("=")
    assert TOKEN.sub("", formula) == ""
    tokens = ["", *reversed(TOKEN.findall(formula[1:]))]

    def expression(level=0):
        if level == len(OPERATORS):
            return operand()
        value = expression(level + 1)
        while tokens[-1] in OPERATORS[level]:
            value = OPERATORS[level][tokens.pop()](value, expression(level + 1))
        return value

    def arguments():
        found = [expression()]
        while (token := tokens.pop()) == ",":
            found.append(expression())
        assert token == ")"
        return found

    def operand():
        token = tokens.pop()
        if token == "-":
            return -operand()
        if token == "(":
            [value] = arguments()
            return value
        if token in FUNCTIONS:
            assert tokens.pop() == "("
            return FUNCTIONS[token](*arguments())
        if token.startswith('"'):
            text = token[1:-1].replace('""', '"')
            assert len(text) <= 255
            return text
        return cells[token] if token in cells else float(token)

    result = expression()
    assert tokens == [""]
    return result
