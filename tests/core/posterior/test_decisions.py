import numpy as np
import pytest
from scipy.stats import norm

from app.core.posterior.decisions import chance_of_best, choose_batch, clear_winner, expected_improvement, gain_over


def normal_draws(means):
    return np.random.default_rng(0).normal(np.c_[means], 1, (len(means), 40_000))


def test_chances_and_gains_match_the_normal_distribution():
    draws, sd = normal_draws([1, 0]), np.sqrt(2)
    gain = gain_over(*draws)
    assert chance_of_best(draws) == pytest.approx(norm.cdf([1 / sd, -1 / sd]), abs=0.01)
    assert [gain.mean, gain.low, gain.high] == pytest.approx(norm.ppf([0.5, 0.05, 0.95], 1, sd), abs=0.04)
    assert gain.chance == pytest.approx(norm.cdf(1 / sd), abs=0.01)


def test_ties_are_shared():
    assert chance_of_best(np.array([[0, 0], [0, -1.0]])).tolist() == [0.75, 0.25]
    assert gain_over(np.zeros(4), np.zeros(4)).chance == 0.5


def test_a_clear_winner_needs_a_rival_and_a_wide_lead():
    assert clear_winner(normal_draws([0, 4, 0])) == 1
    assert clear_winner(normal_draws([0, 2, 0])) is None
    assert clear_winner(normal_draws([0])) is None


def test_expected_improvement_matches_its_closed_form():
    known = np.full((1, 40_000), 0.5)
    assert expected_improvement(normal_draws([0]), known) == pytest.approx(norm.pdf(0.5) - norm.sf(0.5) / 2, abs=0.01)


def test_a_batch_prefers_a_different_bet_to_a_twin():
    best, other, known = normal_draws([1, 0.5, 0])
    assert choose_batch(np.array([best - 0.01, other, best]), known[None], 2) == [2, 1]


def test_a_batch_is_short_when_the_rest_are_too_close():
    doses, draws = np.array([1, 1.1, 2]), normal_draws([1, 0.9, 0, 0])
    assert choose_batch(draws[:3], draws[3:], 3, lambda row: np.abs(doses - doses[row]) < 0.25) == [0, 2]
