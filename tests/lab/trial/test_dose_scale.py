from dataclasses import replace

import numpy as np
import pytest

from app.lab.trial import Factor
from app.lab.trial.dose_scale import dose_scale

BA = Factor(name="BA (mg/L)", short="BA", unit="mg/L")


@pytest.mark.parametrize(
    ("name", "unit", "doses", "by_ratio"),
    [
        ("BA", "mg/L", [0, 1, 2, 3], True),
        ("TDZ", "µM", [0.02, 10], True),
        ("NAA", None, [0, 2], True),
        ("Cytokinin", "mg/L", [1, 2, 3], True),
        ("BA", "mg/L", [1, 1.5], False),
        ("IBA dip", "s", [5, 10, 20], False),
        ("Sucrose", "g/L", [15, 30, 60], False),
        ("NaOCl", "%", [0, 5], False),
        ("CuSO4", "mg/L", [0.025, 0.25, 2.5], True),
        ("Compound 7", "mg/L", [0, 0.5, 1, 2], True),
        ("Compound 7", None, [0.1, 1, 10], True),
        ("Compound 7", "mg/L", [0.01, 10], True),
        ("Compound 7", "mg/L", [1, 2, 3, 4, 5], False),
        ("Compound 7", "mg/L", [1, 10], False),
        ("Compound 7", "mg/L", np.linspace(0.01, 10, 40), False),
        ("Time", "min", [1, 30], False),
        ("Temperature", "°C", [-4, 4, 40], False),
        ("pH", None, [5, 5.5, 6], False),
    ],
)
def test_the_class_and_the_doses_choose_the_scale(name, unit, doses, by_ratio):
    assert dose_scale(Factor(name=name, unit=unit), doses).by_ratio == by_ratio


def test_the_users_choice_overrides():
    assert not dose_scale(replace(BA, scale="linear"), [0.1, 1, 10]).by_ratio
    assert dose_scale(Factor(name="Sucrose", scale="ratio"), [20, 30]).by_ratio


def test_zero_has_a_place_one_step_below_the_smallest_dose():
    scale = dose_scale(BA, [0, 0.3, 3, 30])
    assert scale.offset == pytest.approx(0.1)
    assert scale.position([0, 0.3, 3]) == pytest.approx(np.log([1, 4, 31]))
    assert scale.dose(scale.position([0, 0.3, 30])) == pytest.approx([0, 0.3, 30])


def test_a_factor_keeps_its_key_through_a_rename_and_knows_its_substance():
    assert replace(BA, name="BAP (mg/L)").key == "BA (mg/L)"
    assert BA.substance.kind == "cytokinin"
    assert Factor(name="BA + NAA").substance is None
