import random
from math import isnan

import pytest

from app.errors import UserError
from app.lab.formulas.expressions import Input, evaluate, interval, written
from app.lab.formulas.parsing import parse, split_definition
from app.lab.trial import Factor, Response, Trial

COLUMNS = Trial(
    (Factor(name="BA (mg/L)", short="BA"), Factor(name="Medium", kind="category")),
    (Response(name="A"), Response(name="B"), Response(name="Length [mm]"), Response(name="F", formula="[A] / 4")),
)
A, B = Input("A"), Input("B")


def read(text):
    return parse(*split_definition(text), COLUMNS)


def random_arithmetic(rng, depth=3):
    if not depth or rng.random() < 0.2:
        return rng.choice(["[A]", "[B]", "-[A]", "2", "0.5", "-3"])
    text = f"{random_arithmetic(rng, depth - 1)} {rng.choice('+-*/')} {random_arithmetic(rng, depth - 1)}"
    return f"({text})" if rng.random() < 0.5 else text


@pytest.mark.parametrize("seed", range(4))
def test_a_formula_agrees_with_pythons_arithmetic_stays_in_its_interval_and_reads_back(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = f"[A] + {random_arithmetic(rng)}"
        expression, a, b = read(f"X = {text}"), rng.uniform(0, 100), rng.uniform(-5, 9)
        try:
            expected = eval(text.replace("[A]", "a").replace("[B]", "b"), {"a": a, "b": b})
        except ZeroDivisionError:
            continue
        assert evaluate(expression, {A: a, B: b}) == pytest.approx(expected), text
        low, high = interval(expression, {A: (0, 100), B: (-5, float("inf"))})
        assert low - 1e-9 <= expected <= high + 1e-9, text
        assert read(f"X = {written(expression)}") == expression


def test_names_may_hold_brackets_leave_out_their_unit_and_be_in_any_case():
    assert written(read("X = [length [mm]] × [ba] ÷ [a] − 1")) == "[Length [mm]] * [BA (mg/L)] / [A] - 1"


def test_a_blank_or_a_division_by_zero_has_no_value_unless_it_is_multiplied_by_zero():
    assert isnan(evaluate(read("X = [A] + [B]"), {A: 0}))
    assert isnan(evaluate(read("X = [A] / [B]"), {A: 1, B: 0}))
    assert evaluate(read("X = [A] * (1 - [B] / [A])"), {A: 0, B: 0}) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[A] * 2", "starts with its name"),
        ("X = [A] * (1 - [C])", 'character 16, at "[C])": No column is called "C"'),
        ("X = [A] * (1 - [B]", 'character 11, at "(1 - [B]": This parenthesis is never closed'),
        ("X = [A] )", 'character 9, at ")": This parenthesis closes nothing'),
        ("X = [A] [B]", 'character 9, at "[B]": A sign is missing'),
        ("X = [A] *", "at its end: A number or a column is missing"),
        ("X = [A] ** 2", 'character 10, at "* 2"'),
        ("X = [A", "square bracket is never closed"),
        ("X = [A] * 0,5", "can't have a comma"),
        ("X = [A] * 1e999", "too large"),
        ("X = abs([A])", 'character 5, at "abs([A])": This can\'t be part of a formula'),
        ("X = [Medium] * [A]", "is a category"),
        ("X = [F] * 2", "Write ([A] / 4) in its place"),
        ("X = [BA] * 2", "no measured result"),
        ("X = " + "(" * 11 + "[A]" + ")" * 11, "nested more than 10 deep"),
        ("X = " + "-" * 40 + "[A]", "nested more than 10 deep"),
        ("X = [A]" + "+1" * 60, "more than 100 numbers"),
        ("X = [A]" + " " * 600, "the limit is 500"),
    ],
)
def test_a_bad_formula_is_refused_with_its_place(text, message):
    with pytest.raises(UserError) as refusal:
        read(text)
    assert message in str(refusal.value)
