"""Verdicts, ranges, and what happens when nothing can be predicted."""

import numpy as np
import pytest
from scipy import stats

from app.core.models import MODELS
from app.core.models.gp import GaussianProcess
from app.errors import TooLittleDataError
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method
from app.lab.analysis.prediction import predict
from app.lab.analysis.verdict import judge
from app.lab.recommend.goals import Aim, Goals
from app.lab.recommend.pick import recommend
from app.lab.trial import Factor, Measurement, Observation, Response, Trial
from app.wording.answer import all_notes, answer
from tests.support import make_trial

SUGAR = Factor(name="Sugar", kind="category")


def peaked(rng, extra=lambda: ()):
    doses = [(b, n) for b in (0, 0.5, 1, 1.5, 2) for n in (0, 0.25, 0.5)]
    return [(b, n, 8 - 4 * (b - 1.2) ** 2 + 2 * n + rng.normal(0, 0.3), *extra()) for b, n in doses for _ in range(3)]


def test_no_model_is_trained_on_a_treatment_that_it_is_scored_on(monkeypatch):
    scored = []

    class Spy(GaussianProcess):
        def predict(self, x):
            trained = {tuple(row) for row in self.posterior.treatments}
            scored.append((len(trained), {tuple(row) for row in self.features(x)} & trained))
            return super().predict(x)

    monkeypatch.setitem(MODELS, "gp", Spy)
    fit(make_trial(["BA", "NAA"], ["Shoots"], peaked(np.random.default_rng(0))), Method(folds=5, repeats=1))
    assert [seen for size, seen in scored if size < 15] == [set()] * 5


def test_closed_form_scores_agree_with_training_afresh_for_each_treatment():
    trial = make_trial(["BA", "NAA"], ["Shoots"], peaked(np.random.default_rng(0)))
    closed, afresh = (fit(trial, method).fits[0].assessment for method in (Method(), Method(folds=15)))
    assert closed.q2 == pytest.approx(afresh.q2, abs=0.03)


@pytest.mark.parametrize(
    ("q2", "treatments", "verdict"),
    [
        (0.19, 99, "unreliable"),
        (0.2, 99, "rough"),
        (0.5, 99, "reliable"),
        (0.39, 9, "unreliable"),
        (0.55, 4, "unreliable"),
    ],
)
def test_verdict_thresholds(q2, treatments, verdict):
    assert judge(q2, treatments) == verdict


@pytest.mark.slow
def test_pure_noise_is_rated_better_than_unreliable_at_most_once_in_twenty():
    rng, passed = np.random.default_rng(1), []
    for shape in [(4,), (6,), (3, 3), (4, 3), (5, 5)] * 16:
        rows = [(*settings, rng.normal()) for settings in np.ndindex(shape)]
        passed.append(fit(make_trial(["A", "B"][: len(shape)], ["Noise"], rows)).fits[0].verdict != "unreliable")
    assert np.mean(passed) <= 0.05


def test_a_difference_between_genotypes_is_no_skill_at_choosing_a_dose():
    rng = np.random.default_rng(2)
    rows = [(g, dose, 10 * "ABC".index(g) + rng.normal()) for g in "ABC" for dose in range(6) for _ in range(3)]
    (shoots,) = fit(make_trial([Factor(name="Clone", kind="category", given=True), "BA"], ["Shoots"], rows)).fits
    assert shoots.assessment.held_out_scores.r2 > 0.9
    assert (shoots.verdict, shoots.differ) == ("unreliable", False)


@pytest.mark.slow
def test_ranges_hold_about_nine_new_means_in_ten():
    rng, inside = np.random.default_rng(3), []
    for _ in range(12):
        x, peak = rng.uniform(0.1, 2, (65, 2)), rng.uniform(0.5, 1.5, 2)
        results = (10 * np.exp(-((x - peak) ** 2).sum(axis=1)))[:, None] + rng.normal(0, 1, (65, 3))
        analysis = fit(make_trial(["A", "B"], ["Y"], [(*x[i], value) for i in range(25) for value in results[i]]))
        predicted = [each["Y"] for each in predict(analysis, [tuple(row) for row in x[25:]])]
        inside += [p.low <= mean <= p.high for p, mean in zip(predicted, results[25:].mean(axis=1), strict=True)]
    assert 0.85 <= np.mean(inside) <= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_every_model_keeps_percentages_on_their_scale_and_survives_storage(model):
    rows = [(dose, value) for dose, value in enumerate((0, 0, 5, 40, 80, 100, 100, 100))]
    rooting = Response(name="Rooting", unit="%", low=0, high=100)
    method = Method(model=model, parameters={"gep": {"generations": 10}})
    analysis = fit(make_trial(["IBA"], [rooting], rows), method)
    doses = [(float(dose),) for dose in np.linspace(0, 7, 15)]
    estimates = predict(analysis, doses)
    assert all(0 <= e["Rooting"].low <= e["Rooting"].mean <= e["Rooting"].high <= 100 for e in estimates)
    assert predict(Analysis.model_validate_json(analysis.model_dump_json()), doses) == estimates


def test_a_response_that_is_only_noise_barely_moves_the_pick():
    rng = np.random.default_rng(5)
    pick = recommend(fit(make_trial(["BA", "NAA"], ["Shoots", "Length"], peaked(rng, lambda: (rng.normal(5),))))).picks[
        0
    ]
    assert 1 <= pick.settings[0] <= 1.5


@pytest.mark.slow
def test_pure_noise_gets_a_tested_pick_and_no_clear_winner():
    rng, levels = np.random.default_rng(6), []
    for _ in range(20):
        rows = [(ba, naa, rng.poisson(4)) for ba in (0, 0.5, 1, 2) for naa in (0, 0.1, 0.5) for _ in range(4)]
        levels += recommend(fit(make_trial(["BA", "NAA"], [Response(name="Shoots", low=0)], rows))).levels
    assert sum(level.clear or level.basis == "model" for level in levels) <= 1


def test_a_lone_peak_among_categories_is_a_clear_winner_with_a_range_like_the_t_interval():
    groups = {"glucose": (3, 4, 5), "galactose": (19, 20, 21), "lactose": (5, 6, 7), "maltose": (1, 2, 3)}
    analysis = fit(make_trial([SUGAR], ["Embryos"], [(s, v) for s, values in groups.items() for v in values]))
    result = recommend(analysis)
    headline = answer(analysis, result, result.levels[0]).headline
    assert headline.endswith("a clear winner among those tested: Sugar galactose.")
    estimate = result.picks[0].predicted["Embryos"]
    assert (estimate.observed.mean, estimate.mean) == (20, pytest.approx(20, abs=0.5))
    # It also allows for the batch of medium, so it is somewhat the wider.
    assert 1 <= estimate.margin / (stats.t.ppf(0.95, 8) * np.sqrt(2 / 3)) <= 1.5


def test_a_close_runner_up_is_tied_and_the_chances_add_up():
    groups = {"a": 20.0, "b": 19.2, "c": 14.0, "d": 2.0}
    rows = [(sugar, mean + error) for sugar, mean in groups.items() for error in (-1, 0, 1)]
    (level,) = recommend(fit(make_trial([SUGAR], ["Embryos"], rows))).levels
    assert ([point.settings[0] for point in level.leaders], level.ties, level.clear) == (list("abcd"), 1, False)
    chances = [point.chance_best for point in level.leaders]
    assert (chances[0], sum(chances)) == (
        pytest.approx(stats.t.cdf(0.8 / np.sqrt(2 / 3), 8), abs=0.1),
        pytest.approx(1),
    )


def test_copies_of_a_response_make_no_winner_clearer():
    rows = [(s, *[mean + error] * 5) for s, mean in {"a": 20.0, "b": 18.8, "c": 14.0}.items() for error in (-1, 0, 1)]
    assert not recommend(fit(make_trial([SUGAR], list("VWXYZ"), rows))).levels[0].clear


def test_without_replicates_no_winner_is_clear_and_the_range_is_wide():
    analysis = fit(make_trial([SUGAR], ["Embryos"], [("a", 1), ("b", 2), ("c", 50)]))
    result = recommend(analysis)
    assert (analysis.fits[0].differ, result.levels[0].clear, result.picks[0].settings) == (None, False, ("c",))
    assert result.picks[0].predicted["Embryos"].low < 40


def test_the_pick_hangs_on_a_wild_jar_through_the_formula_that_stands_for_it():
    means = {0: 2, 0.5: 3, 1: 5, 2: 6, 4: 4}
    jars = [*((ba, shoots + error) for ba, shoots in means.items() for error in (-0.4, 0, 0.4)), (0.5, 40)]
    responses = [Response(name="Shoots", low=0), Response(name="Weekly", low=0, formula="[Shoots] / 4")]
    analysis = fit(make_trial(["BA"], responses, [(ba, shoots, shoots / 4) for ba, shoots in jars]))
    (kept,) = recommend(analysis, Goals(aims={"Shoots": Aim(goal="maximize", weight=0)})).cautions
    assert (kept.odd.response, kept.decides) == ("Shoots", True)


def test_one_wild_jar_is_flagged_and_makes_no_clear_winner():
    rows = [(ba, shoots + error) for ba, shoots in {0: 2, 0.5: 3, 1: 5, 2: 6, 4: 4}.items() for error in (-0.4, 0, 0.4)]
    analysis = fit(make_trial(["BA"], [Response(name="Shoots", low=0)], [*rows, (0.5, 40)]))
    result = recommend(analysis)
    assert ([flag.value for flag in analysis.flags], result.levels[0].clear) == ([40], False)
    assert result.cautions[0].decides


def test_all_zeros_get_a_plain_message_and_a_response_of_zeros_is_named():
    with pytest.raises(TooLittleDataError, match="Shoots was always 0"):
        fit(make_trial(["BA"], ["Shoots"], [(ba, 0) for ba in (0, 1, 2) for _ in range(3)]))
    analysis = fit(make_trial(["BA"], ["Shoots", "Roots"], [(ba, ba + e, 0) for ba in (0, 1, 2) for e in (0, 0.2)]))
    assert "Roots never varied from 0" in " ".join(all_notes(analysis, recommend(analysis)))


def test_means_with_no_se_get_an_estimate_near_the_peak():
    means = {0: 1.2, 0.25: 2.6, 0.5: 4.1, 1: 6.3, 2: 5.8, 4: 3.1}
    rows = tuple(Observation((float(ba),), {"Shoots": Measurement(mean, n=5)}) for ba, mean in means.items())
    (pick,) = recommend(fit(Trial((Factor(name="BA"),), (Response(name="Shoots", low=0),), rows))).picks
    estimate = pick.predicted["Shoots"]
    assert (1 <= pick.settings[0] <= 2, estimate.low < 6 < estimate.high, estimate.mean <= 6.5) == (True, True, True)
