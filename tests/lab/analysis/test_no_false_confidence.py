"""Trials that tempt a confident wrong answer."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from app import sheets
from app.cli.parsing import parse_limit
from app.lab.analysis.fitting import fit
from app.lab.recommend.goals import Aim, Goals
from app.lab.recommend.pick import recommend
from app.lab.trial import Factor, Response
from app.lab.trial.controls import Controls
from app.lab.validation.outcome import judge_validation
from app.lab.validation.plan import make_plan
from app.wording.answer import all_notes, answer
from app.wording.validation import conclusion
from tests.support import make_trial

GENOTYPE, MEDIUM = Factor(name="Genotype", kind="category", given=True), Factor(name="Medium", kind="category")
ROOTED = Response(name="Rooted", unit="%", low=0, high=100)
SPREAD = (-0.2, 0, 0.2)


def said(trial, *limits):
    analysis = fit(trial)
    result = recommend(analysis, Goals(limits=tuple(parse_limit(text, analysis.quantities) for text in limits)))
    return (
        result,
        [answer(analysis, result, level).status for level in result.levels],
        " ".join(all_notes(analysis, result)),
    )


def test_a_slipped_decimal_in_the_best_treatment_does_not_hand_the_pick_to_another_response():
    means = zip((0, 0.5, 1, 1.5, 2, 3), (1, 3, 5, 7, 8, 9), (90, 80, 70, 60, 50, 40), strict=True)
    rows = [(b, s + e, r + 10 * e) for b, s, r in means for e in SPREAD]
    clean, slipped = (
        said(make_trial(["BA"], ["Shoots", "Rooting"], [*rows, (3, shoots, 40)]))[0].picks[0].settings
        for shoots in (9, 90)
    )
    # The value stays in the data, so it may draw the pick towards more shoots, but never towards fewer.
    assert slipped >= clean


def test_a_slipped_decimal_does_not_drop_its_response_from_the_pick():
    means = zip((0, 0.5, 1, 1.5, 2, 3), (1, 4.3, 6, 8, 9, 9), (90, 80, 70, 60, 50, 30), strict=True)
    rows = [(b, 45 if (b, e) == (0.5, 0.2) else s + e, r + 10 * e) for b, s, r in means for e in SPREAD]
    result, _, notes = said(make_trial(["BA"], ["Shoots", "Rooting"], rows))
    assert (result.used, result.levels[0].clear) == (["Shoots", "Rooting"], False)
    assert "The pick hangs on it" in notes


@pytest.mark.parametrize(("doses", "shoots"), [(np.arange(8) / 2, 0), ([0], 3)])
def test_a_genotype_with_no_evidence_does_not_borrow_anothers_verdict(doses, shoots):
    rows = [("A", b, 9 - 2 * (b - 2) ** 2 + e) for b in np.arange(8) / 2 for e in SPREAD]
    rows += [("B", b, shoots) for b in doses for _ in SPREAD]
    result, statuses, notes = said(make_trial([GENOTYPE, "BA"], ["Shoots"], rows))
    assert statuses[1] == "No clear winner"
    assert result.levels[0].picks[0].settings[1] == pytest.approx(2, abs=0.3)
    assert result.levels[1].picks[0].tested
    assert "look beyond" not in notes


def test_a_shift_is_allowed_for_through_one_unreplicated_control():
    first = zip((0, 0.25, 0.5, 0.75, 1, 1.25), (2, 3, 4, 4.6, 5, 4.9), strict=True)
    second = zip((1, 1.5, 2, 2.5, 3), (6.5, 6.3, 6.2, 6.1, 6.0), strict=True)
    rows = [(*row, {"round": name}) for name, own in (("1", first), ("2", second)) for row in own]
    result, _, notes = said(make_trial(["BA"], ["Shoots"], rows))
    assert 1 <= result.picks[0].settings[0] <= 1.6
    assert "Round 2 ran about 1.5 higher than round 1" in notes


@pytest.mark.slow
def test_two_equal_media_among_failures_seldom_give_a_clear_winner():
    rng = np.random.default_rng(0)
    rates = dict(zip("abcde", (0.5, 0.5, 0, 0, 0), strict=True))
    trials = ([(m, 100 * (rng.random() < rate)) for m, rate in rates.items() for _ in range(5)] for _ in range(60))
    assert np.mean([said(make_trial([MEDIUM], [ROOTED], rows))[0].levels[0].clear for rows in trials]) <= 0.1


def test_a_percentage_of_four_explants_is_no_clear_winner():
    sheet = (
        "Medium,Explants,Rooted\nMS,20,16\nMS,20,17\nMS,20,18\nWPM,1,1\nWPM,1,1\nWPM,2,2\nB5,20,10\nB5,1,1\nB5,1,1\n"
    )
    result, _, _ = said(sheets.read(sheet.encode(), "trial.csv").trial)
    assert not result.levels[0].clear
    assert result.picks[0].predicted["Rooted"].low < 75
    assert result.levels[0].leaders[-1].predicted["Rooted"].observed.mean == pytest.approx(100 * 12 / 22)


def test_scraping_under_a_limit_makes_no_clear_winner():
    means = {"MS": (9, 11), "DKW": (8, 12), "WPM": (3, 9), "B5": (6, 25)}
    rows = [(m, s + e, h + 25 * e) for m, (s, h) in means.items() for e in SPREAD]
    result, statuses, _ = said(
        make_trial([MEDIUM], ["Shoots", Response(name="Glassy", goal="watch")], rows), "Glassy<=10"
    )
    assert (statuses in (["No clear winner"], ["Falls short"]), result.levels[0].ties >= 2) == (True, True)


@pytest.mark.parametrize(
    "cells",
    [
        [("MS", 4, "1", "A"), ("WPM", 6, "1", "A"), ("DKW", 9, "2", "A"), ("MS", None, "2", "A")],
        [
            *((m, v, "1", s) for m, v in (("MS", 4), ("WPM", 5)) for s in "AB"),
            ("MS", 4, "2", "A"),
            ("DKW", 9, "2", "B"),
        ],
    ],
)
def test_a_lead_that_may_be_a_shift_is_not_clear(cells):
    rows = [(m, v and v + e, 1, {"round": r, "blocks": (s,)}) for m, v, r, s in cells for e in SPREAD]
    _, statuses, notes = said(make_trial([MEDIUM], ["Shoots", Response(name="Roots", goal="watch")], rows))
    assert statuses == ["No clear winner"]
    assert "No treatment links" in notes


def test_a_ratio_survives_a_control_and_may_differ_between_genotypes():
    doses = np.arange(1, 9) / 2
    rows = [("A", 1, 0, 6.9)] + [
        (g, b, b / ratio, 5 + 2 * b - 3 * b / ratio) for g, ratio in (("A", 10), ("B", 2)) for b in doses
    ]
    result, _, notes = said(make_trial([GENOTYPE, "BA", "NAA"], ["Shoots"], rows))
    assert sorted(pick.settings for pick in result.picks) == [("A", 4, 0.4), ("B", 4, 2)]
    assert "BA and NAA always changed together" in notes


def test_each_genotype_is_judged_by_its_own_spread():
    rows = [("A", m, mean + e) for m, mean in (("MS", 20), ("WPM", 15), ("B5", 14)) for e in (-6, 0, 6)]
    rows += [(g, m, mean + e) for g in "BCDE" for m, mean in (("MS", 1), ("WPM", 2), ("B5", 6)) for e in (-0.5, 0, 0.5)]
    result, _, _ = said(make_trial([GENOTYPE, MEDIUM], [Response(name="Shoots", low=0)], rows))
    assert [level.clear for level in result.levels] == [False, True, True, True, True]


def test_a_series_that_two_options_share_still_has_an_edge():
    treatments = [(b, 0, 0) for b in (0, 0.5, 1, 2, 3)] + [(1, 0.1, 0), (1, 0.5, 0), (1, 0, 0.1), (1, 0, 0.5)]
    rows = [(b, n, i, 2 + 2 * b - n - i + e) for b, n, i in treatments for e in SPREAD]
    assert said(make_trial(["BA", "NAA", "IBA"], ["Shoots"], rows))[0].picks[0].edges == {"BA": "highest"}


def validated(trial, chosen, control, rows, goals=None):
    analysis = fit(trial)
    plan = make_plan(analysis, recommend(analysis, goals), chosen, Controls.of(trial.factors, control), 3)
    outcome = judge_validation(analysis, plan, make_trial(trial.factors, trial.responses, rows))
    return SimpleNamespace(finding=outcome.finding, **vars(conclusion(analysis, outcome)))


def test_a_gain_for_one_genotype_does_not_hide_a_loss_for_the_others():
    rows = [(g, m, (4 if m == "MS" else 6 if g == "A" else 1) + e) for g, m, e in product("ABC", ("MS", "WPM"), SPREAD)]
    outcome = validated(
        make_trial([GENOTYPE, MEDIUM], ["Shoots"], rows), [(g, "WPM") for g in "ABC"], ("A", "MS"), rows
    )
    assert outcome.finding == "mixed"
    assert "better for Genotype A; worse for Genotype B and Genotype C" in outcome.headline


def test_a_gain_that_breaks_a_limit_is_mixed():
    rows = [(m, s + e, h + e) for m, s, h in (("MS", 4, 5), ("WPM", 6, 70)) for e in SPREAD]
    trial = make_trial([MEDIUM], ["Shoots", "Glassy"], rows)
    goals = Goals(aims={"Glassy": Aim(goal="watch")}, limits=(parse_limit("Glassy<=10", trial.responses),))
    outcome = validated(trial, [("WPM",)], ("MS",), rows, goals)
    assert (outcome.finding, "fell short of Glassy at most 10" in outcome.detail) == ("mixed", True)


def test_too_few_vessels_is_said_only_when_it_is_so():
    trial = make_trial([MEDIUM], [ROOTED], [("MS", 20), ("WPM", 80)])
    assert validated(trial, [("WPM",)], ("MS",), [("WPM", 100), ("MS", 0)] * 10).finding == "better"
    level = validated(trial, [("WPM",)], ("MS",), [(m, 50 + e) for m in ("MS", "WPM") for e in SPREAD * 10])
    assert level.headline.startswith("There is no gain")
