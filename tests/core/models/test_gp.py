import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from app.core.models.base import Parameters, Sample
from app.core.models.gp import GaussianBlend
from app.core.models.gp_process import tune


def sample(count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 3, (count, 2))
    y = np.sin(2 * x[:, 0]) + 0.3 * x[:, 1] + rng.normal(0, 0.1, count)
    return Sample(x, y, np.full(count, 0.002), (0, 0))


def peer(values, x, y, noise):
    kernel = ConstantKernel(values[2]) * Matern(values[:2], nu=2.5) + WhiteKernel(values[3])
    return GaussianProcessRegressor(kernel, alpha=noise + 1e-6, optimizer=None).fit(x, y)


def test_tuning_reaches_the_optimum_of_scikit_learns_likelihood_under_the_priors():
    data = sample(30)
    x, y = (data.x - 1) / 2, (data.y - data.y.mean()) / data.y.std()
    centre, width = np.log([0.5 * np.sqrt(2)] * 2 + [1, 0.1]), np.array([1, 1, 1, 1.5])

    def cost(logs):
        return (((logs - centre) / width) ** 2).sum() / 2 - peer(
            np.exp(logs), x, y, data.noise
        ).log_marginal_likelihood_value_

    ours = tune((x.T[:, :, None] - x.T[:, None]) ** 2, y, data.noise, 2)
    assert cost(ours) == pytest.approx(minimize(cost, centre).fun, abs=0.02)


def test_a_member_predicts_as_scikit_learn_does():
    data, new = sample(25), sample(5, seed=1).x
    model = GaussianBlend.fit(data, 0, Parameters())
    member = model.members[0]
    alone = GaussianBlend(**dict(model) | {"members": [member]})
    scaled = [(x - data.x.min(axis=0)) / np.ptp(data.x, axis=0) for x in (data.x, new)]
    theirs = peer(
        [*member.lengths, member.signal, member.nugget], scaled[0], (data.y - member.centre) / member.scale, model.noise
    )
    mean, sd = theirs.predict(scaled[1], return_std=True)
    assert alone.predict(new) == pytest.approx(member.centre + member.scale * mean)
    assert alone.spread(new) == pytest.approx(member.scale * np.sqrt(sd**2 + model.noise[0]))


def test_single_precision_in_a_large_trial_stays_within_a_hundredth_of_the_noise():
    data, new = sample(320), sample(50, seed=1).x
    model = GaussianBlend.fit(data, 0, Parameters())
    member = model.members[0]
    alone = GaussianBlend(**dict(model) | {"members": [member]})
    scaled = [(x - data.x.min(axis=0)) / np.ptp(data.x, axis=0) for x in (data.x, new)]
    values = [*member.lengths, member.signal, member.nugget]
    theirs = peer(values, scaled[0], (data.y - member.centre) / member.scale, model.noise).predict(scaled[1])
    assert alone.predict(new) == pytest.approx(member.centre + member.scale * theirs, abs=0.001)


def test_a_large_trial_is_tuned_on_a_sample_and_conditioned_on_all():
    data, new = sample(320), sample(50, seed=1).x
    model = GaussianBlend.fit(data, 0, Parameters())
    assert len(model.members[0].alpha) == 320
    assert model.predict(new) == pytest.approx(np.sin(2 * new[:, 0]) + 0.3 * new[:, 1], abs=0.12)
    assert model.spread(new) == pytest.approx(0.1, abs=0.03)
