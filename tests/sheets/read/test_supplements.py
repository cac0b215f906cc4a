"""Sheets as they are published with papers, or left after an analysis."""

import pytest

from app.lab.trial.replicates import plain_means
from tests.sheets.helpers import asked, factors, goals, means, noted, reading, ready, roles, workbook

RAW = ["BA,Shoots", "0,1", "0,2", "1,4", "1,6", "2,7", "2,9"]
RAW_MEANS = {0: 1.5, 1: 5, 2: 8}


def crossed(name, levels):
    rows = (f"{level},{ba},{rep},{ba + rep + i}" for i, level in enumerate(levels) for ba in (0, 2) for rep in (1, 2))
    return "\n".join([f"{name},BA,Rep,Shoots", *rows])


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("musa", ["prata", "nanica"]),
        ("Tree", [1, 2, 3]),
        ("LN", ["+LN", "-LN"]),
        ("Sampling", ["first", "second"]),
        ("Time", ["4 weeks", "8 weeks"]),
        ("Time", ["T0", "T1"]),
    ],
)
def test_column_that_may_not_be_a_choice_is_asked_about(name, levels):
    assert asked(reading(crossed(name, levels))) == [f"role:{name}"]


@pytest.mark.parametrize(
    ("name", "role"),
    [("Population", "given"), ("Seed source", "given"), ("Observer", "block"), ("Closure", "category")],
)
def test_column_known_by_name(name, role):
    assert roles(ready(crossed(name, ["north", "south"])))[name] == role


@pytest.mark.parametrize(
    ("name", "levels", "role"),
    [
        ("Explant type", [1, 2, 3], "category"),
        ("Sterilization method", [1, 2, 3], "category"),
        ("Sterilant conc", [1, 2, 3], "factor"),
        ("Treatment", [0, 25, 50], "factor"),
    ],
)
def test_numbered_kinds_are_no_amounts(name, levels, role):
    assert roles(ready(crossed(name, levels)))[name] == role


def test_what_describes_an_accession_or_a_dose_is_no_factor():
    rows = (
        f"{name},{altitude},{ba},{level},{ba + altitude / 100}"
        for name, altitude in (("Puno", 3800), ("Lima", 150))
        for ba, level in ((1, "low"), (2, "high"))
    )
    assert factors(ready("\n".join(["Accession,Altitude,BA,BA level,Shoots", *rows]))) == ["Accession", "BA"]


def test_dose_in_words_and_numbers_is_not_its_own_copy():
    assert factors(ready("BA,NAA,Shoots\n0,0,1\nlow,0,2\nmid,1,4\nhigh,1,6")) == ["BA", "NAA"]


def test_day_over_which_results_go_up_and_down_may_have_been_set():
    rows = (f"{ba},{day},{jar},{ba + jar + 5 * (day == 7)}.5" for ba in (0, 2) for day in (0, 7, 14) for jar in (1, 2))
    assert asked(reading("\n".join(["BA,Day,Jar,Height", *rows]))) == ["role:Day"]


def test_scorings_without_a_year_run_on_into_january():
    assert means(ready("Shoots\nBA,15-Dec,12-Jan,29-Dec\n0,1,3,2\n1,2,7,4"), "Shoots") == {0: 3, 1: 7}


def test_time_typed_after_the_seed_was_measured():
    rows = (f"{medium},{seed},{seed * 3 + i},{seed % 2}" for i, medium in enumerate("AB") for seed in (1, 2, 3, 4))
    assert "role:Time" in asked(reading("\n".join(["Medium,Seed,Time,Germinated", *rows])))


def test_contaminant_typed_after_the_explant_is_no_factor():
    sheet = "Medium,Tube,Contamination,Shoots\nA,1,none,2\nA,2,F,1\nA,3,B,0\nB,1,none,4\nB,2,F,2\nB,3,B,3"
    assert asked(reading(sheet)) == ["successes:Contamination"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Control,BA 1,BA 2", {0: 1.5, 1: 5, 2: 8}), ("MS,WPM,DKW", {"MS": 1.5, "WPM": 5, "DKW": 8})],
)
def test_each_treatment_may_be_a_bare_column_of_results(header, expected):
    assert means(ready(f"Shoots\n{header}\n1,4,7\n2,6,9"), "Shoots") == expected


def test_hormones_beside_a_control_head_results():
    assert means(ready("Roots\nPlant,Control,IBA,NAA\n1,1,4,7\n2,2,6,9"), "Roots") == {
        "Control": 1.5,
        "IBA": 5,
        "NAA": 8,
    }


def test_temperatures_across_the_top_are_a_factor():
    found = ready("Germination (%)\nGA3,15 °C,20 °C\n0,10,21\n100,60,79")
    assert means(found, "Germination (%)") == {(0, 15): 10, (0, 20): 21, (100, 15): 60, (100, 20): 79}


def test_kinds_of_explant_over_the_same_results_are_groups():
    sheet = "BA,Shoot tip,,Nodal segment,\n,Shoots,Roots,Shoots,Roots\n0,1,2,3,4\n1,5,6,7,8"
    assert means(ready(sheet, replies={"role:Group": "factor"}), "Shoots")[1, "Nodal segment"] == 7


def test_result_with_a_name_in_lower_case_may_be_one_for_each_cultivar():
    assert asked(reading("BA,shoots_gala,shoots_fuji\n0,1.1,1.5\n1,3.2,4.4")) == ["across:shoots"]
    assert len(goals(ready("BA,shoot_len,shoot_num,shoot_length\n0,1.1,1,3\n1,3.2,4,2"))) == 3


@pytest.mark.parametrize("names", ["Height_T0,Height_T1,Height_T2", "Height1,Height2,Height3"])
def test_numbered_columns_that_grow_are_no_replicates(names):
    sheet = f"BA,{names}\n0,1,2,3\n1,1,3,6\n2,1,4,8\n4,1,2,5"
    assert asked(reading(sheet)) == ["role:Across"]
    found = ready(sheet, replies={"role:Across": "scoring"})
    assert means(found, found.trial.responses[0].name) == {0: 3, 1: 6, 2: 8, 4: 5}


@pytest.mark.parametrize(
    "sheet",
    [
        "BA,Rep,Length 1,Length 2\n0,1,2,1\n0,2,3,4\n1,1,6,5\n1,2,5,8",
        "BA,Bio rep,Technical rep,Length\n0,1,1,2\n0,1,2,1\n0,2,1,3\n0,2,2,4\n1,1,1,6\n1,1,2,5\n1,2,1,5\n1,2,2,8",
    ],
)
def test_measurements_within_a_replicate_are_not_replicates(sheet):
    assert [(mean.mean, mean.n) for mean in plain_means(ready(sheet).trial, "Length").values()] == [(2.5, 2), (6, 2)]


def test_replicate_in_the_label_is_no_part_of_the_treatment():
    assert means(ready("Code,Shoots\nT1R1,1\nT1R2,2\nT2R1,4\nT2R2,6"), "Shoots") == {"T1": 1.5, "T2": 5}
    sheet = "Sample,Shoots\nMS_1,1\nMS_2,2\nWPM_1,4\nWPM_2,6"
    assert "samples:Sample" in asked(reading(sheet))
    assert means(ready(sheet, replies={"samples:Sample": "yes"}), "Shoots") == {"MS": 1.5, "WPM": 5}


@pytest.mark.parametrize(
    "aside",
    [
        ["BA,Mean,SD", "0,1.5,0.7", "1,5,1.4", "2,8,1.4"],
        ["Row Labels,Average of Shoots", "0,1.5", "1,5", "2,8", "Grand Total,4.8"],
        ["", "Mean,4.8", "SD,3.1"],
        ["Sign,Stands for", "c,contaminated", "d,dead"],
    ],
)
def test_means_or_notes_beside_the_results_are_left_out(aside):
    found = ready("\n".join(f"{row},,{aside[i] if i < len(aside) else ''}" for i, row in enumerate(RAW)))
    assert (means(found, "Shoots"), len(found.trial.observations), len(goals(found))) == (RAW_MEANS, 6, 1)
    assert not any(row.note for row in found.sheets[0].rows)


def test_pivot_table_below_the_results_is_not_counted_again():
    found = ready("\n".join([*RAW, "", "Row Labels,Average of Shoots", "0,1.5", "1,5", "2,8"]))
    assert len(found.trial.observations) == 6


def test_columns_copied_to_another_sheet_are_not_a_second_round():
    part = [row.split(",") for row in RAW]
    whole = [[*row, "Roots" if i == 0 else i % 4] for i, row in enumerate(part)]
    assert len(ready(workbook({"Sheet1": part, "Sheet2": whole})).trial.observations) == 6


@pytest.mark.parametrize(
    ("sheets", "key"),
    [
        ({"Exp 1": "BA|Shoots\n0|1\n1|4", "Exp 2": "Sucrose|Shoots\n10|2\n30|5"}, "table"),
        ({"A": "Medium|Shoots\nM1|1\nM2|4", "B": "Medium|Roots\nR1|2\nR2|5"}, "table"),
        ({"Fig 2A": "BA|Shoots\n0|1\n1|4", "Fig 3B": "BA|Shoots\n0|2\n1|5"}, "role:Sheet"),
    ],
)
def test_sheets_that_may_be_separate_trials_are_asked_about(sheets, key):
    assert asked(reading(workbook(sheets))) == [key]


@pytest.mark.parametrize(
    ("name", "kept", "flagged"), [("Outlier", "0", "1"), ("Include", "yes", "no"), ("Exclude", "", "x")]
)
def test_rows_that_the_sheet_flags_are_asked_about(name, kept, flagged):
    sheet = f"BA,Shoots,{name}\n0,2,{kept}\n0,40,{flagged}\n1,5,{kept}"
    assert asked(reading(sheet)) == [f"flag:{name}"]
    assert means(ready(sheet, replies={f"flag:{name}": "yes"}), "Shoots") == {0: 2, 1: 5}
    assert means(ready(sheet, replies={f"flag:{name}": "no"}), "Shoots") == {0: 21, 1: 5}


@pytest.mark.parametrize("code", ["999", "-1", "99"])
def test_code_far_from_the_other_results_may_mean_not_measured(code):
    assert asked(reading(f"BA,Shoots\n0,2\n0,{code}\n1,5")) == [f"word:Shoots:{code}"]


def test_ninety_nine_among_percentages_is_a_result():
    assert means(ready("BA,Survival (%)\n0,99\n1,45"), "Survival (%)") == {0: 99, 1: 45}


def test_zero_days_to_rooting_is_not_the_quickest():
    found = ready("IBA,Days to rooting,Roots\n0,0.0 ± 0.0,0\n1,14.2 ± 0.4,3\n2,11.5 ± 0.3,5")
    assert (means(found, "Days to rooting"), means(found, "Roots")[0]) == ({1: 14.2, 2: 11.5}, 0)
    assert noted(found, "not measured")


def test_original_values_in_brackets_are_asked_about():
    sheet = "IBA,Rooting (%)\n0,26.6 (20.0)\n1,63.4 (80.0)\nFigures in parentheses are original values"
    assert means(ready(sheet, replies={"brackets:Rooting (%)": "brackets"}), "Rooting (%)") == {0: 20, 1: 80}


@pytest.mark.parametrize(
    "sheet",
    [
        "BA,Shoots,SD,Length,SD,n\n0,1.5,0.4,2.5,0.6,4\n1,4.5,0.8,3.5,1,4",
        "BA,Shoots,Shoots_sd,Shoots_n,Length,Length_sd,Length_n\n0,1.5,0.4,4,2.5,0.6,4\n1,4.5,0.8,4,3.5,1,4",
        "BA,Shoots,Shoots CV (%),Length,SE,lower CI,upper CI,n,group\n0,1.5,9,2.5,0.3,2,3,4,b\n1,4.5,7,3.5,0.5,3,4,4,a",
    ],
)
def test_statistics_beside_the_means_are_no_results(sheet):
    found = ready(sheet)
    assert (factors(found), list(goals(found))) == (["BA"], ["Shoots", "Length"])
    assert [(mean.se, mean.n) for mean in plain_means(found.trial, "Length").values()] == [(0.3, 4), (0.5, 4)]


@pytest.mark.parametrize("label", ["Tukey", "Quadratic"])
def test_row_named_after_a_test_is_asked_about(label):
    assert asked(reading(f"Substrate,Height\nSand,2.5\nSoil,4.1\nCoir,6.3\n{label},1.2")) == [f"row:{label}"]


def test_column_of_units_goes_with_its_numbers():
    assert means(ready("BA,Unit,Shoots\n1,mg/L,3\n2000,µg/L,5\n3,mg/L,4"), "Shoots") == {1: 3, 2: 5, 3: 4}


def test_recipe_in_brackets_after_its_code_is_split():
    assert means(ready("Treatment,Shoots\nT0 (Control),1\nT1 (0.5 mg/L BA),4"), "Shoots") == {0: 1, 0.5: 4}


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("Lesion length (mm)", "minimize"),
        ("Not rooted (%)", "minimize"),
        ("Shoots produced", "maximize"),
        ("Explants with roots (%)", "maximize"),
        ("No shoots", "maximize"),
        ("No shoots (%)", None),
        ("No growth", None),
        ("Leafless shoots", None),
        ("Crinkled leaves", None),
        ("Leaves with pustules", None),
        ("Explant length (mm)", None),
    ],
)
def test_name_of_a_plant_part_does_not_settle_the_goal(name, goal):
    assert reading(f"BA,{name}\n0,12\n1,35").columns[1].goal == goal


def test_key_in_a_footnote_may_turn_a_score_around():
    assert asked(reading("BA,Quality\n0,4\n1,2\n\nQuality: 1 = excellent and 5 = dead")) == ["goal:Quality"]


@pytest.mark.parametrize("header", ["Variété;Milieu;Répétition;Pousses", "Varietas;Perlakuan;Ulangan;Jumlah tunas"])
def test_french_and_indonesian_names(header):
    rows = (f"{name};M{code};{rep};{code + rep}" for name in ("Ada", "Bea") for code in (1, 2) for rep in (1, 2))
    assert list(roles(ready("\n".join([header, *rows]))).values()) == ["given", "category", "vessel", "response"]


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("Explant", ["E1", "E2"]),
        ("Set", [1, 2]),
        ("Stage", ["Initiation", "Rooting"]),
        ("Experiment", ["Sucrose", "pH"]),
    ],
)
def test_column_that_may_hide_kinds_or_separate_trials_is_asked_about(name, levels):
    sheet = crossed(name, levels)
    assert asked(reading(sheet)) == [f"role:{name}"]
    assert means(ready(sheet, replies={f"role:{name}": "given"}), "Shoots")[str(levels[1]), 2] == 4.5


@pytest.mark.parametrize("name", ["Time", "Time (h)", "Age (days)"])
def test_time_along_which_everything_grows_may_be_the_scoring(name):
    sheet = crossed(name, [7, 14, 21])
    assert asked(reading(sheet)) == [f"role:{name}"]
    assert means(ready(sheet, replies={f"role:{name}": "scoring"}), "Shoots") == {0: 3.5, 2: 5.5}


def test_dates_as_numbers_are_scorings():
    assert means(ready(crossed("Date", [20240301, 20240315])), "Shoots") == {0: 2.5, 2: 4.5}


def test_date_on_which_something_happened_is_no_result():
    assert list(goals(ready("BA,Date rooted,Roots\n0,2026-03-12,1\n1,2026-03-09,4"))) == ["Roots"]


def test_column_called_r_numbers_the_replicates():
    assert means(ready("Medium,R,Shoots\nA,1,1\nA,2,2\nB,1,4\nB,2,6"), "Shoots") == {"A": 1.5, "B": 5}


@pytest.mark.parametrize("name", ["Total cytokinin (mg/L)", "BA*Kin"])
def test_setting_that_may_be_worked_out_from_others_is_asked_about(name):
    sheet = f"BA,Kin,{name},Shoots\n0,0,0,1\n0,1,1,2\n1,0,1,4\n1,1,2,6"
    assert asked(reading(sheet)) == [f"role:{name}"]
    assert factors(ready(sheet, replies={f"role:{name}": "ignore"})) == ["BA", "Kin"]


def test_days_typed_in_the_cells_leave_the_goal_open():
    assert asked(reading("BA,Root initiation\n0,21 days\n1,9 days")) == ["goal:Root initiation"]


@pytest.mark.parametrize(
    "source",
    [
        "Parameter,BA,R1,R2\nShoots,0,1,2\n,1,4,6\nRoots,0,7,9\n,1,2,3",
        "BA,Variable,Rep,Value\n0,Shoots,1,1.5\n1,Shoots,1,5\n0,Roots,1,8\n1,Roots,1,2.5",
        workbook({"Shoots": "BA|Value\n0|1.5\n1|5", "Roots": "BA|Value\n0|8\n1|2.5"}),
    ],
    ids=["down the side", "apart from its values", "sheets"],
)
def test_what_was_measured_may_be_named_anywhere(source):
    found = ready(source)
    assert (means(found, "Shoots"), means(found, "Roots")) == ({0: 1.5, 1: 5}, {0: 8, 1: 2.5})


def test_blocks_side_by_side_each_have_their_own_doses():
    found = ready("Gala,,Fuji,\nBA,Shoots,BA,Shoots\n0,1,0,2\n1,4,2,6")
    assert means(found, "Shoots") == {("Gala", 0): 1, ("Gala", 1): 4, ("Fuji", 0): 2, ("Fuji", 2): 6}


def test_code_beside_a_substance_and_its_dose_is_a_label():
    assert factors(ready("Trt,PGR,Level,Shoots\nBA2,BA,2,3\nBA4,BA,4,5\nTDZ2,TDZ,2,6")) == ["PGR", "Level"]


def test_results_down_the_side_of_a_two_row_header():
    found = ready("Hormone,BA,,Kin,\nmg/L,0.5,1,0.5,1\nShoots,2.2,4.1,1.5,2.4\nLength (cm),3.1,2.6,3.5,3.3")
    assert means(found, "Shoots") == {(0.5, 0): 2.2, (1, 0): 4.1, (0, 0.5): 1.5, (0, 1): 2.4}


def test_per_cent_in_two_words():
    assert ready("BA,Per cent establishment\n0,20\n1,85").trial.responses[0].unit == "%"


def test_fungus_that_was_added_is_a_factor():
    rows = (f"{name},{plate},{plate + i * 5}" for i, name in enumerate(["B1", "Tul3", "none"]) for plate in (1, 2))
    assert means(ready("\n".join(["Fungal isolate,Plate,Protocorms", *rows])), "Protocorms")["Tul3"] == 6.5


def test_hormones_side_by_side_over_their_doses_were_never_combined():
    found = ready("Shoots\nCultivar,Control,BA (mg/L),,Kin (mg/L),\n,,1,2,1,2\nGala,1,4,6,2,3")
    assert means(found, "Shoots") == {(0, 0): 1, (1, 0): 4, (2, 0): 6, (0, 1): 2, (0, 2): 3}


def test_other_factors_side_by_side_over_their_levels_are_refused():
    (problem,) = reading("Shoots\nCultivar,Temperature,,pH,\n,20,25,5,6\nGala,4,6,2,3\nFuji,1,2,3,5").problems
    assert "do not pair up" in problem.why


def test_labels_are_not_dropped_for_a_count_after_the_replicate():
    rows = (f"Q{i},{plate},{90 + i * 7 + plate},{plate + i * 5}" for i in (1, 2) for plate in (1, 2))
    assert factors(reading("\n".join(["Partner,Plate,Glomeruli,Protocorms", *rows]))) == ["Partner"]


def test_numbered_media_are_not_strengths():
    assert means(ready("Medium,Shoots\nMS0,1\nMS1,4\nMS2,6"), "Shoots") == {"MS0": 1, "MS1": 4, "MS2": 6}
