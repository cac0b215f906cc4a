import pytest

from app.lab.trial.replicates import plain_means
from tests.sheets.helpers import asked, factors, goals, means, noted, reading, ready, roles


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("Shoots per explant", "maximize"),
        ("Shoot tip necrosis (%)", "minimize"),
        ("No. contaminated", "minimize"),
        ("Contamination-free (%)", "maximize"),
        ("Yellow leaves", "minimize"),
        ("Days to rooting", "minimize"),
        ("Longitud de raíz (cm)", "maximize"),
        ("Oxidação (%)", "minimize"),
        ("Callus (%)", None),
        ("Callus fresh weight (g)", None),
        ("Necrosis (1 = severe)", None),
        ("Score", None),
    ],
)
def test_goal_is_taken_from_the_name_or_asked(name, goal):
    found = reading(f"BA,{name}\n0,12\n1,35")
    assert found.columns[1].goal == goal
    assert asked(found) == ([] if goal else [f"goal:{name}"])


def test_goal_is_answered_by_a_reply_or_by_naming_the_column():
    text = "BA,Callus  (%)\n0,12\n1,35"
    assert goals(ready(text, replies={"goal:Callus (%)": "minimize"})) == {"Callus (%)": "minimize"}
    trial = ready(text, columns={" Callus   (%)": {"goal": "target", "target": 20}}).trial
    assert (trial.responses[0].goal, trial.responses[0].target) == ("target", 20)
    assert "not a reply" in reading(text, replies={"goal:Callus (%)": "more"}).problems[0].why


UNKNOWN = "Zucker;Wdh;Sprosse;Laenge\n10;1;3;2,2\n10;2;4;2,5\n30;1;6;3,1\n30;2;7;2,9\n50;1;5;1,1\n50;2;2;1,4"


def test_unknown_language_is_read_by_its_structure():
    found = reading(UNKNOWN)
    assert roles(found) == {"Zucker": "factor", "Wdh": "vessel", "Sprosse": "response", "Laenge": "response"}
    assert asked(found) == ["role:Wdh", "goal:Sprosse", "goal:Laenge"]


def test_naming_the_columns_settles_every_question():
    columns = {"Zucker": {"role": "factor"}, "Sprosse": {"role": "response", "goal": "maximize"}}
    found = ready(UNKNOWN, columns=columns, only_named_factors=True, only_named_responses=True)
    assert means(found, "Sprosse") == {10: 3.5, 30: 6.5, 50: 3.5}
    assert list(goals(found)) == ["Sprosse"]


def test_naming_columns_leaves_the_layout_of_the_trial_alone():
    text = "Round,Shelf,BA,NAA,Shoots,SE,Roots,n\n1,A,0,0,1.5,0.1,2,4\n2,B,1,1,2.5,0.2,3,4"
    columns = {"BA": {"role": "factor"}, "Shoots": {"role": "response"}}
    found = ready(text, columns=columns, only_named_factors=True, only_named_responses=True)
    assert list(roles(found).values()) == ["round", "block", "factor", "ignore", "response", "se", "ignore", "n"]


def test_unknown_column_is_a_problem_that_lists_the_real_ones():
    (problem,) = reading("BA,Shoots\n0,1\n1,2", columns={"Roots": {"role": "response"}}).problems
    assert (problem.why, problem.fix) == ('There is no column "Roots".', 'The columns are "BA" and "Shoots".')


def test_bare_letters_in_a_balanced_design_are_factors():
    rows = [f"{a},{b},{a + b * 3 + i}.5" for a in (10, 20, 40) for b in (0, 5) for i in (1, 2)]
    assert factors(ready("\n".join(["k,t,mass_g", *rows]))) == ["k", "t"]


def test_results_may_come_first():
    found = ready("Shoots,Genotype,BAP (µM),Rep\n2,A,0,1\n3,A,4,1\n1,B,0,1\n5,B,4,1")
    assert list(roles(found).values()) == ["response", "given", "factor", "vessel"]


@pytest.mark.parametrize("name", ["Treatment", "Run", "No.", "编号 Number", "Variante Nr"])
def test_number_that_restates_the_factors_is_a_label(name):
    assert factors(ready(f"{name},BA,NAA,Shoots\n1,0,0,1\n2,0,1,2\n3,1,0,4\n4,1,1,6")) == ["BA", "NAA"]


def test_code_that_adds_something_is_a_category():
    assert factors(ready("Medium,BA,Shoots\nM1,0,1\nM1,1,2\nM2,0,4\nM2,1,6")) == ["Medium", "BA"]


def test_codes_that_hide_a_missing_factor_are_a_question():
    assert asked(reading("Treatment,BA,Shoots\nT1,0,1\nT2,0,2\nT3,1,4\nT4,1,6")) == ["role:Treatment"]


def test_size_that_may_have_been_chosen_is_a_question():
    rows = [f"{size},{ba},{size + ba + i}" for size in (5, 10) for ba in (0, 1) for i in (1, 2)]
    assert asked(reading("\n".join(["Shoot length (mm),BA,Roots", *rows]))) == ["role:Shoot length (mm)"]


def test_setting_that_never_varies_is_kept_as_a_constant():
    found = ready("Sucrose (g/L),BA,Shoots\n30,0,1\n30,1,2")
    assert factors(found) == ["BA"]
    assert list(map(str, found.constants)) == ["Sucrose 30 g/L"]


def test_response_that_restates_another_is_only_watched():
    found = ready("NaOCl,Contaminated (%),Clean (%),Shoots\n0,90,10,1\n1,60,40,2\n2,35,65,5\n3,10,90,3")
    assert list(goals(found).values()) == ["minimize", "watch", "maximize"]


def test_value_off_its_scale_is_kept_and_flagged():
    found = ready("BA,Rooting (%),Vigour (0-10)\n0,20,3\n1,120,7")
    assert [(r.low, r.high) for r in found.trial.responses] == [(0, None), (0, 10)]
    assert noted(found, "120, which is outside 0 to 100")


@pytest.mark.parametrize(
    ("header", "n"), [("Rep,Jar", 4), ("Jar,Explant", 2), ("Rep,Plant", 2), ("Jar,Rep", 2), ("Shelf,Explant", 4)]
)
def test_only_independent_vessels_are_replicates(header, n):
    rows = [f"{ba},{outer},{inner},{ba + outer * inner}" for ba in (0, 1) for outer in (1, 2) for inner in (1, 2)]
    assert plain_means(ready("\n".join([f"BA,{header},Shoots", *rows])).trial, "Shoots")[0,].n == n


WEEKS = "BA,Jar,Week,Shoots,Length\n0,1,10,3,\n0,1,2,1,\n0,1,4,2,8\n1,1,2,2,\n1,1,4,5,6\n1,1,10,9,"


def test_last_scoring_counts_unless_another_is_chosen():
    assert means(ready(WEEKS), "Shoots") == {0: 3, 1: 9}
    assert means(ready(WEEKS, replies={"scoring": "4"}), "Shoots") == {0: 2, 1: 5}


def test_response_recorded_only_at_an_earlier_scoring_is_kept():
    assert means(ready(WEEKS), "Length") == {0: 8, 1: 6}


def test_each_round_has_its_own_last_scoring():
    found = ready("Round,BA,Jar,Week,Shoots\n1,0,1,2,1\n1,0,1,6,3\n2,1,1,2,2\n2,1,1,4,5")
    assert means(found, "Shoots") == {0: 3, 1: 5}


def test_contaminated_or_dead_explant_stays_so():
    found = ready("""
        Date,PPM (mL/L),Tube,Contaminated,Alive
        23/01/2026,0,1,no,yes
        23/01/2026,0,2,yes,yes
        23/01/2026,2,1,no,yes
        23/01/2026,2,2,no,no
        06/02/2026,0,1,no,yes
        06/02/2026,2,1,no,yes
        06/02/2026,2,2,no,yes
    """)
    assert means(found, "Contaminated") == {0: 50, 2: 0}
    assert means(found, "Alive")[2] == 50


def test_losses_that_fall_over_time_are_a_question():
    text = "NaOCl,Jar,Week,Contamination (%)\n1,1,1,40\n1,1,2,20\n2,1,1,0\n2,1,2,20"
    assert asked(reading(text)) == ["losses:Contamination (%)"]
    assert means(ready(text, replies={"losses:Contamination (%)": "highest"}), "Contamination (%)") == {1: 40, 2: 20}


def test_dates_whose_order_is_unsure_are_a_question():
    text = "BA,Jar,Date,Shoots\n0,1,02/03/2026,1\n0,1,03/02/2026,2\n1,1,02/03/2026,3\n1,1,03/02/2026,4"
    assert asked(reading(text)) == ["dates:Date"]
    assert means(ready(text, replies={"dates:Date": "day"}), "Shoots") == {0: 1, 1: 3}


def test_date_is_a_block_where_no_culture_recurs():
    found = ready("BA,Jar,Date,Shoots\n0,1,2026-03-02,1\n0,2,2026-03-03,2\n1,1,2026-03-02,3\n1,2,2026-03-03,4")
    assert found.trial.blocks == ("Date",)
    assert len(found.trial.observations) == 4


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("Fungicide (g/L)", "1 2"),
        ("Growth retardant (mg/L)", "1 2"),
        ("Infection time (min)", "5 10"),
        ("Rooting medium", "liquid solid"),
        ("Photoperiod", "long short"),
        ("Daylength (h)", "8 16"),
        ("Min", "5 10"),
    ],
)
def test_setting_whose_name_has_a_word_for_a_result_is_a_factor(name, levels):
    rows = [f"{ba},{level},{ba + i}.5" for ba in (0, 1, 2) for i, level in enumerate(levels.split())]
    assert factors(ready("\n".join([f"BA,{name},Shoots", *rows]))) == ["BA", name]


def test_substance_that_may_have_been_assayed_is_a_question():
    rows = [f"{salt},{salt / 9 + i:.2f},{i + 1}" for salt in (0, 50, 100) for i in range(3)]
    assert asked(reading("\n".join(["NaCl (mM),Proline (µg/g),Shoots", *rows])))[0] == "role:Proline (µg/g)"


def test_index_after_the_settings_is_a_result():
    assert roles(reading("BA,Shoots,Index\n0,1,1\n1,4,3\n2,3,2"))["Index"] == "response"
