"""One observed mean for a treatment, and one way to write it."""

from statistics import stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit, measured_layout
from app.lab.analysis.summary import summarise
from app.lab.text.words import plus_minus
from app.lab.trial import Factor, Measurement, Observation, Response, Trial
from app.lab.trial.replicates import plain_means, replicates

ROOTED = Response(name="Rooted", unit="%", low=0, high=100)


def trial_of(*treatments):
    rows = [Observation((float(dose),), {"Rooted": result}) for dose, own in enumerate(treatments) for result in own]
    return Trial((Factor(name="IBA"),), (ROOTED,), tuple(rows))


def shares(*jars):
    return [Measurement(100 * count / total, total) for count, total in jars]


def test_a_share_is_the_pooled_count_over_the_pooled_total_with_the_se_of_a_ratio():
    mean = plain_means(trial_of(shares((4, 10), (5, 10), (2, 8), (0, 3))), "Rooted")[0,]
    # Each count less 11/31 of its total is 14, 45, -26 and -33 thirty-firsts.
    se = 100 * (4 / 3 * (14**2 + 45**2 + 26**2 + 33**2)) ** 0.5 / 31**2
    assert (mean.mean, mean.se, mean.n, mean.total) == (pytest.approx(1100 / 31), pytest.approx(se), 4, 31)
    assert mean.written(0) == "35 ± 8% of 31"


def test_equal_jars_have_the_usual_se():
    mean = plain_means(trial_of(shares((4, 10), (5, 10), (2, 10), (0, 10))), "Rooted")[0,]
    assert mean.se == pytest.approx(stdev([40, 50, 20, 0]) / 2)


MEASUREMENTS = st.builds(
    Measurement,
    value=st.integers(0, 100).map(float),
    total=st.sampled_from([None, 3.0, 8.0, 20.0]),
    se=st.sampled_from([None, None, 2.5]),
    n=st.sampled_from([1, 1, 4]),
    excluded=st.none(),
)


@given(st.lists(st.lists(MEASUREMENTS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_with_no_rounds_or_blocks_the_analysis_rests_on_the_observed_means(treatments):
    trial = trial_of(*treatments)
    summary = summarise(ROOTED, replicates(trial, "Rooted"), measured_layout(trial))
    observed = [mean.mean for mean in plain_means(trial, "Rooted").values()]
    assert summary.means.tolist() == pytest.approx(observed)
    assert [mean.mean for mean in summary.observed] == observed


def test_an_analysis_stored_without_observed_means_still_has_them():
    trial = trial_of(shares((4, 10), (0, 3)), shares((9, 10), (2, 4)))
    old = Analysis.model_validate(fit(trial).model_dump(exclude={"fits": {0: {"observed"}}}))
    assert old.fits[0].by_treatment(old.layout)[0,].mean == pytest.approx(400 / 13)


@pytest.mark.parametrize(
    ("mean", "se", "written"),
    [
        (12.47, 0.04, "12.47 ± 0.04"),
        (12.47, 0.096, "12.5 ± 0.1"),
        (12.47, 2.31, "12.5 ± 2.3"),
        (0, 0.0031, "0.000 ± 0.003"),
        (12.5, 0, "12.5 ± 0.0"),
        (12.5, 1e-15, "12.5 ± 0.0"),
        (12.47, None, "12.5"),
    ],
)
def test_a_mean_has_the_digits_that_show_its_se(mean, se, written):
    assert plus_minus(mean, se, 1) == written
