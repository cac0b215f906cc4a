"""The main result that is preselected, the formulas that are offered, and the goals that follow."""

import pytest

from app import sheets
from app.sheets.read.answers import Answers
from app.sheets.read.objective import objective


def wanted(headers, name="trial.csv", flat=(), **answers):
    lines = [f"BA (mg/L),{','.join(headers)}"]
    for dose, value in ((0, 12), (0, 15), (1, 31), (1, 36), (2, 22), (2, 27)):
        lines.append(
            ",".join(map(str, [dose, *(0 if h in flat else value + n**2 * dose for n, h in enumerate(headers))]))
        )
    said = Answers.model_validate(answers)
    return objective(sheets.read("\n".join(lines).encode(), name, said), said)


@pytest.mark.parametrize(
    ("name", "headers", "main"),
    [
        ("multiplication.csv", ["Shoot length (mm)", "Shoot tip necrosis (%)", "Shoots per explant"], 2),
        ("multiplication.csv", ["Explants with shoots (%)", "Number of shoots"], 1),
        ("rooting.csv", ["Shoots", "Root length (mm)", "Number of roots", "Rooting (%)"], 3),
        ("sterilisation.csv", ["Browning (%)", "Contamination (%)"], 1),
        ("acclimatisation.csv", ["Height (cm)", "Survival (%)"], 1),
        ("enraizamiento.csv", ["Altura (cm)", "Enraizamiento (%)"], 1),
        ("trial.csv", ["Fresh weight (g)", "Height (cm)"], 0),
    ],
)
def test_the_main_result_is_the_one_that_the_stage_is_about_or_else_the_first(name, headers, main):
    assert wanted(headers, name).goals.main == headers[main]


def test_a_result_that_did_not_vary_or_is_only_watched_is_never_preselected():
    headers = ["Rooting (%)", "Number of roots", "Root length (mm)"]
    assert wanted(headers, "rooting.csv", flat=["Rooting (%)"]).goals.main == "Number of roots"
    assert wanted(headers, "rooting.csv", columns={"Rooting (%)": {"goal": "watch"}}).goals.main == "Number of roots"


def test_one_result_alone_needs_no_main_one():
    assert wanted(["Shoots"]).goals.main is None


@pytest.mark.parametrize(
    ("headers", "offered"),
    [
        (["Contamination (%)", "Survival (%)"], ["Clean and alive = [Survival (%)] * (1 - [Contamination (%)] / 100)"]),
        (["Clean (%)", "Mortality (%)"], ["Clean and alive = (100 - [Mortality (%)]) * [Clean (%)] / 100"]),
        (["Shoots", "Vitrification (%)"], ["Usable shoots = [Shoots] * (1 - [Vitrification (%)] / 100)"]),
        (["Shoots after 6 weeks"], ["Shoots per week = [Shoots after 6 weeks] / 6"]),
        (["Fungal contamination (%)", "Survival (%)"], []),
        (["Shoot length (mm)", "Vitrification (%)"], []),
        (["Shoots", "Hyperhydricity score"], []),
    ],
)
def test_usual_formulas_are_offered_only_where_the_columns_allow_and_each_can_be_added(headers, offered):
    offers = wanted(headers).offers
    assert list(map(str, offers)) == offered
    added = wanted(headers, formulas={each.name: {"formula": each.arithmetic} for each in offers})
    assert (added.problems, added.offers) == ([], [])
    assert all(formula.response.goal == "maximize" for formula in added.formulas)


def test_a_formula_takes_the_place_of_the_results_that_it_stands_for():
    headers = ["Shoots", "Vitrification (%)", "Shoot length (mm)"]
    usable = {"Usable": {"formula": "[Shoots] * (1 - [Vitrification] / 100)"}}
    goals = wanted(headers, formulas=usable).goals
    assert (goals.main, {name: aim.weight for name, aim in goals.aims.items()}) == (
        "Usable",
        dict.fromkeys(headers[:2], 0),
    )
    goals = wanted(headers, formulas=usable, main="Shoots").goals
    assert (goals.main, list(goals.aims)) == ("Shoots", ["Vitrification (%)"])


def test_a_sum_of_losses_is_minimised_and_a_ratio_of_two_good_things_is_watched():
    headers = ["Shoots", "Roots", "Necrosis (%)", "Contamination (%)"]
    formulas = {"X": {"formula": "[Necrosis] + [Contamination]"}, "Y": {"formula": "[Roots] / [Shoots]"}}
    made = wanted(headers, "multiplication.csv", formulas=formulas)
    assert [each.response.goal for each in made.formulas] == ["minimize", "watch"]
    assert (made.goals.main, list(made.goals.aims)) == ("Shoots", headers[2:])


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"main": "Roots"}, 'No result is called "Roots"'),
        ({"acceptable": {"Necrosis (%)": {"at_most": 120}}}, "too high"),
        ({"acceptable": {"Shoots": {"at_least": 5, "at_most": 2}}}, "above the upper one"),
        ({"formulas": {"shoots": {"formula": "[Shoots] / 2"}}}, "already a column"),
        ({"formulas": {"X": {"formula": "[Shoots] / 0"}}}, "can't be worked out for any vessel"),
        ({"formulas": {"X": {"formula": "[Shoots] / [Weeks]"}}}, "No scoring says how old"),
    ],
)
def test_what_cannot_be_wanted_is_a_problem(answers, message):
    assert message in str(wanted(["Shoots", "Necrosis (%)"], **answers).problems[0])
