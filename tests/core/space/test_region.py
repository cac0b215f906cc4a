from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from app.core.space.domain import Domain
from app.core.space.options import find_options
from app.core.space.region import Bound, Region, excess
from app.core.space.steps import doses, nice_step


def proposals(x, levels=None, same_unit=(), **rules):
    """Everything that each option's region lets through, from many random points."""
    x = np.array(x, dtype=float)
    levels = levels or (0,) * x.shape[1]
    for option in find_options(x, levels):
        allowed = Region(Domain.inferred(x, levels, option, option.rows, same_unit), **rules)
        decoded = allowed.decode(np.random.default_rng(0).random((500, allowed.size)))
        yield option, allowed, decoded[allowed.violation(decoded) == 0]


@pytest.mark.parametrize(("span", "step"), [(2, 0.1), (10, 0.5), (0.75, 0.05), (50, 2), (144, 10), (0.015, 0.001)])
def test_a_step_is_about_a_twentieth_of_the_range(span, step):
    assert nice_step(span) == pytest.approx(step)


def test_doses_are_round_and_include_the_tested_ones():
    assert doses(np.array([0.13, 0.44, 1.1]), 0.25).tolist() == [0.13, 0.25, 0.44, 0.5, 0.75, 1.0, 1.1]
    assert 0.3 in doses(np.array([0.0, 2.0]), None)
    assert len(doses(np.array([0.0, 100.0]), 1e-9)) <= 1002


def test_a_wide_gap_above_zero_is_not_entered():
    ((*_, found),) = proposals([[0], [8.5], [9], [10]])
    assert set(found[:, 0]) == {0, 8.5, 9, 9.5, 10}
    ((*_, found),) = proposals([[0], [0.5], [1]])
    assert 0.25 in found


def test_a_fixed_ratio_is_kept():
    ((_, allowed, found),) = proposals([[1, 0.1], [2, 0.2], [4, 0.4], [8, 0.8]])
    assert found[:, 1] == pytest.approx(found[:, 0] / 10)
    assert len(set(found[:, 0])) > 4
    assert allowed.contains(np.array([[3, 0.3], [3, 0.6]])).tolist() == [True, False]


def test_a_mixture_keeps_its_total():
    mixes = [(a, b, 100 - a - b) for a, b in product((10, 30, 50), repeat=2) if a + b < 100]
    ((*_, found),) = proposals(mixes, same_unit=[(0, 1, 2)])
    assert found.sum(axis=1) == pytest.approx(100)
    assert len(np.unique(found, axis=0)) > 50


trials = st.lists(st.tuples(*[st.sampled_from([0, 0, 0.25, 1, 3, 10])] * 4, st.integers(0, 2)), min_size=2, max_size=14)


@given(trials)
@settings(max_examples=80)
def test_unmixed_options_are_the_largest_cliques_that_have_treatments_of_their_own(rows):
    x = np.unique(np.array(rows, dtype=float), axis=0)
    used = [set(np.flatnonzero(row[:4]).tolist()) for row in x]
    subsets = [set(subset) for size in range(5) for subset in combinations(range(4), size)]
    cliques = [s for s in subsets if all(any({a, b} <= row for row in used) for a, b in product(s, s))]
    largest = [s for s in cliques if not any(s < other for other in cliques)]
    own = {
        tuple(sorted(s)): [i for i, row in enumerate(used) if [t for t in largest if row <= t] == [s]] for s in largest
    }
    options = find_options(x, (0, 0, 0, 0, 3))
    assume(not any(option.mixed for option in options))
    found = {option.factors: option.rows.tolist() for option in options}
    assert found == {factors: rows for factors, rows in own.items() if rows}


@given(trials, st.sampled_from([1.0, 4.0, 30.0]))
@settings(max_examples=80)
def test_every_proposal_obeys_every_rule(rows, cap):
    x = np.unique(np.array(rows, dtype=float), axis=0)
    limits = [Bound((0, 3), high=cap)]
    for option, allowed, found in proposals(x, (0, 0, 0, 0, 3), same_unit=[(0, 1, 2)], limits=limits):
        own = x[option.rows]
        assert not allowed.violation(own).any()
        assert allowed.contains(found).all()
        totals = found[:, :3].sum(axis=1)
        assert (totals >= own[:, :3].sum(axis=1).min() - 1e-9).all()
        assert (totals <= own[:, :3].sum(axis=1).max() + 1e-9).all()
        for level in set(found[:, 4]):
            tested, proposed = own[own[:, 4] == level], found[found[:, 4] == level]
            assert (proposed >= tested.min(axis=0)).all()
            assert (proposed <= tested.max(axis=0)).all()
            for seen, doses_ in zip(tested.T[:4], proposed.T[:4], strict=True):
                if seen.min() == 0 and seen.any() and seen[seen > 0].min() > seen.max() / 2:
                    assert not ((doses_ > 0) & (doses_ < seen[seen > 0].min())).any()
        if not excess(limits, own).any() and len(found):
            assert not excess(limits, found).all()
