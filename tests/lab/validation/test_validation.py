from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from app.lab.analysis.fitting import fit
from app.lab.analysis.prediction import predict
from app.lab.recommend.pick import recommend
from app.lab.trial import Factor, Response
from app.lab.trial.controls import Controls
from app.lab.validation.outcome import judge_validation
from app.lab.validation.plan import advise, likely_control, make_plan
from tests.support import make_trial

PICK, CONTROL = (3.0,), (1.0,)


@pytest.fixture(scope="module")
def analysis():
    # Shoots peak at 12 for a dose of 3, the control gives 10, and the replicates' SD is 1.
    return fit(make_trial(["BA"], ["Shoots"], [(d, 12 - (d - 3) ** 2 / 2 + e) for d in range(7) for e in (-1, 0, 1)]))


@pytest.fixture
def plan(analysis):
    return make_plan(analysis, recommend(analysis), [PICK], Controls.of(analysis.factors, CONTROL), 4)


def judged(analysis, plan, groups):
    rows = [(*settings, value) for settings, values in groups.items() for value in values]
    return judge_validation(analysis, plan, make_trial(["BA"], ["Shoots"], rows))


def test_a_round_that_runs_low_can_still_show_a_gain(analysis, plan):
    ours, theirs = (5, 7, 9, 7), (1, 3, 5, 3)
    outcome = judged(analysis, plan, {PICK: ours, CONTROL: theirs})
    scored = outcome.treatments[0].results["Shoots"]
    assert (outcome.finding, scored.held, outcome.held("Shoots")) == ("better", False, (0, 2))
    interval = stats.ttest_ind(ours, theirs).confidence_interval(0.9)
    assert (scored.gain.difference, scored.gain.margin) == (4, pytest.approx(interval.high - 4, rel=0.35))


@pytest.mark.parametrize(
    ("ours", "theirs", "finding"),
    [
        ((5, 6, 7), (9, 10, 11), "worse"),
        ((11, 11), (10, 10), "unclear"),
        ((20,), (10,), "unclear"),
        ((12, 13), (), None),
    ],
)
def test_findings(analysis, plan, ours, theirs, finding):
    assert judged(analysis, plan, {PICK: ours, CONTROL: theirs}).finding == finding


def test_less_is_better_for_a_minimised_response(analysis, plan):
    lowered = analysis.fits[0].model_copy(update={"response": replace(analysis.fits[0].response, goal="minimize")})
    assert (
        judged(analysis.model_copy(update={"fits": [lowered]}), plan, {PICK: (5, 6, 7), CONTROL: (9, 10, 11)}).finding
        == "better"
    )


def test_the_range_allows_for_the_number_of_replicates(analysis, plan):
    frozen = plan.predictions[0]["Shoots"]
    margins = [
        judged(analysis, plan, {PICK: [12] * n}).treatments[0].results["Shoots"].predicted.margin for n in (1, 3, 12)
    ]
    assert margins[0] > margins[1] > margins[2]
    assert margins[1] == pytest.approx(frozen.margin)
    assert margins[0] ** 2 - margins[2] ** 2 == pytest.approx(1.645**2 * (1 - 1 / 12), rel=0.3)


def test_settings_that_differ_are_predicted_by_the_frozen_analysis(analysis, plan):
    outcome = judged(analysis, plan, {(3.7,): (11, 12, 13), (9.0,): (1, 2, 3)})
    near, far = outcome.treatments
    assert near.results["Shoots"].predicted.mean == pytest.approx(predict(analysis, [(3.7,)])[0]["Shoots"].mean)
    assert (near.as_planned, near.within_tested, far.within_tested) == (False, True, False)
    assert outcome.unscored == [PICK, CONTROL]


def test_the_advised_vessels_show_the_expected_gain_four_times_in_five(analysis, plan):
    vessels, rng = advise(analysis, plan).vessels, np.random.default_rng(0)
    gain = plan.predictions[0]["Shoots"].mean - plan.predictions[1]["Shoots"].mean
    trials = ({PICK: rng.normal(10 + gain, 1, vessels), CONTROL: rng.normal(10, 1, vessels)} for _ in range(60))
    assert 0.75 <= np.mean([judged(analysis, plan, groups).finding == "better" for groups in trials]) <= 0.97


def test_equal_treatments_are_called_better_about_once_in_twenty(analysis, plan):
    rng = np.random.default_rng(1)
    trials = ({PICK: rng.normal(10, 1, 4), CONTROL: rng.normal(10, 1, 4)} for _ in range(60))
    assert sum(judged(analysis, plan, groups).finding == "better" for groups in trials) <= 5


def test_the_control_is_repeated_for_each_given_level_and_guessed_from_the_most_repeated_treatment():
    rows = [(g, d, d + e) for g in "AB" for d in range(4) for e in (0, 0.2) * (3 if d == 1 else 1)]
    found = fit(make_trial([Factor(name="Clone", kind="category", given=True), "BA"], [Response(name="Shoots")], rows))
    chosen = [("A", 3.0), ("B", 3.0)]
    controls = Controls.of(found.factors, likely_control(found, chosen))
    assert make_plan(found, recommend(found), chosen, controls, 3).controls == [("A", 1), ("B", 1)]
