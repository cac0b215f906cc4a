"""Treatments that decline over subcultures are named, and steady ones seldom are. All trials here are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from app import sheets
from app.core.stats import trends
from app.lab.analysis.declines import declines
from app.lab.trial import Factor, Measurement, Observation, Response, Trial
from app.lab.trial.replicates import Mean
from app.lab.trial.scorings import ScoredTrial, Scoring, Series
from app.lab.trial.time_courses import cumulative, time_courses

RATE = Response(name="Rate", low=0)


def subcultured(values, response=RATE, kind="subculture"):
    """`values` is (treatments, subcultures, jars)."""
    rows = tuple(
        Observation((float(dose),), {response.name: Measurement(value)}, vessel=str(jar), scored=f"S{turn}")
        for (dose, turn, jar), value in np.ndenumerate(values)
    )
    series = Series(tuple(Scoring(f"S{turn}", kind) for turn in range(values.shape[1])))
    return ScoredTrial(Trial((Factor(name="BA"),), (response,), rows), {"": series})


def named(scored):
    return [each.settings[0] for finding in declines(scored) for each in finding.treatments]


def simulated(rng, turns=3, jars=5, noise=0.2, batch=0.05, kept=1.0):
    """Six treatments, of which the last ends at `kept` of its first rate. With no `noise`, jars are Poisson counts."""
    means = np.linspace(1, 6, 6)[:, None] * np.exp(batch * (rng.normal(size=turns) + rng.normal(size=(6, turns))))
    means[-1] *= np.geomspace(1, kept, turns)
    means = np.repeat(means[:, :, None], jars, axis=2)
    return subcultured(means * rng.lognormal(0, noise, means.shape) if noise else rng.poisson(means).astype(float))


@pytest.mark.parametrize(
    "design",
    [{}, {"turns": 2}, {"turns": 6}, {"jars": 1}, {"jars": 2}, {"noise": 0.1}, {"noise": 0}],
    ids=str,
)
def test_at_most_one_steady_trial_in_twenty_gets_a_warning(design):
    rng = np.random.default_rng(0)
    assert np.mean([bool(named(simulated(rng, **design))) for _ in range(100)]) <= 0.05


def test_a_rate_that_halves_is_usually_found():
    rng = np.random.default_rng(1)
    assert np.mean([5 in named(simulated(rng, kept=0.5)) for _ in range(50)]) >= 0.7


def test_without_the_allowance_for_batches_it_is_the_t_test(monkeypatch):
    monkeypatch.setattr(trends, "BATCH_CV", 0)
    jars = np.array([[5.0, 6, 7, 6], [4, 5, 3, 5.5]])
    (p_value,) = trends.trend_p_values(jars.mean(axis=1)[None], stats.sem(jars, axis=1)[None], np.full((1, 2), 4))
    assert p_value == pytest.approx(stats.ttest_ind(*jars, alternative="greater").pvalue)


def test_worse_follows_the_goal_and_only_subcultures_can_decline():
    values = np.array([[9, 6, 3], [3, 6, 9], [0, 0, 0]])[:, :, None] * np.array([0.9, 1, 1.1])
    assert named(subcultured(values)) == [0]
    assert named(subcultured(values, replace(RATE, goal="minimize"))) == [1]
    assert named(subcultured(values, replace(RATE, goal="watch"))) == []
    assert named(subcultured(values, kind="week")) == []


def test_two_lone_means_are_no_evidence():
    assert named(subcultured(np.array([[[9.0], [2]], [[4], [4]]]))) == []


def test_a_scoring_that_was_missed_is_a_gap_and_ends_the_cumulative_count():
    scored = subcultured(np.array([[2.0, 3, 4], [5, 6, 7]])[:, :, None])
    rows = tuple(row for row in scored.typed.observations if row.scored != "S1")
    (course,) = time_courses(replace(scored, typed=replace(scored.typed, observations=rows)), RATE)
    assert [mean and mean.mean for mean in course.means[0.0,]] == [2, None, 4]
    assert cumulative(course.means[0.0,]) == [2, None, None]
    assert cumulative([Mean(rate, None, 1) for rate in (2, 3, 4)]) == [2, 6, 24]


def read(rows, header="BA (mg/L),Subculture,Jar,Shoots,Contamination (%)"):
    reading = sheets.read("\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode(), "trial.csv")
    assert reading.ready
    return reading


def test_subcultures_are_neither_added_up_nor_carried_over():
    rows = [
        (dose, turn, jar, 9 - 2 * turn + jar, 60 - 20 * turn) for dose in (1, 2) for turn in (1, 2) for jar in (1, 2)
    ]
    counted = read(rows).trial.observations
    assert {(row.results["Shoots"].value, row.results["Contamination (%)"].value) for row in counted} == {
        (6, 20),
        (7, 20),
    }


def test_subcultures_that_each_had_other_treatments_stay_blocks():
    rows = [(dose, 1 + dose // 3, jar, dose + jar, 5 * jar) for dose in (1, 2, 3, 4) for jar in (1, 2)]
    assert read(rows).trial.blocks == ("Subculture",)


def test_a_decline_is_named_where_each_subculture_has_weeks_of_its_own():
    rows = [
        (dose, turn, jar, week, week * (2 if dose == 1 else 4 - turn) + jar / 10)
        for dose in (1, 2)
        for turn in (1, 2, 3)
        for jar in (1, 2, 3)
        for week in (2, 4)
    ]
    scored = read(rows, "BA (mg/L),Subculture,Jar,Week,Shoots").scored
    assert scored.typed.blocks == ("Subculture",)
    assert named(scored) == [2]
