import numpy as np
import pytest

from app.charts.means import means_chart
from app.lab.trial import Factor, Response
from app.lab.trial.replicates import Mean


def chart(doses, **factor):
    means = {(dose,): Mean(1.0 + index, None, 3) for index, dose in enumerate(doses)}
    return means_chart([Factor(name="BA", **factor)], Response(name="Shoots"), means)


def test_doses_that_rise_tenfold_are_evenly_spaced_and_zero_is_shown():
    figure = chart([0, 0.01, 0.1, 1, 10])
    x, axis = figure["data"][0]["x"], figure["layout"]["xaxis"]
    assert (axis["tickvals"], axis["ticktext"]) == (x, ["0", "0.01", "0.1", "1", "10"])
    assert np.diff(x)[1:] == pytest.approx(np.log(10), rel=0.12)
    assert x[0] < x[1]


def test_a_linear_factor_keeps_its_plain_axis():
    figure = chart([0, 0.1, 1, 10], scale="linear")
    assert figure["data"][0]["x"] == [0, 0.1, 1, 10]
    assert "tickvals" not in figure["layout"]["xaxis"]
