"""What may be proposed: each option's own ranges, gaps, and steps on the dose scale."""

from itertools import product

import numpy as np
import pytest

from app.core.space.maximin import survey
from app.core.space.region import Bound
from app.lab.trial.layout import Layout
from app.services.planning.columns import factor_named

STERILANTS = ["HgCl2 (%)", "Bleach (%)", "Time (min)"]
ALONE = [(0.1, 0, 1), (0.2, 0, 2), (0.1, 0, 3), (0, 10, 5), (0, 20, 10), (0, 10, 15)]


def layout_of(names, rows):
    return Layout([factor_named(name) for name in names], sorted({tuple(map(float, row)) for row in rows}))


def on_offer(layout, steps=None, limits=()):
    """Every setting that any option allows."""
    regions = layout.regions(0, steps, limits).values()
    return np.vstack([survey(region, 3000, np.random.default_rng(0)) for region in regions])


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (STERILANTS, [*ALONE, (0.1, 10, 2)]),
        (STERILANTS, [*ALONE, (0.1, 10, 15)]),
        (STERILANTS, [*ALONE, (0, 0, 5), (0, 0, 15), (0.1, 10, 2)]),
        (STERILANTS, [*ALONE, *product((0.1, 0.2), (10, 20), (2, 3, 4))]),
        (STERILANTS, [*ALONE[:3], (0.1, 10, 15)]),
        (["Agent A", "Agent B", "Time (min)"], [*ALONE, (0.1, 10, 2), (0.2, 20, 3)]),
    ],
)
def test_a_mixture_lends_neither_alternative_the_others_ranges(names, rows):
    layout = layout_of(names, rows)
    x = on_offer(layout)
    for pattern in product((False, True), repeat=2):
        offered, tested = (each[((each[:, :2] > 0) == pattern).all(axis=1)] for each in (x, layout.x))
        if any(pattern) and len(tested):
            assert offered.min(axis=0).tolist() == tested.min(axis=0).tolist()
            assert offered.max(axis=0).tolist() == tested.max(axis=0).tolist()
    assert not layout.within_tested([(0.1, 0.0, 15.0)])[0]
    assert all(layout.regions(0))


def test_a_sterilant_that_was_mixed_with_two_others_is_still_an_option_alone():
    rows = [(*row, 0) for row in ALONE] + [(0, 0, 5, 3), (0, 0, 9, 6), (0.1, 10, 2, 0), (0.1, 0, 2, 3)]
    names = set(layout_of([*STERILANTS, "H2O2 (%)"], rows).regions(0))
    assert names == {"HgCl2", "Bleach", "H2O2", "HgCl2 + Bleach", "HgCl2 + H2O2"}


@pytest.mark.parametrize("names", [["BA (mg/L)", "NAA (mg/L)"], ["NaOCl (%)", "Ethanol (%)"]])
@pytest.mark.parametrize("levels", [(2, 2), (5, 2), (5, 3)])
def test_a_factorial_with_zeros_is_one_option(names, levels):
    assert len(layout_of(names, product(*map(range, levels))).options) == 1


def test_and_stays_one_after_more_treatments_of_each_factor_alone():
    rows = [*product((0, 1, 2, 3), (0, 0.25, 0.5)), (1.5, 0), (2.5, 0), (0, 0.4), (0, 0.1)]
    assert len(layout_of(["BA (mg/L)", "NAA (mg/L)"], rows).options) == 1


def test_hormones_step_by_ratio_with_a_place_for_zero():
    x = on_offer(layout_of(["BA (mg/L)"], [[0], [0.3], [1], [7], [10]]))
    decade = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]
    assert x[:, 0] == pytest.approx(sorted([0, *(dose / 10 for dose in decade), *decade, 7, 10]))


def test_a_hormones_gap_is_judged_on_the_linear_range():
    assert on_offer(layout_of(["BA (mg/L)"], [[0], [6], [10]]))[:, 0].tolist() == [0, 6, 8, 10]


@pytest.mark.parametrize("steps", [None, {0: 0.01}])
def test_a_region_is_sampled_evenly_on_the_dose_scale(steps):
    (region,) = layout_of(["TDZ (µM)"], [[0.01], [0.1], [1], [10]]).regions(0, steps).values()
    x = region.decode(np.linspace(0, 1, 3000)[:, None])
    assert np.histogram(x, [0.01, 0.1, 1, 10])[0] / len(x) == pytest.approx([1 / 3] * 3, abs=0.05)


@pytest.mark.parametrize("name", ["NaOCl (%)", "BA (mg/L)"])
def test_the_automatic_step_hides_no_limit(name):
    limits = [Bound((0,), low=1.62), Bound((0,), high=1.68)]
    x = on_offer(layout_of([name], [[0.5], [1], [2.5]]), limits=limits)[:, 0]
    assert (x.min(), x.max()) == (1.62, 1.68)
    assert 1.65 in x


def test_nor_a_limit_on_a_sum_or_on_a_factor_in_a_fixed_ratio():
    names = ["BA (mg/L)", "Kinetin (mg/L)"]
    limits = [Bound((0, 1), low=3.62), Bound((0, 1), high=3.68)]
    sums = on_offer(layout_of(names, product((1, 2, 4), repeat=2)), limits=limits).sum(axis=1)
    assert len(sums)
    assert sums == pytest.approx(3.65, abs=0.0301)

    limits = [Bound((1,), low=0.162), Bound((1,), high=0.168)]
    x = on_offer(layout_of(names, [(dose, dose / 10) for dose in (1, 2, 4)]), limits=limits)
    assert len(x)
    assert x[:, 0] == pytest.approx(10 * x[:, 1])


def test_the_users_own_step_is_kept_whatever_the_limits():
    x = on_offer(layout_of(["BA (mg/L)"], [[0.5], [1], [2.5]]), {0: 0.5}, [Bound((0,), high=1.68)])
    assert x[:, 0].tolist() == [0.5, 1, 1.5]
