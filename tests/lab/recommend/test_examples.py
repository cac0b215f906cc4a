"""The papers' trials, end to end."""

from functools import cache

import numpy as np
import pytest

from app.core.stats.cross_validation import hold_out
from app.core.stats.folds import folds
from app.core.stats.scores import score
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method, preset
from app.lab.analysis.samples import sample_of
from app.lab.documents import named
from app.lab.recommend.pick import recommend
from app.resources import EXAMPLES
from app.wording.answer import answer
from tests.support import read_trial

pytestmark = pytest.mark.slow


@cache
def analysed(name, paper=False):
    trial = read_trial(EXAMPLES / f"{name}.csv")
    analysis = fit(trial, preset(name, tuple(r.name for r in trial.responses)) if paper else Method())
    return analysis, recommend(analysis)


def bleach_pick(analysis, result):
    return next(named(analysis.factors, pick.settings) for pick in result.picks if pick.option == "NaOCl")


def test_chrysanthemum_gives_one_unmixed_recommendation_for_each_sterilant():
    analysis, result = analysed("chrysanthemum")
    assert [each.verdict for each in analysis.fits] == ["reliable", "reliable"]
    assert sorted(np.flatnonzero(pick.settings[:6]).tolist() for pick in result.picks) == [[n] for n in range(6)]
    assert all(np.count_nonzero(point.settings[:6]) == 1 for point in result.levels[0].front)


def test_chrysanthemum_agrees_with_the_paper():
    analysis, result = analysed("chrysanthemum")
    best = result.picks[0]
    assert best.option in ("NaOCl", "Ca(ClO)2", "H2O2")
    assert best.predicted["Contamination (%)"].mean <= 5
    assert best.predicted["Explant viability (%)"].mean >= 90
    assert 1.4 <= bleach_pick(analysis, result)["NaOCl (%)"] <= 2
    assert 10 <= bleach_pick(analysis, result)["Immersion time (min)"] <= 15


def test_mercury_never_gets_a_time_at_which_only_other_sterilants_were_tested():
    _, result = analysed("chrysanthemum")
    times = [point.settings[6] for point in result.levels[0].front if point.option == "HgCl2"]
    assert times
    assert all(2.5 <= time <= 7.5 for time in times)


@pytest.mark.parametrize(("name", "limits"), [("chrysanthemum", (5.0, 8.2)), ("petunia", (12.5, 12.3))])
def test_held_out_error_over_several_seeds(name, limits):
    analysis, _ = analysed(name)
    for each, limit in zip(analysis.fits, limits, strict=True):
        sample, errors = sample_of(each, analysis.layout), []
        for seed in range(3):
            held = hold_out(sample, Method(seed=seed).trainer(each.name), folds(len(sample.y), seed))
            errors.append(score(sample.y[held.rows], held.predicted).rmse)
        assert np.mean(errors) <= limit


def test_cannabis_cannot_be_predicted_and_leads_with_tested_treatments():
    analysis, result = analysed("cannabis")
    assert {each.verdict for each in analysis.fits} == {"unreliable"}
    assert result.basis == "tested"
    assert all(point.tested for point in result.picks)
    assert answer(analysis, result, result.levels[0]).status == "No clear winner"


def test_pear_gets_one_medium_for_each_rootstock():
    analysis, result = analysed("pear_simulated")
    assert sorted(pick.settings[0] for pick in result.picks) == ["OHF", "Pyrodwarf"]
    assert len(result.used) == 5
    for each in analysis.fits[3:]:
        assert each.response.goal == "minimize"
        assert all(pick.predicted[each.name].mean < np.median(each.means) for pick in result.picks)


def test_the_chrysanthemum_preset_gives_the_papers_kind_of_result():
    analysis, result = analysed("chrysanthemum", paper=True)
    assert {each.model for each in analysis.fits} == {"mlp"}
    contamination, viability = (each.assessment.held_out_scores.r2 for each in analysis.fits)
    assert contamination >= 0.90
    assert viability >= 0.80
    assert 1.4 <= bleach_pick(analysis, result)["NaOCl (%)"] <= 2
    assert 10 <= bleach_pick(analysis, result)["Immersion time (min)"] <= 15


def test_the_petunia_preset_finds_calcium_hypochlorite_best():
    analysis, result = analysed("petunia", paper=True)
    assert {each.model for each in analysis.fits} == {"grnn"}
    assert result.picks[0].option == "Ca(ClO)2"
