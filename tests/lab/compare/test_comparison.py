import numpy as np
import pytest

from app.core.models import MODELS
from app.core.search.optimizers import OPTIMIZERS
from app.errors import UserError
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import PRESETS, Method
from app.lab.analysis.slices import curves, surface
from app.lab.compare.model_comparison import compare_models, weigh_factors
from app.lab.compare.optimizer_comparison import race
from app.lab.recommend.pick import recommend
from app.lab.trial import Factor, Response
from tests.support import make_trial

QUICK = {name: {"population": 20, "generations": 20} for name in OPTIMIZERS} | {"gep": {"generations": 10}}


@pytest.fixture(scope="module")
def analysis():
    x = np.random.default_rng(0).uniform(0.1, 2, (24, 3)).round(2)
    rows = [(a, b, c, 9 - 5 * (a - 1) ** 2 + b, 3 * a + b) for a, b, c in x]
    responses = ["Shoots", Response(name="Browning", goal="minimize")]
    return fit(make_trial(["BA", "NAA", "Dummy"], responses, rows), Method(parameters=QUICK, repeats=1))


@pytest.mark.slow
def test_a_model_is_better_than_the_default_only_where_it_truly_is(analysis):
    rows = {(row.response, row.model): row for row in compare_models(analysis)}
    assert {model for _, model in rows} == {"mean", *MODELS}
    # The quadratic surface is the truth here, and a plane is not.
    assert rows["Shoots", "rsm"].rmse < rows["Shoots", "gp"].rmse
    assert {rows["Shoots", name].against_default for name in ("mlr", "mean")} == {"worse"}
    assert all(row.rmse < rows[row.response, "gp"].rmse for row in rows.values() if row.against_default == "better")
    assert rows["Browning", "mlr"].explanation.formula.startswith("=")


def test_an_unsuitable_model_says_why_and_the_others_go_on():
    trial = make_trial([Factor(name="Medium", kind="category")], ["Shoots"], [("MS", 1), ("WPM", 3), ("DKW", 2)])
    rows = {row.model: row for row in compare_models(fit(trial))}
    assert rows["anfis"].failure
    assert rows["gp"].assessment
    assert all(bool(row.failure) != bool(row.assessment) for row in rows.values())
    with pytest.raises(UserError, match="Shoots"):
        fit(trial, Method(model="anfis"))


def test_the_factor_that_matters_most_is_named(analysis):
    shoots = next(weigh_factors(analysis))
    assert np.argsort([each.vsr for each in shoots.sensitivities]).tolist() == [2, 1, 0]
    assert shoots.sentence(analysis, analysis.fits[0]).startswith("BA matters most")


def test_optimisers_are_compared_on_one_problem(analysis):
    result = recommend(analysis)
    rows = list(race(analysis, result))
    assert [row.optimizer for row in rows] == list(OPTIMIZERS)
    for row in rows:
        assert row.distance == pytest.approx(result.picks[0].distance, abs=0.05)
        assert (np.diff([distance for _, distance in row.curve]) <= 0).all()
        assert (row.hypervolume is not None) == OPTIMIZERS[row.optimizer].many_objectives
        assert row.own["Shoots"].predicted["Shoots"] >= row.pick.predicted["Shoots"]


@pytest.mark.parametrize("crop", PRESETS)
def test_each_preset_names_registered_methods(crop):
    assert PRESETS[crop].checked().model in MODELS


def test_a_split_judges_by_the_treatments_that_it_held_out():
    rows = [(dose, dose + noise) for dose, noise in enumerate(np.random.default_rng(1).normal(0, 0.1, 12))]
    (shoots,) = fit(make_trial(["BA"], ["Shoots"], rows), Method(test_percent=10, box_cox=("Shoots",))).fits
    assert sum(value is not None for value in shoots.assessment.held_out) == 1
    assert shoots.q2 > 0.5
    assert shoots.verdict == "unreliable"


@pytest.mark.parametrize(("count", "verdict"), [(8, "unreliable"), (20, "unreliable"), (24, "reliable")])
def test_a_split_must_hold_out_six_treatments_to_show_anything(count, verdict):
    rows = [(dose, 5 + dose + noise) for dose, noise in enumerate(np.random.default_rng(1).normal(0, 0.1, count))]
    (shoots,) = fit(make_trial(["Sucrose"], ["Shoots"], rows), Method(model="mlr", test_percent=25)).fits
    assert (shoots.q2 > 0.9, shoots.verdict) == (True, verdict)


def test_a_split_rates_at_most_one_in_twenty_noises_above_unreliable():
    verdicts = []
    for seed in range(100):
        rows = list(enumerate(np.random.default_rng(seed).normal(10, 1, 24)))
        (shoots,) = fit(make_trial(["Sucrose"], ["Shoots"], rows), Method(model="mlr", test_percent=25)).fits
        verdicts.append(shoots.verdict)
    assert verdicts.count("unreliable") >= 95


def test_slices_mark_what_was_never_tested():
    rows = [(b, k, 1 + 2 * b + k) for dose in (0, 1, 1.5, 2) for b, k in ((dose, 0), (0, dose))]
    found = fit(make_trial(["BA", "Kinetin"], ["Shoots"], rows))
    (curve,) = curves(found, found.fits[0], (1.5, 0.0))
    assert (curve.within_tested == (curve.values >= 1)).all()
    assert not surface(found, found.fits[0], (1.5, 0.0), 0, 1).within_tested[1:, 1:].any()
