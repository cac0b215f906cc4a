"""A file with a unit joins rounds that had none only once someone has said what theirs was."""

import pytest

from tests.sheets.helpers import reading, ready


def table(header, doses):
    return "\n".join([header, *(f"{dose},{3 + n + jar / 2}" for n, dose in enumerate(doses) for jar in (0, 1))])


FIRST = ready(table("BA,Shoot length", [0, 1, 2])).trial


@pytest.mark.parametrize(
    "later", [table("BAP (µM),Shoot length", [4.44, 22.2]), table("BA,Shoot length", ["4.44 µM", "22.2 µM"])]
)
def test_doses_are_converted_to_the_unit_that_the_first_round_is_said_to_have_had(later):
    assert [question.key for question in reading(later, FIRST).open_questions] == ["earlier unit:BA"]
    trial = ready(later, FIRST, replies={"earlier unit:BA": "mg/L"}).trial
    assert (trial.treatments(), trial.factors[0].unit) == ([(1.0,), (5.001,)], "mg/L")
    assert ready(later, FIRST, replies={"earlier unit:BA": "µM"}).trial.treatments() == [(4.44,), (22.2,)]


def test_a_result_is_converted_in_the_same_way():
    later = table("BA,Shoot length (cm)", [1, 2])
    assert not reading(later, FIRST).ready
    trial = ready(later, FIRST, replies={"earlier unit:Shoot length": "mm"}).trial
    assert trial.observations[0].results["Shoot length"].value == 30


def test_nothing_is_asked_where_neither_has_a_unit():
    assert ready(table("BAP,Shoot length", [1, 5]), FIRST).trial.treatments() == [(1.0,), (5.0,)]
