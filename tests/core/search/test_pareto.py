import numpy as np
import pytest

from app.core.search.pareto import crowding, hypervolume, ranks


def test_points_that_break_a_rule_rank_after_all_others():
    costs = np.array([[1, 2], [2, 1], [2, 2], [0, 0], [0, 0], [1, 2.0]])
    assert ranks(costs, np.array([0, 0, 0, 0.5, 0.1, 0])).tolist() == [0, 0, 1, 3, 2, 0]
    assert ranks(costs[:2], np.array([2, 1.0])).tolist() == [1, 0]


def test_crowding_matches_a_worked_front():
    costs = np.array([[0, 10], [1, 6], [3, 2], [4, 0.0]])
    assert crowding(costs, np.zeros(4, dtype=int)) == pytest.approx([np.inf, 3 / 4 + 8 / 10, 3 / 4 + 6 / 10, np.inf])


def test_hypervolume_matches_a_worked_staircase():
    costs = np.array([[1, 30], [2, 20], [3, 10], [3, 30], [5, 0.0]])
    assert hypervolume(costs, np.array([4, 40.0])) == pytest.approx(10 + 20 + 30)
    assert hypervolume(costs, np.array([1, 1.0])) == 0
    assert hypervolume(costs[:, :1], np.array([4.0])) == pytest.approx(3)


@pytest.mark.parametrize("objectives", [10, 30])
def test_hypervolume_of_many_objectives_is_close(objectives):
    # A cube of side 0.9, and for each objective a slab 0.1 thick on one of its faces.
    volume = 0.9**objectives + objectives * 0.1 * 0.9 ** (objectives - 1)
    assert hypervolume(0.1 - 0.1 * np.eye(objectives), np.ones(objectives)) == pytest.approx(volume, rel=0.1)
