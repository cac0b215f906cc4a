import numpy as np
import pytest

from app.lab.formulas.formula import Formula
from app.lab.formulas.parsing import parse
from app.lab.formulas.working_out import weeks_at, with_formulas
from app.lab.trial import Factor, Measurement, Observation, Response, Trial
from app.lab.trial.replicates import plain_means, replicates

RESPONSES = (
    Response(name="Shoots", low=0),
    Response(name="Roots", low=0),
    Response(name="Glassy", unit="%", low=0, high=100, goal="minimize"),
    Response(name="Alive", unit="%", low=0, high=100),
)
USABLE, BOTH = "[Shoots] * (1 - [Glassy] / 100)", "[Alive] * (1 - [Glassy] / 100)"


def row(vessel="", explant="", scored="", dose=1.0, **results):
    measured = {name: each if isinstance(each, Measurement) else Measurement(each) for name, each in results.items()}
    return Observation((dose,), measured, vessel=vessel, explant=explant, scored=scored)


def worked_out(arithmetic, *rows, weeks=None):
    trial = Trial((Factor(name="BA"),), RESPONSES, rows)
    return with_formulas(trial, [Formula.of(Response(name="X"), parse("X", arithmetic, trial), trial)], weeks)


def values(*arguments, **options):
    return sorted(each.value for each in replicates(worked_out(*arguments, **options), "X"))


@pytest.mark.parametrize(
    ("arithmetic", "scale"),
    [(BOTH, (0, 100)), (USABLE, (0, None)), ("[Roots] / [Shoots]", (0, None)), ("[Shoots] - [Roots]", (None, None))],
)
def test_the_scale_follows_from_the_inputs(arithmetic, scale):
    response = worked_out(arithmetic).responses[-1]
    assert (response.low, response.high) == scale


def test_it_is_worked_out_for_each_vessel_and_not_from_the_treatments_means():
    assert values(USABLE, row(Shoots=10, Glassy=50), row(Shoots=2, Glassy=0)) == [2, 5]


def test_a_blank_is_not_zero_but_no_shoots_are_no_usable_shoots():
    assert values(USABLE, row(Shoots=4, Glassy=25), row(Shoots=9), row(Glassy=0), row(Shoots=0)) == [0, 3]


def test_zeros_alone_do_not_stand_for_a_treatment_in_which_a_result_was_never_taken():
    assert values(USABLE, row(Shoots=9), row(Shoots=0)) == []
    assert values(USABLE, row(Shoots=0), row(Shoots=0)) == [0, 0]


def test_a_division_by_zero_leaves_the_vessel_out():
    assert values("[Roots] / [Shoots]", row(Roots=3, Shoots=0), row(Roots=3, Shoots=2)) == [1.5]


def test_an_excluded_input_excludes_the_result():
    slip = Measurement(90, excluded="typo")
    assert values(USABLE, row(Shoots=slip, Glassy=0), row(Shoots=2, Glassy=0)) == [2]


def test_explants_are_taken_one_by_one_so_that_the_same_ones_must_be_sound_and_alive():
    explants = row("1", Alive=100, Glassy=100), row("1", Alive=0, Glassy=0)
    assert values(BOTH, *explants) == [0]  # The vessel's shares would give 25.


def test_a_result_taken_once_for_a_vessel_belongs_to_all_its_explants():
    first = row("1", Shoots=2, Glassy=50), row("1", Shoots=6), row("1", Shoots=4)
    assert values(USABLE, *first, row("2", Shoots=5, Glassy=0)) == [2, 5]


def test_a_result_taken_once_for_each_treatment_goes_with_the_treatments_mean():
    assert values(USABLE, row(Shoots=2, Glassy=50), row(Shoots=6), row(Shoots=4)) == [2]


def test_a_ratio_is_pooled_over_a_vessels_explants():
    assert values("[Roots] / [Shoots]", row("1", Roots=3, Shoots=0), row("1", Roots=1, Shoots=2)) == [2]


def test_a_cultures_results_from_two_scorings_are_brought_together():
    rows = [row("1", "a", "Week 2", Glassy=100), row("1", "a", "Week 4", Shoots=3)]
    assert values(USABLE, *rows, row("1", "b", "Week 4", Shoots=4, Glassy=0)) == [2]


def test_a_share_of_shares_is_pooled_by_its_totals():
    small = row(Alive=Measurement(100, 2), Glassy=Measurement(0, 2))
    large = row(Alive=Measurement(50, 8), Glassy=Measurement(50, 8))
    mean = plain_means(worked_out(BOTH, small, large), "X")[1.0,]
    assert (mean.mean, mean.total) == (pytest.approx(100 * (2 + 2) / 10), 10)


def test_reported_means_get_the_standard_error_that_simulation_gives():
    reported = row(Shoots=Measurement(6, se=0.4, n=5), Glassy=Measurement(20, se=3, n=4))
    mean = plain_means(worked_out(USABLE, reported), "X")[1.0,]
    rng = np.random.default_rng(0)
    simulated = rng.normal(6, 0.4, 100_000) * (1 - rng.normal(20, 3, 100_000) / 100)
    assert (mean.mean, mean.se, mean.n) == (pytest.approx(4.8), pytest.approx(simulated.std(), rel=0.01), 4)


def test_weeks_are_those_of_the_scoring_or_else_the_usual_ones():
    assert values("[Shoots] / [Weeks]", row(scored="Day 14", Shoots=6), row(Shoots=6), weeks=6) == [1, 3]
    names = ["Week 4", "4 weeks", "DAI 28", "Subculture 4", "2027-01-04"]
    assert [weeks_at(name) for name in names] == [4, 4, pytest.approx(4), None, None]


def test_a_factor_can_be_an_input():
    assert values("[Shoots] / [BA]", row(dose=2.0, Shoots=6), row(dose=0.0, Shoots=1)) == [3]
