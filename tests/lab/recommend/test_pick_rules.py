"""What may be recommended, and which point is picked."""

from itertools import product

import numpy as np
import pytest

from app.cli.parsing import parse_limit
from app.core.search.optimizers import OPTIMIZERS
from app.errors import UserError
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method
from app.lab.analysis.prediction import predict
from app.lab.recommend.goals import Aim, Goals, Limit
from app.lab.recommend.pick import recommend
from app.lab.text.words import parse_number
from app.lab.trial import Factor, Response
from app.wording.answer import all_notes
from tests.support import make_trial

BA, NAA, KIN = (Factor(name=name, unit="mg/L", scale="linear") for name in ("BA", "NAA", "Kinetin"))
BROWNING = Response(name="Browning", goal="minimize")


def analysed(factors, responses, treatments, truth, method=None):
    rows = [(*s, *np.atleast_1d(truth(*s)) + error) for s in treatments for error in (-0.02, 0.02)]
    analysis = fit(make_trial(factors, responses, rows), method)
    assert {each.verdict for each in analysis.fits} == {"reliable"}
    return analysis


@pytest.fixture(scope="module")
def trade_off():
    doses = product((0, 0.5, 1, 1.5, 2), (0, 0.25, 0.5))
    return analysed([BA, NAA], ["Shoots", BROWNING], doses, lambda b, n: (4 * b - b * b + n, 5 * b * b + 4 * n))


def test_the_pick_finds_a_known_optimum_between_the_tested_doses():
    doses = product((0, 0.5, 1, 1.5, 2), (0, 0.2, 0.4, 0.6))
    analysis = analysed([BA, NAA], ["Shoots"], doses, lambda b, n: 9 - 3 * (b - 1.25) ** 2 - 20 * (n - 0.3) ** 2)
    (pick,) = recommend(analysis).picks
    assert pick.settings == pytest.approx((1.25, 0.3), abs=0.11)
    assert not pick.tested
    assert pick.predicted["Shoots"].mean == pytest.approx(predict(analysis, [pick.settings])[0]["Shoots"].mean)


@pytest.mark.parametrize("weight", [0.3, 1, 4])
def test_the_pick_is_as_near_the_ideal_as_matters(trade_off, weight):
    grid = list(product(np.linspace(0, 2, 41).tolist(), np.linspace(0, 0.5, 11).tolist()))
    goals = Goals(main="Shoots", aims={"Shoots": Aim(goal="maximize", weight=weight / 2)})  # The main one is doubled.
    x = np.array([recommend(trade_off, goals).picks[0].settings, *grid])
    shoots, browning = (trade_off.surrogates[fit.name].estimate(x) for fit in trade_off.fits)
    spans = [np.ptp(each.means) for each in trade_off.fits]
    distances = np.hypot(weight * (shoots.max() - shoots) / spans[0], (browning - browning.min()) / spans[1])
    assert (distances[0] - distances.min()) / np.hypot(weight, 1) <= 0.025


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimiser_gives_the_same_pick_within_the_limits(trade_off, name):
    goals = Goals(limits=(parse_limit("BA + NAA<=0.9", trade_off.quantities),))
    method = Method(optimizer=name, parameters={name: {"population": 20, "generations": 15}})
    result = recommend(trade_off.model_copy(update={"method": method}), goals)
    assert result.picks[0].settings == recommend(trade_off, goals).picks[0].settings
    assert all(sum(point.settings) <= 0.9 + 1e-9 for point in result.levels[0].front)


def test_no_point_of_the_front_beats_another(trade_off):
    (level,) = recommend(trade_off).levels
    points = [point for point in level.front if point.settings != level.picks[0].settings]
    front = np.array([[-p.predicted["Shoots"].mean, p.predicted["Browning"].mean] for p in points])
    assert len(front) > 10
    assert not ((front[:, None] <= front).all(axis=2) & (front[:, None] < front).any(axis=2)).any()


def test_a_limit_on_a_response_comes_before_the_distance(trade_off):
    pick = recommend(trade_off, Goals(limits=(Limit(names=("Browning",), side="<=", value=1),))).picks[0]
    assert pick.predicted["Browning"].mean <= 1 < recommend(trade_off).picks[0].predicted["Browning"].mean


def test_a_target_is_hit(trade_off):
    aims = {"Shoots": Aim(goal="target", target=2.5), "Browning": Aim(goal="watch")}
    assert recommend(trade_off, Goals(aims=aims)).picks[0].predicted["Shoots"].mean == pytest.approx(2.5, abs=0.1)


def test_a_limit_beyond_the_tested_range_gives_the_nearest_and_says_so(trade_off):
    result = recommend(trade_off, Goals(limits=(Limit(names=("BA",), side=">=", value=5),)))
    assert (result.picks[0].settings[0], result.picks[0].unmet) == (2, result.goals.limits)


def test_factors_never_used_together_are_never_combined_and_an_edge_is_pointed_out():
    doses = [(0, 0)] + [pair for dose in (0.5, 1, 1.5, 2) for pair in ((dose, 0), (0, dose))]
    analysis = analysed([BA, KIN], ["Shoots"], doses, lambda b, k: 1 + 2 * b + k)
    result = recommend(analysis)
    assert [pick.settings for pick in result.picks] == [(2, 0), (0, 2)]
    assert any("the highest BA. The next round should look beyond it" in note for note in all_notes(analysis, result))


def test_a_control_that_beats_every_option_is_recommended():
    doses = [(0, 0)] + [pair for dose in (0.5, 1, 1.5, 2) for pair in ((dose, 0), (0, dose))]
    result = recommend(analysed([BA, KIN], ["Roots"], doses, lambda b, k: 9 - 2 * b - k))
    assert [pick.settings for pick in result.picks] == [(0, 0), (0, 0.5), (0.5, 0)]


def test_each_level_of_a_category_keeps_its_own_range():
    doses = [("glycerol", d) for d in (5, 10, 20, 30)] + [("sucrose", d) for d in (20, 50, 100, 150)]
    factors = [Factor(name="Sugar", kind="category"), "Dose"]
    analysis = analysed(factors, ["Embryos"], doses, lambda s, d: 20 + d if s == "glycerol" else d / 10)
    assert recommend(analysis).picks[0].settings == ("glycerol", 30)


def test_a_response_is_not_extrapolated_to_where_it_was_never_measured():
    rows = [(d, 2 + d / 5 + e, 10 * d + e if d <= 5 else None) for d in range(10) for e in (-0.1, 0.1)]
    result = recommend(fit(make_trial([BA], ["Shoots", "Rooting"], rows)))
    assert result.picks[0].settings == (5,)


def test_names_with_signs_in_them_work_in_limits():
    quantities = [Factor(name="NH4+ [mM]", short="NH4+"), Factor(name="NO3- [mM]"), Response(name="Shoots <5 mm")]
    assert parse_limit("NH4+ [mM] + NO3- [mM]<=60", quantities).names == ("NH4+ [mM]", "NO3- [mM]")
    assert parse_limit("nh4+>=1,5", quantities) == Limit(names=("NH4+ [mM]",), side=">=", value=1.5)
    assert parse_limit("Shoots <5 mm<=2", quantities).names == ("Shoots <5 mm",)


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1,234", "12-15", "1_0", "two"])
def test_what_is_not_plainly_one_number_is_refused(text):
    with pytest.raises(UserError):
        parse_number(text)
