"""Counts that mean nothing until they are added up or divided."""

import pytest

from app.lab.trial.replicates import plain_means
from tests.sheets.helpers import asked, goals, means, noted, reading, ready, roles

DAILY = "GA3,Dish,Seeds,D2,D4,D6\n0,1,20,1,4,0\n0,2,20,2,3,0\n100,1,20,9,5,1\n100,2,20,10,7,0"


def test_seeds_counted_anew_each_day_are_added_up():
    sheet = "Germinated\n" + DAILY
    assert asked(reading(sheet)) == ["falls:Germinated"]
    assert means(ready(sheet, replies={"falls:Germinated": "new"}), "Germinated") == {0: 25, 100: 80}
    assert means(ready(sheet, replies={"falls:Germinated": "new", "scoring": "D4"}), "Germinated") == {0: 25, 100: 77.5}
    assert means(ready(sheet, replies={"falls:Germinated": "all"}), "Germinated") == {0: 0, 100: 2.5}


def test_survivors_may_fall_without_a_question():
    sheet = "Alive\nNaOCl,Dish,Explants,D2,D4\n1,1,10,9,4\n1,2,10,8,6\n2,1,10,9,8\n2,2,10,10,8"
    assert means(ready(sheet), "Alive") == {1: 50, 2: 80}


@pytest.mark.parametrize("names", ["Germinated,Not germinated", "Alive,Dead", "Rooted,Unrooted"])
def test_counts_of_each_fate_make_their_own_total(names):
    sheet, good = f"GA3,{names}\n0,12,28\n100,8,2", names.split(",")[0]
    assert asked(reading(sheet)) == ["fates"]
    found = ready(sheet, replies={"fates": "yes"})
    assert means(found, good) == {0: 30, 100: 80}
    assert list(goals(found).values()) == ["maximize", "minimize"]


def test_fates_with_the_same_sum_need_no_question():
    assert means(ready("GA3,Alive,Dead\n0,3,7\n100,8,2"), "Alive") == {0: 3, 100: 8}


def test_row_for_each_fate_with_its_count_gives_shares():
    found = ready("IBA,Status,Count\n0,Alive,12\n0,Dead,28\n1,Dead,2\n1,Alive,8\n2,Dead,5")
    assert means(found, "Alive") == {0: 30, 1: 80, 2: 0}
    assert plain_means(found.trial, "Alive")[0,].total == 40


ANTHERS = "Medium,Anthers plated,Embryos\nN6,900,90\nMS,300,60"


def test_count_from_unequal_numbers_of_explants_may_be_divided():
    assert asked(reading(ANTHERS)) == ["per:Embryos"]
    found = ready(ANTHERS, replies={"per:Embryos": "yes"})
    assert means(found, "Embryos") == {"N6": 0.1, "MS": 0.2}
    assert found.trial.responses[0].unit == "per explant"


def test_count_that_was_divided_is_divided_in_later_rounds():
    known = ready(ANTHERS, replies={"per:Embryos": "yes"}).trial
    assert means(ready("Medium,Anthers plated,Embryos\nN6,100,30\nMS,100,40", known), "Embryos") == {
        "N6": 0.3,
        "MS": 0.4,
    }


def test_named_count_is_taken_as_it_is():
    found = ready(ANTHERS, columns={"Embryos": {"role": "response"}}, only_named_responses=True)
    assert means(found, "Embryos") == {"N6": 90, "MS": 60}
    assert noted(found, "not divided")


@pytest.mark.parametrize(
    ("sheet", "total"),
    [
        ("IBA,Rooted,Number of buds\n0,5,20\n1,11,22", "Number of buds"),
        ("IBA,Viable cuttings,Rooted\n0,20,5\n1,22,11", "Viable cuttings"),
    ],
)
def test_steady_column_may_be_the_total_wherever_it_stands(sheet, total):
    assert asked(reading(sheet)) == [f"role:{total}"]
    assert means(ready(sheet, columns={total: {"role": "total"}}), "Rooted") == {0: 25, 1: 50}


def test_roots_beside_the_rooted_are_no_total():
    assert roles(ready("IBA,Rooted,Roots\n0,5,9\n1,11,52"))["Roots"] == "response"


def test_names_in_camel_case_are_understood():
    assert means(ready("IBA,nExplants,nRooted\n0,20,5\n1,10,5"), "nRooted") == {0: 25, 1: 50}


def test_bare_per_cent_sign_belongs_to_the_count_before_it():
    found = ready("NaOCl,Explants,Dead,%,Clean,%\n1,20,1,5,4,20\n2,10,3,30,9,90")
    assert means(found, "Clean (%)") == {1: 20, 2: 90}
    assert goals(found)["Dead (%)"] == "minimize"


def test_outcome_coded_as_one_and_two_is_a_question():
    sheet = "IBA,Rooted\n0,2\n0,2\n0,2\n0,1\n1,1\n1,1\n1,1\n1,2"
    assert asked(reading(sheet)) == ["successes:Rooted"]
    assert means(ready(sheet, replies={"successes:Rooted": "1"}), "Rooted") == {0: 25, 1: 75}


def test_result_copied_to_each_row_of_a_treatment_counts_once():
    rows = (f"{ba},{jar},{ba + jar},{lost}" for ba, lost in ((0, 10), (1, 35), (2, 20)) for jar in (1, 2, 3))
    trial = ready("\n".join(["BA,Jar,Shoots,Contamination (%)", *rows])).trial
    assert [plain_means(trial, name)[1,].n for name in ("Shoots", "Contamination (%)")] == [3, 1]
    assert plain_means(trial, "Contamination (%)")[1,].mean == 35


def test_same_number_infected_in_every_row_is_the_total():
    assert means(ready("BA,Explants infected,Regenerated\n0,30,3\n1,30,15"), "Regenerated") == {0: 10, 1: 50}
