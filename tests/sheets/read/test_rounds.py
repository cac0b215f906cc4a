import pytest

from app.resources import EXAMPLES
from tests.sheets.helpers import DATA, asked, factors, means, noted, reading, ready

KNOWN = ready("""
    Clone,BA (mg/L),Sucrose (g/L),Shelf,Shoots,Length (cm)
    Gala,0,30,A,1,3
    Gala,1,20,B,4,2
    Fuji,2,30,A,3,1
""").trial


@pytest.mark.parametrize("crop", ["chrysanthemum", "petunia"])
def test_validation_joins_its_trial(crop):
    known = ready(EXAMPLES / f"{crop}.csv").trial
    trial = ready(DATA / "papers" / f"{crop}_validation.csv", known).trial
    assert (trial.factors, trial.responses) == (known.factors, known.responses)
    assert len(trial.treatments()) == 6


def test_columns_match_by_alias_and_unit_in_any_order():
    found = ready("Length (mm),Sucrose (%),BAP (µM),clone,No. of shoots\n25,3,4.4,GALA,5\n10,3,6,Gala,2", KNOWN)
    assert (found.trial.factors, found.trial.responses) == (KNOWN.factors, KNOWN.responses)
    assert [row.settings for row in found.trial.observations] == [
        ("Gala", 1, 30),
        ("Gala", pytest.approx(1.3515, abs=1e-3), 30),
    ]
    assert [row.results["Length (cm)"].value for row in found.trial.observations] == [2.5, 1]
    assert found.trial.observations[0].blocks == ("",)
    assert noted(found, '"BAP (µM)" is taken as "BA (mg/L)"')
    assert noted(found, "µM is converted to mg/L")


def test_recipe_in_words_joins_by_its_parts():
    found = ready(
        "Clone,Medium,Shoots\nGala,MS + 1 mg/L BAP + 3% sucrose,4", KNOWN, replies={"earlier:Basal medium": "MS"}
    )
    assert means(found, "Shoots") == {("Gala", 1, 30): 4}


def test_factor_that_the_file_lacks_is_a_question():
    text = "Clone,BA (mg/L),Shoots\nGala,1,5"
    assert asked(reading(text, KNOWN)) == ["this round:Sucrose (g/L)"]
    assert means(ready(text, KNOWN, replies={"this round:Sucrose (g/L)": "3%"}), "Shoots") == {("Gala", 1, 30): 5}
    assert reading(text, KNOWN, replies={"this round:Sucrose (g/L)": "some"}).problems


def test_new_factor_asks_what_it_was_before_and_comes_last():
    text = "NAA (mg/L),Clone,BA (mg/L),Sucrose (g/L),Roots,Shoots,Length (cm)\n0.1,Gala,1,30,2,5,1"
    assert asked(reading(text, KNOWN)) == ["earlier:NAA (mg/L)"]
    found = ready(text, KNOWN, replies={"earlier:NAA (mg/L)": "0"})
    assert found.earlier == {"NAA (mg/L)": 0}
    assert factors(found)[3:] == ["NAA (mg/L)"]
    assert [response.name for response in found.trial.responses] == ["Shoots", "Length (cm)", "Roots"]


def test_renamed_column_is_matched_by_a_question():
    text = "Clone,BA (mg/L),Sugar (%),Shoots,Height (mm)\nGala,1,3,5,20\nGala,1,2,4,30"
    assert asked(reading(text, KNOWN)) == ["match:Sugar (%)", "match:Height (mm)"]
    found = ready(text, KNOWN, replies={"match:Sugar (%)": "Sucrose (g/L)", "match:Height (mm)": "Length (cm)"})
    assert means(found, "Length (cm)") == {("Gala", 1, 30): 2, ("Gala", 1, 20): 3}


def test_another_substance_is_never_taken_for_a_known_one():
    found = reading("Clone,IBA (mg/L),Sucrose (g/L),Shoots\nGala,1,30,5\nGala,2,30,5", KNOWN)
    assert asked(found) == ["this round:BA (mg/L)", "earlier:IBA (mg/L)"]


def test_count_is_not_taken_for_a_known_percentage():
    known = ready("IBA,Explants,Rooted\n0,20,5\n1,20,15").trial
    text = "IBA,Rooted\n2,8\n3,4"
    assert asked(reading(text, known)) == ["out of:Rooted"]
    assert means(ready(text, known, replies={"out of:Rooted": "10"}), "Rooted") == {2: 80, 3: 40}
    assert means(ready("IBA,Explants,Rooted\n2,10,8", known), "Rooted") == {2: 80}
