"""Kinds of fault that other optimisers' users have met."""

import pytest

from tests.support import FAULTS


@pytest.fixture
def analyse(explant):
    def run(name, *flags):
        status, document, error = explant("analyse", FAULTS / f"{name}.csv", "--json", *flags)
        assert status == 0, error
        return document | {"said": " ".join(document["notes"]), "best": document["recommendations"][0]}

    return run


def test_repeated_settings_are_one_treatment_whose_spread_widens_the_ranges(explant, analyse, tmp_path):
    _, read, _ = explant("read", FAULTS / "repeated-settings.csv", "--json")
    assert [t["results"]["Shoots"] for t in read["treatments"] if t["settings"]["BAP (mg/L)"] == 1] == [
        {"mean": 5, "se": pytest.approx(3**0.5), "n": 3, "total": None}
    ]
    tight = tmp_path / "tight.csv"
    tight.write_text("BAP (mg/L),Shoots\n0,1\n0.5,3\n1,4.9\n1,5\n1,5.1\n2,4\n")
    narrow = explant("analyse", tight, "--json")[1]["recommendations"][0]["predicted"]["Shoots"]
    wide = analyse("repeated-settings")["best"]["predicted"]["Shoots"]
    assert wide["high"] - wide["low"] > 3 * (narrow["high"] - narrow["low"])


def test_a_constant_response_gets_no_score_and_the_other_decides(analyse):
    found = analyse("constant-response")
    assert (found["responses"][1]["q2"], found["responses"][1]["verdict"]) == (None, "unreliable")
    assert "Rooting never varied" in found["said"]
    assert 0.8 <= found["best"]["settings"]["BAP (mg/L)"] <= 1.6


def test_gaps_in_one_response_cost_the_other_nothing(analyse):
    found = analyse("gaps-in-one-response")
    assert [response["treatments"] for response in found["responses"]] == [9, 6]
    assert "Rooting was measured in 6 of 9 treatments" in found["said"]


def test_one_row_is_read_and_is_too_little_to_analyse(explant):
    assert len(explant("read", FAULTS / "one-row.csv", "--json")[1]["treatments"]) == 1
    status, _, error = explant("analyse", FAULTS / "one-row.csv")
    assert (status, error.count("\n")) == (2, 1)
    assert "too little to model" in error


def test_clones_that_look_like_numbers_stay_labels(analyse):
    clones = [each["settings"]["Clone"] for each in analyse("clones-like-numbers")["recommendations"]]
    assert sorted(clones) == ["01", "1", "2.10", "WT"]


def test_awkward_names_work_in_flags_and_limits(analyse):
    flags = ["--factor", "2,4-D (µM)", "--maximize", "Shoots / explant", "--maximize", "Rooting %"]
    found = analyse("awkward-names", *flags, "--limit", "Rooting %>=60", "--step", "2,4-D (µM)=0.5")
    assert all(point["predicted"]["Rooting %"]["mean"] >= 60 for point in (found["best"], *found["front"]))
    assert list(found["best"]["settings"]) == ["2,4-D (µM)"]


def test_a_limit_out_of_reach_shows_the_nearest_as_falling_short(analyse):
    found = analyse("out-of-reach", "--limit", "Rooting (%)>=90")
    assert "Nothing is expected to reach" in found["notes"][0]
    assert found["best"]["unmet_limits"] == ["Rooting at least 90%"]
    assert 0.8 <= found["best"]["settings"]["IBA (mg/L)"] <= 2


def test_a_slipped_decimal_is_flagged_and_kept(analyse):
    found = analyse("slipped-decimal")
    assert "Shoots of 45 at BAP 0.5 mg/L (cell C6)" in found["said"]
    assert "The pick hangs on it" in found["said"]
    assert found["best"]["observed"]["Shoots"]["mean"] == pytest.approx((4.2 + 45 + 4.4) / 3)


@pytest.mark.parametrize("steps", [[], ["--step", "BAP (mg/L)=0.5", "--step", "Kinetin (mg/L)=0.5"]])
def test_a_cap_on_a_sum_holds_everywhere_after_rounding(analyse, steps):
    found = analyse("more-is-better", "--limit", "BAP (mg/L) + Kinetin (mg/L)<=1.8", *steps)
    totals = [sum(point["settings"].values()) for point in (*found["recommendations"], *found["front"])]
    assert totals == pytest.approx([1.5 if steps else 1.8] * len(totals))


def test_a_row_beyond_a_narrowed_range_still_informs_the_model(analyse):
    narrowed = analyse("beyond-the-range", "--limit", "BAP (mg/L)<=2")
    assert narrowed["responses"] == analyse("beyond-the-range")["responses"]
    assert narrowed["responses"][0]["treatments"] == 6
    assert [point["settings"]["BAP (mg/L)"] for point in (narrowed["best"], *narrowed["front"])] == [2, 2]


def test_a_named_control_gives_the_gain_and_a_partial_one_is_refused(explant, analyse):
    found = analyse("more-is-better", "--control", "BAP=0.5", "--control", "Kinetin=0.5")
    control = next(each for each in found["tested"] if each["settings"] == found["best"]["control"])
    gain = found["best"]["gain_over_control"]["Shoots"]
    assert set(control["settings"].values()) == {0.5}
    assert gain["mean"] == pytest.approx(
        found["best"]["predicted"]["Shoots"]["mean"] - control["predicted"]["Shoots"]["mean"]
    )
    assert "Against the control, BAP 0.5 mg/L, Kinetin 0.5 mg/L" in found["said"]
    status, _, error = explant("analyse", FAULTS / "more-is-better.csv", "--control", "BAP=0.5")
    assert status
    assert "The control has no setting" in error
