import numpy as np
import pytest
from scipy import stats

from app.core.stats.folds import folds
from app.core.stats.hotelling import hotelling
from app.core.stats.importance import gamma_test, sensitivity
from app.errors import TooLittleDataError, UnsuitableModelError
from tests.core.models.samples import fitted, sample_of, scattered


def known(count, sd):
    """A strong factor, a dummy and a weak factor."""
    x = scattered(count, [0, 0, 0], [1, 50, 1])
    return sample_of(x, 8 * x[:, 0] ** 2 + 3 * x[:, 2] + np.random.default_rng(1).normal(0, sd, count))


def held_out_rmse(sample):
    errors = [
        fitted("rsm", sample.take(np.delete(np.arange(len(sample.y)), fold))).predict(sample.x[fold]) - sample.y[fold]
        for fold in folds(len(sample.y), 0)
    ]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


def test_gamma_finds_a_known_noise_variance_and_ranks_the_factors():
    result = gamma_test(known(1200, sd=0.5))
    assert result.with_all.gamma == pytest.approx(0.25, rel=0.15)
    assert np.argsort([-left_out.gamma for left_out in result.without]).tolist() == [0, 2, 1]


def test_gamma_of_a_line_is_zero_and_its_slope_is_half_the_squared_rise():
    x = np.arange(21.0)[:, None]
    result = gamma_test(sample_of(x, 0.3 * x[:, 0]))
    assert (result.with_all.gamma, result.with_all.slope, result.with_all.se) == pytest.approx((0, 18, 0), abs=1e-9)
    assert result.without[0].gamma == pytest.approx(np.var(0.3 * x, ddof=1))


def test_row_order_does_not_change_gamma_on_a_grid_full_of_ties():
    rng = np.random.default_rng(0)
    sample = sample_of(np.indices((4, 4, 3)).reshape(3, -1).T * [0.1, 0.7, 1], rng.normal(size=48), (0, 0, 3))
    first, second = gamma_test(sample), gamma_test(sample.take(rng.permutation(48)))
    for one, other in zip([first.with_all, *first.without], [second.with_all, *second.without], strict=True):
        assert vars(one) == pytest.approx(vars(other))


def test_gamma_is_the_variance_where_all_treatments_are_equally_far_apart():
    result = gamma_test(sample_of(np.arange(5)[:, None], [1, 2, 3, 4, 5], (5,))).with_all
    assert (result.gamma, result.slope) == pytest.approx((2.5, 0))


def test_too_few_treatments_are_refused():
    with pytest.raises(TooLittleDataError):
        gamma_test(known(3, sd=1))
    with pytest.raises(TooLittleDataError):
        hotelling(np.eye(3))


def test_vsr_ranks_a_dummy_factor_last():
    sample = known(60, sd=0.3)
    strong, dummy, weak = sensitivity(sample, held_out_rmse)
    assert strong.vsr > weak.vsr > 2
    assert dummy.vsr == pytest.approx(1, abs=0.15)
    assert strong.vse == pytest.approx(strong.vsr * held_out_rmse(sample))


def test_vsr_of_the_only_factor_compares_with_the_mean_of_the_others():
    only, constant = sensitivity(sample_of([[1, 7], [2, 7], [3, 7]], [0, 3, 6]), lambda sample: 2.0)
    assert only.vse == pytest.approx(np.sqrt((4.5**2 + 0 + 4.5**2) / 3))
    assert constant.vsr == 1


def test_vsr_of_a_perfect_fit_is_finite():
    assert [found.vsr for found in sensitivity(known(9, sd=0), lambda sample: 0.0)] == [1, 1, 1]


def test_vsr_is_missing_where_the_model_needs_the_factor():
    def needs_three(sample):
        if len(sample.levels) < 3:
            raise UnsuitableModelError("Too few.")
        return 1.0

    assert sensitivity(known(9, sd=1), needs_three) == [None] * 3


def test_t2_on_all_components_is_the_mahalanobis_distance():
    table = np.random.default_rng(0).normal(size=(30, 3)) @ [[1, 0, 50], [0, 2, 80], [1, 1, 0]]
    centred = table - table.mean(axis=0)
    screen = hotelling(np.column_stack([table, np.ones(30)]), explained=1)
    np.testing.assert_allclose(screen.t2, (centred @ np.linalg.inv(np.cov(table.T)) * centred).sum(axis=1))


def test_the_t2_limit_passes_sound_rows_and_stops_a_stray():
    rng = np.random.default_rng(0)
    screens = [hotelling(rng.normal(size=(12, 3)), explained=1) for _ in range(400)]
    assert np.mean([screen.t2 > screen.limit for screen in screens]) == pytest.approx(0.05, abs=0.01)
    table = rng.normal(size=(5000, 3))
    table[7] = 5
    screen = hotelling(table)
    assert screen.limit == pytest.approx(stats.chi2.ppf(0.95, 3), rel=0.01)
    assert screen.t2.argmax() == 7
