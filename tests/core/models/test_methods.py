"""Each of the papers' models does what its method is known to do."""

from importlib.resources import files

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from app.core.models.papers import gep_functions
from app.core.models.papers.anfis_rules import Premises, shares
from app.core.models.papers.gep_breeding import Breeder
from app.core.models.papers.m5_tree import Node, Split
from app.core.models.papers.mlp_network import Network, leave_one_out_error, levenberg_marquardt
from app.core.models.papers.scaling import Column
from app.core.stats.folds import folds
from app.errors import UnsuitableModelError
from tests.core.models.samples import fitted, r_squared, sample_of, scattered

SQUARE, FRESH = scattered(90, [0, 0], [1, 1]), scattered(200, [0.05, 0.05], [0.95, 0.95], seed=1)


def hill(x):
    return np.sin(4 * x[:, 0]) * np.cos(2 * x[:, 1]) + x[:, 1]


def slopes_by_differences(function, at):
    steps = 1e-6 * np.eye(at.size).reshape(at.size, *at.shape)
    return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in steps])


def test_mlr_matches_a_worked_line():
    # Sxy = 6 and Sxx = 10 about the means (3, 4).
    model = fitted("mlr", sample_of([[1], [2], [3], [4], [5]], [2, 4, 5, 4, 5]))
    assert model.predict(np.array([[0.0], [10.0]])) == pytest.approx([2.2, 8.2])


def test_mlr_gives_an_unseen_level_the_mean_of_the_levels():
    model = fitted("mlr", sample_of([[0], [0], [0], [1]], [10, 10, 10, 20], (3,)))
    assert model.predict(np.array([[0.0], [1.0], [2.0]])) == pytest.approx([10, 20, 15])


def test_rsm_recovers_a_quadratic():
    def quadratic(x):
        return 3 + 2 * x[:, 0] - 5 * x[:, 1] ** 2 + 4 * x[:, 0] * x[:, 1]

    np.testing.assert_allclose(fitted("rsm", sample_of(SQUARE, quadratic(SQUARE))).predict(FRESH), quadratic(FRESH))


def test_rsm_does_not_pass_through_noise_where_treatments_are_few():
    sample = sample_of(scattered(15, [0] * 4, [1] * 4), np.random.default_rng(1).normal(size=15))
    fresh = scattered(200, [0] * 4, [1] * 4, seed=2)
    np.testing.assert_allclose(fitted("rsm", sample, penalty=0).predict(sample.x), sample.y, atol=1e-6)
    assert fitted("rsm", sample).predict(fresh).std() < sample.y.std()


def test_rsm_refuses_a_surface_with_too_many_terms():
    x = np.random.default_rng(0).integers(10, size=(100, 8))
    with pytest.raises(UnsuitableModelError, match="terms"):
        fitted("rsm", sample_of(x, x[:, 0], (10,) * 8))


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski"])
def test_knn_matches_scikit_learn(distance):
    x = (SQUARE - SQUARE.min(axis=0)) / np.ptp(SQUARE, axis=0)
    peer = KNeighborsRegressor(4, metric=distance, p=3).fit(x, hill(x))
    model = fitted("knn", sample_of(x, hill(x)), neighbours=4, distance=distance)
    np.testing.assert_allclose(model.predict(FRESH), peer.predict(FRESH))


def test_knn_shares_a_place_among_ties():
    sample = sample_of([[0, 0], [1, 1], [2, 1], [0, 4], [4, 4]], [10, 20, 60, 0, 0])
    # From (1, 0), the first three are all one step away by Chebyshev's measure.
    model = fitted("knn", sample, neighbours=1, distance="chebyshev")
    assert model.predict(np.array([[1.0, 0.0]])) == pytest.approx([30])


def test_knn_and_grnn_average_more_widely_on_noise():
    smooth, noise = sample_of(SQUARE, hill(SQUARE)), sample_of(SQUARE, np.random.default_rng(1).normal(size=90))
    assert fitted("knn", noise).neighbours > fitted("knn", smooth).neighbours
    assert fitted("grnn", noise).width > fitted("grnn", smooth).width


def test_grnn_matches_a_worked_sum():
    model = fitted("grnn", sample_of([[0], [5], [10]], [10, 20, 40]), width=0.5)
    # From 0, the scaled distances are 0, ½ and 1, so the weights are 1, 0.60653 and 0.13534.
    assert model.predict(np.array([[0.0]])) == pytest.approx([(10 + 12.1306 + 5.4134) / 1.74187], abs=1e-3)


def test_grnn_gives_the_nearest_treatment_far_from_the_data():
    model = fitted("grnn", sample_of([[0], [5], [10]], [10, 20, 40]), width=0.001)
    assert model.predict(np.array([[1e4]])) == pytest.approx([40])


def test_rbf_fits_a_surface_from_centres_among_the_treatments():
    model = fitted("rbf", sample_of(SQUARE, hill(SQUARE)), centres=25)
    assert len(model.centres) == 25
    assert set(map(tuple, model.centres)) <= set(map(tuple, model.scaling.encode(SQUARE)))
    assert r_squared(model.predict(FRESH), hill(FRESH)) > 0.99


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"units": 4, "second_units": 3},
        {"solver": "l-bfgs", "activation": "logistic", "units": 8, "decay": 0.001},
        {"solver": "l-bfgs", "activation": "relu", "units": 24, "decay": 0.01},
        {"units": 128, "second_units": 64, "decay": 0.01},
    ],
)
def test_mlp_fits_a_known_surface(parameters):
    model = fitted("mlp", sample_of(SQUARE, hill(SQUARE)), **parameters)
    restored = type(model).model_validate_json(model.model_dump_json())
    assert r_squared(restored.predict(FRESH), hill(FRESH)) > 0.97


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_back_propagation_matches_finite_differences(activation):
    network = Network((2, 4, 3, 1), activation)
    weights = network.start(np.random.default_rng(0))
    expected = slopes_by_differences(lambda weights: network.respond(weights, SQUARE), weights).T
    np.testing.assert_allclose(network.jacobian(weights, network.signals(weights, SQUARE)), expected, atol=1e-6)


@pytest.mark.parametrize("count", [6, 40])
def test_without_a_hidden_layer_the_network_is_ridge_regression(count):
    z = scattered(count, [0] * 9, [1] * 9)
    y, design = hill(z), np.column_stack([z, np.ones(count)])

    def exact(rows):
        return np.linalg.solve(design[rows].T @ design[rows] + 0.5 * np.eye(10), design[rows].T @ y[rows])

    network, rows = Network((9, 1), "tanh"), np.arange(count)
    np.testing.assert_allclose(levenberg_marquardt(network, np.ones(10), z, y, 0.5, 50), exact(rows), atol=1e-3)
    left_out = np.mean([(design[row] @ exact(rows != row) - y[row]) ** 2 for row in rows])
    assert leave_one_out_error(network, exact(rows), z, y, 0.5) == pytest.approx(left_out)


@pytest.mark.parametrize(("column", "least"), [(7, 0.9), (9, 0.8)], ids=["contamination", "viability"])
def test_mlp_predicts_held_out_chrysanthemum_treatments(column, least):
    table = np.loadtxt(files("app") / "examples" / "chrysanthemum.csv", delimiter=",", skiprows=1)
    sample, predicted = sample_of(table[:, :7], table[:, column]), np.empty(len(table))
    for fold in folds(len(table), seed=0, repeats=1):
        predicted[fold] = fitted("mlp", sample.take(np.delete(np.arange(len(table)), fold))).predict(sample.x[fold])
    assert r_squared(predicted.clip(0, 100), sample.y) >= least


def test_anfis_fits_a_known_surface_and_gains_from_its_epochs():
    sample = sample_of(SQUARE, hill(SQUARE))
    assert r_squared(fitted("anfis", sample).predict(FRESH), hill(FRESH)) > 0.99
    first, tenth = (r_squared(fitted("anfis", sample, rules=4, epochs=n).predict(FRESH), hill(FRESH)) for n in (1, 10))
    assert tenth > first


def test_anfis_gradient_matches_finite_differences():
    premises = Premises.around(SQUARE[:12], 3, 1)
    outputs = np.random.default_rng(0).normal(size=(90, len(premises.choices)))

    def loss(memberships):
        parts = shares(SQUARE, *Premises(memberships, premises.choices).by_rule)
        return (((parts * outputs).sum(axis=1) - hill(SQUARE)) ** 2).sum() / 2

    expected = slopes_by_differences(loss, premises.memberships)
    np.testing.assert_allclose(premises.gradient(SQUARE, hill(SQUARE), outputs).ravel(), expected, atol=1e-5)


def test_m5_finds_a_break_and_both_slopes():
    x = np.column_stack([np.repeat(np.arange(11.0), 6), scattered(66, [0], [1])])
    y = np.where(x[:, 0] <= 4, 2 * x[:, 0], 70 - 3 * x[:, 0]) + np.random.default_rng(1).normal(0, 0.05, 66)
    model = fitted("m5", sample_of(x, y))
    assert (model.root.split.column, model.root.split.threshold) == (0, 4.5)
    predicted = model.predict(np.column_stack([np.arange(11.0), np.full(11, 0.5)]))
    assert np.diff(predicted) == pytest.approx([2] * 4 + [47] + [-3] * 5, abs=0.1)


def test_m5_prunes_a_plane_to_one_rule():
    assert fitted("m5", sample_of(SQUARE, SQUARE @ [3, -2])).root.split is None


def test_m5_smoothing_matches_a_worked_sum():
    def node(count, value, below=None, above=None):
        return Node(
            count=count, plane=[value, 0], split=below and Split(column=0, threshold=1, below=below, above=above)
        )

    tree = node(50, 40, node(15, 20, node(5, 4), node(10, 0)), node(35, 0))
    # (5 × 4 + 15 × 20) ÷ 20 = 16, and then (15 × 16 + 15 × 40) ÷ 30 = 28.
    assert tree.smoothed(15).respond(np.zeros((1, 1)), [Column(factor=0)]) == pytest.approx([28])


@pytest.mark.parametrize("seed", range(3))
def test_gep_recovers_a_known_formula(seed):
    def formula(x):
        return 2 + 3 * x[:, 0] * x[:, 1] - 20 * np.sqrt(x[:, 2])

    x, fresh = scattered(60, [0, 1, 0, 0], [4, 5, 9, 1]), scattered(100, [0.5, 1.5, 1, 0.2], [3.5, 4.5, 8, 0.8], seed=1)
    model = fitted("gep", sample_of(x, formula(x)), seed)
    np.testing.assert_allclose(model.predict(fresh), formula(fresh), atol=0.01)


def test_a_gene_is_read_level_by_level():
    # (a − b) ÷ √c
    assert gep_functions.values(["divide", "subtract", "root", 0, 1, 2], [7.0, 1.0, 9.0]) == 2


@pytest.mark.parametrize(
    "gene", [["inverse", "subtract", 0, 0.5], ["ln", 0], ["root", "subtract", 0, 0.1], ["ln", "cube root", "sin", 0]]
)
def test_a_gene_that_fails_anywhere_in_the_range_is_unfit(gene):
    with pytest.raises(ArithmeticError):
        gep_functions.bounds(gene, [(0, 1)])


@pytest.mark.filterwarnings("error")
def test_a_gene_stays_within_its_bounds():
    breeder, grid = Breeder(2, 8, np.random.default_rng(0)), np.mgrid[0:1:21j, -1:0.5:31j].reshape(2, -1)
    chromosomes, checked = breeder.random(3000, 1), 0
    for [codes], [length] in zip(chromosomes, breeder.lengths(chromosomes), strict=True):
        gene = [breeder.alphabet[code] for code in codes[:length]]
        try:
            low, high = gep_functions.bounds(gene, [(0, 1), (-1, 0.5)])
        except ArithmeticError:
            continue
        values, checked = gep_functions.values(gene, grid), checked + 1
        assert low - 1e-4 <= np.min(values) <= np.max(values) <= high + 1e-4, gene
    assert checked > 1000
