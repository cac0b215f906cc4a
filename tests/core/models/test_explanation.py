"""A shown equation gives the model's own predictions."""

import numpy as np
import pytest

from app.core.models.explanation import Explanation, Term
from app.core.models.papers.box_cox import with_box_cox
from app.core.models.papers.gep import GeneExpression
from app.core.models.papers.gep_functions import FUNCTIONS
from app.core.models.papers.mlr import LinearRegression
from app.core.models.papers.scaling import Scaling
from tests.core.models.samples import fitted, mixed_sample, mixed_settings, sample_of, scattered
from tests.core.models.spreadsheet import evaluate

# Labels that differ only in case, and one that is long and tries to end its quotes.
CLONES = ("b", "B", '"),1,0)+HYPERLINK("{0}' + "x" * 300)
TERMS = [Term("BA (mg/L)", "A2"), Term("Chill (°C)", "B2"), Term("pH", "C2"), Term("Clone", "D2", CLONES)]
SAMPLE = mixed_sample()
SETTINGS = np.vstack([mixed_settings(30, seed=5), [[4.5, -12, 6.1, 0]]])


def in_excel(explanation, x, terms=TERMS):
    def cells(row):
        return {term.cell: term.levels[int(v)] if term.levels else float(v) for term, v in zip(terms, row, strict=True)}

    return np.array([evaluate(explanation.formula, cells(row)) for row in x])


def test_the_evaluator_has_excels_quirks():
    assert evaluate("=-A2^2", {"A2": 3}) == 9
    assert evaluate("=0-A2^2", {"A2": 3}) == -9
    assert evaluate('=IF(A2="b",1,0)', {"A2": "B"}) == 1
    with pytest.raises(ValueError, match="domain"):
        evaluate("=A2^(1/3)", {"A2": -8})


@pytest.mark.parametrize(
    ("name", "parameters"), [("mlr", {}), ("rsm", {}), ("m5", {}), ("gep", {}), ("anfis", {"rules": 2})]
)
def test_the_formula_gives_the_models_predictions(name, parameters):
    model = fitted(name, SAMPLE, **parameters)
    explanation = model.explain(TERMS)
    np.testing.assert_allclose(in_excel(explanation, SETTINGS), model.predict(SETTINGS), rtol=1e-9)
    assert "[Chill (°C)]" in explanation.lines[0]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_gep_function_is_written_as_it_is_computed(name):
    arguments = [2] if name in ("ln", "root", "inverse") else [1, -1.5][: FUNCTIONS[name].arity]
    genes = [[name, *arguments], ["square", name, *arguments], ["subtract", 0, name, *arguments], ["square", -2.0]]
    model = GeneExpression(scaling=Scaling.of(SAMPLE), genes=genes, intercept=-9, weights=[-1, 2, 1, 1])
    np.testing.assert_allclose(in_excel(model.explain(TERMS), SETTINGS), model.predict(SETTINGS), rtol=1e-9)


def test_the_equation_is_in_the_users_units():
    x = scattered(20, [1, 10], [3, 50])
    line = fitted("mlr", sample_of(x, 5 - 2 * x[:, 0] + 0.25 * x[:, 1])).explain(TERMS[:2]).lines
    assert line == ("y = 5 − 2 × [BA (mg/L)] + 0.25 × [Chill (°C)]",)


def test_a_setting_on_a_threshold_follows_the_written_rule():
    x = np.repeat([[0.1], [0.2], [0.4], [0.7]], 4, axis=0)
    model = fitted("m5", sample_of(x, np.where(x[:, 0] < 0.3, 1, 9)), smoothing=0)
    explanation, edge = model.explain(TERMS[:1]), np.array([[0.3], [0.3001]])
    assert explanation.lines == ("If [BA (mg/L)] ≤ 0.3, then y = 1", "If [BA (mg/L)] > 0.3, then y = 9")
    assert model.predict(edge) == pytest.approx([1, 9])
    assert in_excel(explanation, edge, TERMS[:1]) == pytest.approx([1, 9])


def test_anfis_and_its_formula_give_the_mean_where_no_rule_fires():
    model, far = fitted("anfis", SAMPLE, rules=2), np.array([[4000.0, 0, 5.7, 0]])
    assert model.predict(far) == pytest.approx([SAMPLE.y.mean()])
    assert in_excel(model.explain(TERMS), far) == pytest.approx([SAMPLE.y.mean()])


@pytest.mark.parametrize("power", [0.3, 1, 5])
def test_the_formula_undoes_box_cox(power):
    y = (SAMPLE.y - SAMPLE.y.min()) ** power
    model = with_box_cox(LinearRegression).fit(sample_of(SAMPLE.x, y, SAMPLE.levels), 0, LinearRegression.parameters())
    np.testing.assert_allclose(in_excel(model.explain(TERMS), SETTINGS), model.predict(SETTINGS), rtol=1e-9)


def test_a_formula_can_be_kept_on_the_responses_scale():
    model = fitted("mlr", SAMPLE)
    kept = in_excel(model.explain(TERMS).within(70, 80), SETTINGS)
    np.testing.assert_allclose(kept, model.predict(SETTINGS).clip(70, 80))


def test_a_formula_too_long_for_excel_is_left_out():
    assert len(Explanation.of([], "1" * 8191).formula) == 8192
    assert Explanation.of(["rule"], "1" * 8192).within(0, 1) == Explanation(("rule",), None)


def test_a_model_without_an_equation_shows_none():
    assert fitted("grnn", SAMPLE).explain(TERMS) is None
