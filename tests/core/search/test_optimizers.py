"""What every optimiser in the registry promises, and the known optima that each must reach."""

import numpy as np
import pytest

from app.core.search.optimizers import OPTIMIZERS
from app.core.search.optimizers.base import Problem
from app.core.search.optimizers.moga import shared_fitness
from app.core.search.optimizers.operators import roulette
from app.core.search.optimizers.population import Population
from app.core.search.pareto import hypervolume

pytestmark = pytest.mark.filterwarnings("error")
every_optimizer = pytest.mark.parametrize("name", OPTIMIZERS)
MANY = [name for name, kind in OPTIMIZERS.items() if kind.many_objectives]
TARGET = np.array([0.2, 0.65, 0.9, 0.4])


def search(name, size, costs, violations=lambda x: np.zeros(len(x)), seed=0, population=40, generations=100):
    """Run a search, checking that it stays in the cube and reports true costs."""

    def evaluate(points):
        assert points.shape[1:] == (size,)
        assert len(points)
        assert ((points >= 0) & (points <= 1)).all()
        return costs(points).reshape(len(points), -1), violations(points)

    optimizer = OPTIMIZERS[name](population=population, generations=generations)
    found = optimizer.run(Problem(size, evaluate), np.random.default_rng(seed))
    for reported, true in zip((found.costs, found.violations), evaluate(found.points), strict=True):
        np.testing.assert_allclose(reported, true)
    return found


def bowl(x):
    return ((x - TARGET[: x.shape[1]]) ** 2).sum(axis=1)


def zdt(x, bend):
    distance = 1 + 9 * x[:, 1:].mean(axis=1)
    return np.column_stack([x[:, 0], distance * (1 - (x[:, 0] / distance) ** bend)])


@every_optimizer
def test_the_seed_settles_the_search(name):
    first, again, other = (search(name, 4, bowl, seed=seed, generations=3).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@every_optimizer
@pytest.mark.parametrize("size", [1, 4])
def test_the_bottom_of_a_bowl_is_found(name, size):
    np.testing.assert_allclose(search(name, size, bowl).points[0], TARGET[:size], atol=0.01)


@every_optimizer
def test_the_deepest_of_many_dips_is_found(name):
    def rastrigin(x):
        offsets = 10 * (x - TARGET[:2])
        return (offsets**2 + 10 - 10 * np.cos(2 * np.pi * offsets)).sum(axis=1)

    assert search(name, 2, rastrigin, population=100, generations=200).costs[0, 0] < 0.05


@every_optimizer
def test_an_optimum_in_a_corner_is_found(name):
    np.testing.assert_allclose(search(name, 3, lambda x: x @ [1, -1, 1]).points[0], [0, 1, 0], atol=0.001)


@every_optimizer
def test_the_best_plateau_of_a_lattice_is_found(name):
    assert search(name, 4, lambda x: bowl((x * 20).round() / 20)).costs[0, 0] == pytest.approx(0)


@every_optimizer
def test_a_rule_is_kept_whatever_it_costs(name):
    found = search(name, 2, bowl, lambda x: np.maximum(0.7 - x[:, 0], 0))
    assert not found.violations.any()
    np.testing.assert_allclose(found.points[0], [0.7, 0.65], atol=0.03)


@every_optimizer
def test_where_nothing_is_allowed_the_least_violation_wins(name):
    found = search(name, 2, lambda x: -bowl(x), lambda x: 1 + bowl(x))
    np.testing.assert_allclose(found.points[0], TARGET[:2], atol=0.01)


@every_optimizer
@pytest.mark.parametrize("population", [4, 5])
@pytest.mark.parametrize("scale", [0, 1e-30, 1e30])
def test_the_best_point_ever_tried_is_the_one_reported(name, population, scale):
    tried = []

    def costs(x):
        tried.append(scale * bowl(x))
        return tried[-1]

    assert search(name, 3, costs, population=population, generations=20).costs.min() == np.concatenate(tried).min()


@every_optimizer
def test_parameters_have_words_and_come_back_from_json(name):
    kind = OPTIMIZERS[name]
    assert {"population", "generations"} <= kind.model_fields.keys()
    assert all(field.title and field.description for field in kind.model_fields.values())
    assert kind.model_validate_json(kind(population=9).model_dump_json()) == kind(population=9)


@pytest.mark.parametrize("name", MANY)
@pytest.mark.parametrize(("bend", "area"), [(0.5, 2 / 3), (2, 1 / 3)], ids=["ZDT1", "ZDT2"])
def test_a_zdt_front_is_reached_from_end_to_end(name, bend, area):
    found = search(name, 8, lambda x: zdt(x, bend), population=80, generations=250)
    assert len(found.points) <= 80
    assert hypervolume(found.costs, np.array([1.1, 1.1])) > 0.98 * (area + 0.21)


@pytest.mark.parametrize("name", MANY)
@pytest.mark.parametrize("objectives", [2, 30])
def test_a_front_holds_only_allowed_points_that_none_beats(name, objectives):
    ideals = np.random.default_rng(0).random((objectives, 3))

    def costs(x):
        return (((x[:, None] * 8).round() / 8 - ideals) ** 2).sum(axis=2)

    found = search(name, 3, costs, lambda x: np.maximum(x.sum(axis=1) - 1, 0), generations=30)
    assert not found.violations.any()
    assert len(np.unique(found.costs, axis=0)) > 1
    for cost in found.costs:
        assert not ((found.costs <= cost).all(axis=1) & (found.costs < cost).any(axis=1)).any()


def test_roulette_follows_its_weights():
    drawn = roulette(np.array([3, 0, 1.0, 0]), (20_000,), np.random.default_rng(0))
    assert np.bincount(drawn, minlength=4) / 20_000 == pytest.approx([0.75, 0, 0.25, 0], abs=0.01)


def test_moga_favours_lonely_points_and_those_that_few_dominate():
    costs = np.array([[0, 1], [0.01, 0.99], [1, 0], [1, 0.5], [1, 1]])
    crowded, _, lonely, beaten_once, beaten_by_all = shared_fitness(Population(costs, costs, np.zeros(5)))
    assert lonely > crowded > beaten_once > beaten_by_all
