"""Simulated trials of the kinds that labs run, each with a trap for the pick."""

from functools import cache

import numpy as np
import pytest

from app import sheets
from app.errors import TooLittleDataError
from app.lab.analysis.fitting import fit
from app.lab.documents import analysis_document, named
from app.lab.planning.next_round import Request, next_round
from app.lab.recommend.pick import recommend
from app.lab.text.words import shown
from app.wording.answer import all_notes
from tests.support import DATA, read_trial


@cache
def analysed(name):
    analysis = fit(read_trial(DATA / "answers" / name))
    result = recommend(analysis)
    return analysis, result, " ".join(all_notes(analysis, result))


def suggested(analysis, count=8):
    return [each.settings for each in next_round(analysis, Request(count)).treatments]


def test_doses_by_powers_of_ten_are_searched_by_ratio():
    analysis, result, _ = analysed("doses-by-powers.csv")
    assert 0.12 <= result.picks[0].settings[0] <= 0.3
    assert result.picks[0].predicted["Shoots"].mean > 6.3
    assert any(0.1 < tdz < 0.3 for tdz, _ in suggested(analysis))


def test_one_mixture_with_bleach_does_not_give_mercury_a_long_soak():
    analysis, result, _ = analysed("one-mixture.csv")
    proposed = [point.settings for point in (*result.picks, *result.levels[0].front)] + suggested(analysis)
    rows = [named(analysis.factors, settings) for settings in proposed]
    times = [row["Time (min)"] for row in rows if row["HgCl2 (%)"] and not row["NaOCl (%)"]]
    assert times
    assert all(1 <= time <= 3 for time in times)


def test_what_a_shift_between_rounds_could_explain_earns_no_trust():
    analysis, result, notes = analysed("unlinked-rounds.csv")
    assert (analysis.fits[0].verdict, result.levels[0].clear, result.basis) == ("unreliable", False, "tested")
    assert "No treatment links round 1 and round 2" in notes


def test_a_screen_keeps_to_its_levels_and_names_what_made_no_difference():
    analysis, result, notes = analysed("screen.csv")
    assert all(value in column for value, column in zip(result.picks[0].settings, analysis.layout.x.T, strict=True))
    assert "CuSO4, pH, Myo-inositol, IBA and GA3 made no clear difference" in notes
    assert "BA, Agar and Sucrose were tested at only two levels" in notes


def test_two_levels_locate_no_optimum():
    analysis, result, _ = analysed("two-levels.csv")
    assert {point.settings[0] for point in (*result.picks, *result.levels[0].front)} <= set(analysis.layout.x[:, 0])


def test_an_untested_setting_that_gains_nothing_does_not_beat_a_tested_one():
    _, result, _ = analysed("untested-below-best.csv")
    assert (result.picks[0].settings, result.basis) == (("leaf", 26), "tested")


def test_a_control_that_is_only_slower_is_not_suspect():
    assert analysed("slow-control.tsv")[0].flags == []


def test_a_cytokinin_and_its_concentration_mean_the_same_as_a_column_for_each():
    (long, by_type, _), (wide, by_column, _) = analysed("cytokinins-long.xlsx"), analysed("cytokinins-wide.xlsx")
    doses = [next((factor.label, dose) for factor, dose in shown(wide.factors, p.settings)) for p in by_column.picks]
    assert [pick.settings for pick in by_type.picks] == doses
    assert {name for name, _ in doses} == {"BAP", "Kinetin", "TDZ", "meta-Topolin"}
    for one, other in zip(by_type.picks, by_column.picks, strict=True):
        assert vars(one.predicted["Shoots per explant"]) == vars(other.predicted["Shoots per explant"])
    assert list(analysis_document(long, by_type)["recommendations"][0]["settings"]) == [
        "Cytokinin",
        "Concentration (mg/L)",
    ]


def test_the_order_of_the_columns_changes_no_estimate():
    lines = [line.split(",") for line in (DATA / "answers" / "doses-by-powers.csv").read_text("utf-8").splitlines()]
    swapped = "\n".join(",".join([second, first, *rest]) for first, second, *rest in lines)
    (pick,), (ours,) = (
        recommend(fit(sheets.read(swapped.encode(), "a.csv").trial)).picks,
        analysed("doses-by-powers.csv")[1].picks,
    )
    assert (pick.settings[::-1], pick.predicted["Shoots"].mean) == (
        ours.settings,
        pytest.approx(ours.predicted["Shoots"].mean),
    )


def test_the_json_has_each_tested_treatment_with_its_estimate_its_mean_and_its_chance():
    analysis, result, _ = analysed("doses-by-powers.csv")
    document = analysis_document(analysis, result)
    tested = document["tested"]
    assert (len(tested), sum(each["chance_best"] for each in tested)) == (len(analysis.treatments), pytest.approx(1))
    assert tested[0]["observed"]["Shoots"]["mean"] == pytest.approx(6.9, abs=0.05)
    assert document["clear_winner"] is False


def said_of(text):
    analysis = fit(sheets.read(text.encode(), "trial.csv").trial)
    result = recommend(analysis)
    return result.picks[0], result.levels[0], " ".join(all_notes(analysis, result))


def test_results_that_are_all_zero_get_a_plain_message():
    with pytest.raises(TooLittleDataError, match="Shoots was always 0"):
        said_of("BAP (mg/L),Shoots\n" + "".join(f"{dose},0\n" for dose in (0, 1, 2, 4) * 3))


@pytest.mark.parametrize("header", ["Shoots", "Mean shoots"])
def test_one_value_for_each_treatment_gives_a_range_and_no_clear_winner(header):
    pick, level, _ = said_of(f"BAP (mg/L),{header}\n0,1\n0.5,3.1\n1,4.6\n2,4.9\n4,2.8\n")
    estimate = pick.predicted[header]
    assert 1 <= pick.settings[0] <= 2
    assert 2 < estimate.low < estimate.mean < 5.5 < estimate.high + 0.3
    assert not level.clear


def test_one_wild_jar_is_named_and_makes_no_winner():
    jars = {0: (1, 1.2, 0.8, 1), 0.5: (3, 3.2, 30, 2.8), 1: (5, 5.3, 4.7, 5), 2: (4, 4.2, 3.8, 4), 4: (2, 2.2, 1.9, 2)}
    pick, level, notes = said_of("BAP (mg/L),Shoots\n" + "".join(f"{d},{y}\n" for d, own in jars.items() for y in own))
    assert not level.clear
    assert pick.predicted["Shoots"].mean < np.mean(jars[0.5])
    assert "Shoots of 30 at BAP 0.5 mg/L" in notes
    assert notes.endswith("Check the odd value before you go on.")
