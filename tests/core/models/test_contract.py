"""What every model in the registry promises."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from app.core.models import MODELS
from app.errors import UnsuitableModelError
from tests.core.models.samples import fitted, mixed_sample, mixed_settings, r_squared, sample_of, scattered

every_model = pytest.mark.parametrize("name", MODELS)
SAMPLE = mixed_sample(24)
PLAIN = sample_of(SAMPLE.x[:, :3], SAMPLE.y)
AWKWARD = {
    "constant factor": sample_of(np.column_stack([PLAIN.x, np.full(24, 7)]), PLAIN.y),
    "one factor": sample_of(PLAIN.x[:, :1], PLAIN.y),
    "repeated settings": sample_of(np.tile([[0, 0], [1, 0], [0, 1]], (8, 1)), PLAIN.y),
    "twin factors": sample_of(PLAIN.x[:, [0, 0, 1]], PLAIN.y),
    "all zeros but one": sample_of(PLAIN.x, np.arange(24) == 5),
    "unseen level": replace(SAMPLE, levels=(0, 0, 0, 4)),
    "more factors than treatments": sample_of(scattered(8, [0] * 20, [1] * 20), PLAIN.y[:8]),
}
MAY_BE_REFUSED = {
    **{f"{count} treatments": SAMPLE.take(np.arange(count)) for count in (2, 3, 4, 5, 6)},
    "categories only": sample_of(np.indices((3, 4)).reshape(2, -1).T, PLAIN.y[:12], (3, 4)),
    "nothing varies": sample_of(np.ones((8, 2)), PLAIN.y[:8]),
}


@cache
def usual(name):
    return fitted(name, SAMPLE)


def anywhere(sample):
    """The treatments, and points inside the ranges and on their corners, with every level."""
    rng = np.random.default_rng(3)
    shares = rng.random((200, len(sample.levels)))
    shares[:100] = shares[:100].round()
    x = sample.x.min(axis=0) + shares * np.ptp(sample.x, axis=0)
    for factor in np.flatnonzero(sample.levels):
        x[:, factor] = rng.integers(sample.levels[factor], size=len(x))
    return np.vstack([sample.x, x])


def assert_sound(model, sample):
    x = anywhere(sample)
    predicted, spread = model.predict(x), model.spread(x)
    assert predicted.shape == spread.shape == (len(x),)
    assert np.isfinite(predicted).all()
    assert np.isfinite(spread).all()
    assert (spread > 0).all()
    restored = type(model).model_validate_json(json.dumps(model.model_dump(mode="json"), allow_nan=False))
    np.testing.assert_allclose(restored.predict(x), predicted, rtol=1e-9, atol=1e-9 * np.ptp(sample.y))


@every_model
def test_a_model_learns_and_comes_back_from_json(name):
    assert r_squared(usual(name).predict(SAMPLE.x), SAMPLE.y) > 0.7
    assert_sound(usual(name), SAMPLE)


@every_model
def test_the_same_seed_gives_the_same_model(name):
    assert fitted(name, SAMPLE).model_dump_json() == usual(name).model_dump_json()


@every_model
def test_a_prediction_does_not_depend_on_the_other_rows(name):
    x = mixed_settings(1500, seed=2)
    np.testing.assert_allclose(usual(name).predict(x)[-1:], usual(name).predict(x[-1:]))
    assert usual(name).predict(x[:0]).shape == (0,)


@pytest.mark.slow
@every_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_a_sound_model(name, case):
    assert_sound(fitted(name, AWKWARD[case]), AWKWARD[case])


@every_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", MAY_BE_REFUSED)
def test_thin_data_gives_a_sound_model_or_a_reason(name, case):
    try:
        model = fitted(name, MAY_BE_REFUSED[case])
    except UnsuitableModelError as error:
        why, fix = error.why, error.fix
    else:
        assert_sound(model, MAY_BE_REFUSED[case])
        return
    assert why.endswith(".")
    assert fix


@every_model
@pytest.mark.filterwarnings("error")
def test_a_constant_response_is_predicted_everywhere(name):
    sample = replace(SAMPLE, y=np.full(24, 0.1))
    model = fitted(name, sample)
    np.testing.assert_allclose(model.predict(anywhere(sample)), 0.1, rtol=1e-6)
    assert_sound(model, sample)


@every_model
@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_huge_and_tiny_units_change_no_prediction(name, scale):
    sample = replace(SAMPLE, x=SAMPLE.x * [scale, 1 / scale, 1, 1], y=SAMPLE.y * scale)
    np.testing.assert_allclose(fitted(name, sample).predict(sample.x) / scale, usual(name).predict(SAMPLE.x), rtol=1e-4)


@every_model
def test_parameters_have_words_and_bounds_for_the_form(name):
    assert MODELS[name].title
    for field in MODELS[name].parameters.model_fields.values():
        assert field.title
        assert field.description
    for schema in MODELS[name].parameters.model_json_schema()["properties"].values():
        kind = schema.get("anyOf", [schema])[0]
        assert "enum" in kind or {"minimum", "maximum"} <= kind.keys()


def test_restoring_and_predicting_never_import_scikit_learn():
    states = json.dumps({name: usual(name).model_dump(mode="json") for name in MODELS})
    script = (
        "import json, sys, numpy, app.core.search.optimizers; from app.core.models import MODELS\n"
        "for name, state in json.load(sys.stdin).items():\n"
        "    MODELS[name].model_validate(state).predict(numpy.ones((1, 4)))\n"
        "print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=states, text=True).strip() == "False"
