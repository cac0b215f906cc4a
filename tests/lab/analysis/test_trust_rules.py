"""Verdicts, ranges, and what happens when nothing can be predicted."""

import numpy as np
import pytest
from scipy import stats

from app.core.models import MODELS
from app.core.models.gp import GaussianBlend
from app.lab.analysis.fitting import Analysis, fit
from app.lab.analysis.method import Method
from app.lab.analysis.prediction import predict
from app.lab.analysis.verdict import judge
from app.lab.recommend.answer import answer
from app.lab.recommend.goals import Goals, Limit
from app.lab.recommend.pick import recommend
from app.lab.trial import Factor, Response
from tests.support import make_trial

SUGAR = Factor(name="Sugar", kind="category")


def peaked(rng, extra=lambda: ()):
    doses = [(b, n) for b in (0, 0.5, 1, 1.5, 2) for n in (0, 0.25, 0.5)]
    return [(b, n, 8 - 4 * (b - 1.2) ** 2 + 2 * n + rng.normal(0, 0.3), *extra()) for b, n in doses for _ in range(3)]


def test_no_model_is_trained_on_a_treatment_that_it_is_scored_on(monkeypatch):
    scored = []

    class Spy(GaussianBlend):
        def predict(self, x):
            scored.append((len(self.x), {tuple(row) for row in x} & {tuple(row) for row in self.x}))
            return super().predict(x)

    monkeypatch.setitem(MODELS, "gp", Spy)
    fit(make_trial(["BA", "NAA"], ["Shoots"], peaked(np.random.default_rng(0))))
    assert [seen for size, seen in scored if size < 15] == [set()] * 15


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


def test_a_response_that_is_only_noise_is_left_out_unless_it_carries_a_limit():
    rng = np.random.default_rng(5)
    analysis = fit(make_trial(["BA", "NAA"], ["Shoots", "Length"], peaked(rng, lambda: (rng.normal(5),))))
    result = recommend(analysis)
    assert (result.basis, result.used) == ("model", ["Shoots"])
    assert any("Length is left out" in note for note in result.notes)
    limited = recommend(analysis, Goals(limits=(Limit(names=("Length",), side=">=", value=4),)))
    assert limited.basis == "tested"


def test_a_lone_peak_among_categories_is_a_clear_winner_with_a_range_from_the_pooled_spread():
    groups = {"glucose": (3, 4, 5), "galactose": (19, 20, 21), "lactose": (5, 6, 7), "maltose": (1, 2, 3)}
    analysis = fit(make_trial([SUGAR], ["Embryos"], [(s, v) for s, values in groups.items() for v in values]))
    result = recommend(analysis)
    assert answer(analysis, result, result.levels[0]).headline.endswith(
        "a clear winner among those tested: Sugar galactose."
    )
    estimate = result.picks[0].predicted["Embryos"]
    assert (estimate.mean, estimate.high) == (20, pytest.approx(20 + stats.t.ppf(0.95, 8) * np.sqrt(2 / 3)))


def test_leaders_inside_the_least_significant_difference_are_tied():
    # The pooled SD is 1 on 8 degrees of freedom, so the difference needed is 2.306 × √(2/3) = 1.88.
    groups = {"a": 20.0, "b": 18.2, "c": 18.0, "d": 2.0}
    result = recommend(
        fit(make_trial([SUGAR], ["Embryos"], [(s, m + d) for s, m in groups.items() for d in (-1, 0, 1)]))
    )
    level = result.levels[0]
    assert ([point.settings[0] for point in level.leaders], level.ties, level.clear) == (list("abcd"), 1, False)


def test_without_replicates_no_winner_is_clear_and_no_range_is_given():
    analysis = fit(make_trial([SUGAR], ["Embryos"], [("a", 1), ("b", 2), ("c", 50)]))
    result = recommend(analysis)
    assert analysis.fits[0].differ is None
    assert not result.levels[0].clear
    assert result.picks[0].predicted["Embryos"].low is None
