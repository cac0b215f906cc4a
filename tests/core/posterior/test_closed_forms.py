"""With its hyperparameters fixed and the identity link, the posterior is a linear mixed model of the vessels.

These tests write that model out in full, with a row for each vessel and no sufficient statistics.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from app.core.posterior.batches import summarise
from app.core.posterior.conditioning import Conditioned
from app.core.posterior.data import Input, Observations, Outcome
from app.core.posterior.held_out import hold_out
from app.core.posterior.hyperparameters import Prior
from app.core.posterior.kernel import Kernel
from app.core.posterior.likelihood import Likelihood
from app.core.posterior.posterior import Posterior

INPUTS = (Input(hormone=True), Input(levels=2))
NEW = np.array([[0.3, 0], [0.35, 0], [1, 1], [3, 1], [4, 0]])


class MixedModel:
    """Unbalanced: two rounds that share some treatments, with shelves that hold unequal numbers of vessels."""

    def __init__(self, seed):
        rng = np.random.default_rng(0)
        self.x = np.column_stack([rng.choice([0, 0.5, 1, 4], 48), rng.integers(2, size=48)])
        self.rounds, self.shelves = rng.choice(["1", "2"], 48), rng.choice(["a", "b", "c"], 48)
        self.y = np.sqrt(self.x[:, 0]) + (self.rounds == "2") + (self.shelves == "a") + rng.normal(0, 0.5, 48)
        batches = summarise(Observations(self.x, self.y, rounds=self.rounds, blocks=[self.shelves]))
        prior = Prior(batches, INPUTS, Outcome(), 1.0)
        sets = prior(0.5 * np.random.default_rng(seed).normal(size=(1, prior.size)))
        self.sets = replace(sets, variance_freedom=np.array([[1e8]]))
        self.kernel = Kernel(batches.x, INPUTS, peaked=True)
        likelihood = Likelihood(batches, Outcome(peaked=True), batches.means, batches.means, 1.0)
        self.conditioned = Conditioned(self.kernel, likelihood, self.sets)
        held_out = hold_out(self.conditioned, np.zeros(1))
        self.posterior = Posterior(INPUTS, likelihood, self.sets, np.ones(1), self.conditioned.weights, held_out)

        self.centre, self.sd = batches.means.mean(), batches.means.std()
        same_round, same_shelf = (labels[:, None] == labels for labels in (self.rounds, self.shelves))
        same_batch = same_round & (self.x[:, None] == self.x).all(axis=2)
        round_sd, shelf_sd = self.sd * self.sets.shifts[0]
        self.between_rounds = round_sd**2 * (same_round - 1 / 2)
        self.shifts = self.between_rounds + shelf_sd**2 * same_round * (same_shelf - 1 / 3)
        self.vessel = self.sets.dispersion.item() + 1e-4
        self.batch = self.sets.batch.item() ** 2 * (self.vessel + 0.03 * self.sd**2)
        self.covariance = self.surface(self.x, self.x) + self.shifts + self.batch * same_batch
        self.covariance += self.vessel * np.eye(48)
        self.residuals = self.y - self.mean(self.x)

    def mean(self, x):
        return self.centre + self.sd * self.kernel.embed(x, self.sets).mean[0]

    def surface(self, x, other):
        return self.sd**2 * self.kernel.embed(x, self.sets).covariance(self.kernel.embed(other, self.sets))[0]

    def predict(self, x):
        gain = np.linalg.solve(self.covariance, self.surface(self.x, x)).T
        return self.mean(x) + gain @ self.residuals, self.surface(x, x) - gain @ self.surface(self.x, x)


@pytest.fixture(scope="module")
def model():
    return MixedModel(1)


def test_estimates_are_the_mixed_models(model):
    assert model.posterior.estimate(NEW) == pytest.approx(model.predict(NEW)[0], abs=1e-5)


def test_evidence_is_the_vessels_density_up_to_a_constant():
    models = [MixedModel(seed) for seed in range(4)]
    gaps = [m.conditioned.log_evidence[0] - multivariate_normal(cov=m.covariance).logpdf(m.residuals) for m in models]
    assert np.ptp(gaps) < 1e-4


def test_draws_have_the_exact_mean_and_covariance(model):
    mean, covariance = model.predict(NEW)
    draws = np.hstack([model.posterior.draws(NEW, 4000, seed) for seed in range(4)])
    sds = np.sqrt(covariance.diagonal())
    assert draws.mean(axis=1) == pytest.approx(mean, abs=1e-5)
    assert np.abs((np.cov(draws) - covariance) / np.outer(sds, sds)).max() < 0.08


@pytest.mark.parametrize("vessels", [1, 6])
def test_a_new_batch_adds_the_noise_of_its_medium_and_its_vessels(model, vessels):
    noise = model.posterior.batch_draws(NEW, vessels, 8000) - model.posterior.draws(NEW, 8000)
    assert np.cov(noise) / (model.batch + model.vessel / vessels) == pytest.approx(np.eye(5), abs=0.06)


def test_a_new_round_shifts_all_its_batches_together(model):
    same, new = (model.posterior.batch_draws(NEW, 4, 8000, new_round=new_round) for new_round in (False, True))
    assert np.ptp(new - same, axis=0).max() < 1e-9
    assert (new - same).std() == pytest.approx(model.sd * model.sets.shifts[0, 0] * np.sqrt(1.5), rel=0.04)


def test_shifts_are_the_best_linear_unbiased_predictions(model):
    weights = np.linalg.solve(model.covariance, model.residuals)
    shifts = model.posterior.shifts()
    assert len(shifts) == 2 + 6
    for shift in shifts:
        covariance = model.between_rounds if shift.block is None else model.shifts - model.between_rounds
        row = np.argmax((model.rounds == shift.round) & ((model.shelves == shift.label) | (shift.block is None)))
        variance = covariance[row, row] - covariance[row] @ np.linalg.solve(model.covariance, covariance[row])
        assert shift.estimate == pytest.approx(covariance[row] @ weights, abs=0.02)
        assert shift.high - shift.low == pytest.approx(2 * 1.645 * np.sqrt(variance), rel=0.08)


def test_held_out_predictions_are_those_made_without_the_treatments_means(model):
    held_out = model.posterior.held_out
    for index, settings in enumerate(model.posterior.treatments):
        own = (model.x == settings).all(axis=1)
        # Differences between its vessels in one round say nothing of the treatment, and still inform the shelves.
        same_batch = own & own[:, None] & (model.rounds[:, None] == model.rounds)
        weights = np.linalg.solve(model.covariance + 1e7 * same_batch, model.residuals)
        expected = model.mean(settings[None]) + model.surface(settings[None], model.x) @ weights
        assert held_out.predicted[index] == pytest.approx(expected[0], abs=1e-4)
        assert held_out.observed[index] == pytest.approx((model.y - model.shifts @ weights)[own].mean(), abs=1e-4)


def test_held_out_sets_are_weighed_by_the_evidence_of_the_other_treatments():
    x = np.array([0, 0.5, 1, 2, 4, 8.0])[:, None]
    batches, inputs = summarise(Observations(x, np.array([1, 2, 5, 4, 9, 3.0]))), [Input()]
    likelihood, kernel = Likelihood(batches, Outcome(), batches.means, batches.means, 2.0), Kernel(x, inputs, False)
    prior = Prior(batches, inputs, Outcome(), 2.0)
    sets = prior(np.random.default_rng(0).normal(size=(8, prior.size)))
    whole = Conditioned(kernel, likelihood, sets)
    for row, predicted in enumerate(hold_out(whole, whole.log_evidence).predicted):
        others = np.delete(np.arange(6), row)
        rest = Conditioned(kernel, replace(likelihood, batches=batches.take(others), mode=batches.means[others]), sets)
        latent = (kernel.embed(x[[row]], sets).covariance(rest.embedding) @ rest.weights[:, :, None]).ravel()
        means = batches.means.mean() + batches.means.std() * latent
        assert predicted == pytest.approx(np.average(means, weights=np.exp(rest.log_evidence)))


def test_the_joint_term_is_matern_five_halves():
    x, inputs = np.array([[0.0], [0.5], [2.0]]), [Input(scale="linear")]
    prior = Prior(summarise(Observations(x, x[:, 0])), inputs, Outcome(), 1.0)
    embedding = Kernel(x, inputs, False).embed(x, prior(np.zeros((1, prior.size))))
    expected = 0
    for sd, points in embedding.stationary:
        r = np.sqrt(5) * np.abs(points[0] - points[0].T)
        expected += sd.item() ** 2 * (1 + r + r**2 / 3) * np.exp(-r)
    assert embedding.stationary_covariance(embedding)[0] == pytest.approx(expected)
