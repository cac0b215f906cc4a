import numpy as np
import pytest
from scipy import stats

from app.core.models import MODELS
from app.core.models.papers.box_cox import Power, with_box_cox
from tests.core.models.samples import mixed_sample, sample_of

SKEWED = np.random.default_rng(0).gamma(2, 3, 200)


@pytest.mark.parametrize("y", [SKEWED, 1 / SKEWED, np.sqrt(SKEWED)])
def test_the_power_matches_scipy(y):
    assert Power.of(y).power == pytest.approx(stats.boxcox(y)[1], abs=0.03)


@pytest.mark.parametrize("y", [SKEWED, 1e12 / SKEWED, SKEWED - 5, np.array([0, 0, 0, 0, 100.0]), np.zeros(4)])
def test_the_inverse_gives_back_the_response_and_never_explodes(y):
    power = Power.of(y)
    np.testing.assert_allclose(power.inverse(power.forward(y)), y, rtol=1e-9, atol=1e-9)
    assert np.abs(power.inverse(np.array([-1e9, 1e9]))).max() <= 1.001 * (np.abs(y).max() + np.ptp(y))


def test_stretch_is_the_slope_of_the_inverse():
    power, t = Power.of(SKEWED), np.array([-0.5, 0, 1])
    np.testing.assert_allclose(power.stretch(t), (power.inverse(t + 1e-6) - power.inverse(t - 1e-6)) / 2e-6, rtol=1e-6)


def test_a_line_fits_exponential_growth_once_it_is_transformed():
    x = np.linspace(0, 5, 30)[:, None]
    kind = with_box_cox(MODELS["mlr"])
    model = kind.fit(sample_of(x, np.exp(x[:, 0])), 0, kind.parameters())
    assert model.predict(np.array([[2.5]])) == pytest.approx([np.exp(2.5)])


@pytest.mark.parametrize("name", MODELS)
def test_any_model_can_be_wrapped_and_restored(name):
    sample, kind = mixed_sample(24), with_box_cox(MODELS[name])
    model = kind.fit(sample, 0, MODELS[name].parameters())
    restored = kind.model_validate_json(model.model_dump_json())
    assert type(restored.inner) is MODELS[name]
    np.testing.assert_allclose(restored.predict(sample.x), model.predict(sample.x))
    assert np.corrcoef(model.predict(sample.x), sample.y)[0, 1] > 0.8
    assert (restored.spread(sample.x) > 0).all()
