"""The surrogates: one interface to the posterior, and to the papers' models through their held-out errors."""

import numpy as np
import pytest

from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method
from tests.support import make_trial

X = np.array([[0.7, 0.2], [0.71, 0.2], [1.9, 0.0]])


@pytest.fixture(scope="module", params=["gp", "rsm"])
def surrogate(request):
    rng = np.random.default_rng(0)
    doses = [(ba, naa) for ba in (0, 0.5, 1, 1.5, 2) for naa in (0, 0.25, 0.5)] * 3
    rows = [(ba, naa, 8 - 4 * (ba - 1.2) ** 2 + 2 * naa + rng.normal(0, 0.5)) for ba, naa in doses]
    return fit(make_trial(["A", "B"], ["Shoots"], rows), Method(model=request.param)).surrogates["Shoots"]


def test_draws_lie_about_the_estimate_and_hold_the_truth(surrogate):
    draws, truth = surrogate.draws(X, 1000), 8 - 4 * (X[:, 0] - 1.2) ** 2 + 2 * X[:, 1]
    assert draws.mean(axis=1) == pytest.approx(surrogate.estimate(X), abs=0.05)
    assert (np.abs(draws.mean(axis=1) - truth) < 3 * draws.std(axis=1)).all()


def test_draws_are_joint_and_the_same_whatever_else_is_asked(surrogate):
    draws = surrogate.draws(X, 1000)
    assert np.corrcoef(draws[:2])[0, 1] > 0.95
    assert surrogate.draws(X[2:], 1000) == pytest.approx(draws[2:], abs=1e-4)


def test_more_vessels_narrow_the_interval_as_their_noise_says(surrogate):
    one, many = (np.diff(surrogate.prediction_interval(X, vessels))[:, 0] for vessels in (1, 30))
    assert (one > many).all()
    assert surrogate.sampling_variance(X, 1) == pytest.approx(0.25, rel=0.5)
