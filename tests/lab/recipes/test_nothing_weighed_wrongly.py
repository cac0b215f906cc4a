"""Each factor's substance ends at its dose, and what only the lab can know is asked."""

from dataclasses import replace

import pytest

from app.errors import UserError
from app.lab.chemistry.catalogue import built_in_substances
from app.lab.planning.vessels import arrange
from app.lab.recipes import composition, measures, pack, sterilising
from app.lab.recipes.dose_check import WrongRecipeError
from app.lab.recipes.questions import OpenQuestionError
from app.lab.recipes.recipe import make_recipe
from app.lab.recipes.setup import Base, Dose, Match
from app.lab.recipes.stocks import Bottle, Inventory
from tests.lab.recipes.helpers import Technician, inputs, inventory_with, per_litre, recipe, weight, written
from tests.web.recipes.flows import DOSES, sheet, submit

NAA = "C12H10O2"
WITH_NAA = Base(extras=[Dose(substance="NAA", amount=0.1, unit="mg/L")])


def naa_mg_per_l(made):
    technician = Technician(Inventory())
    technician.prepare(made.preparations)
    return technician.make(made.batch.steps()).get(NAA, 0) * weight(NAA)


@pytest.mark.parametrize("dose", [0.0, 0.1, 0.5])
def test_a_factor_replaces_the_same_substance_in_the_base_medium(dose):
    assert naa_mg_per_l(make_recipe(inputs("NAA (mg/L)", base=WITH_NAA), (dose,), 1000)) == pytest.approx(
        dose, rel=0.01
    )


def test_on_top_is_the_only_way_to_have_both():
    both = inputs("NAA (mg/L)", base=WITH_NAA, change={"NAA (mg/L)": {"on_top": True}})
    assert naa_mg_per_l(make_recipe(both, (0.5,), 1000)) == pytest.approx(0.6, rel=0.01)


@pytest.mark.parametrize(("level", "dose"), [("NAA", 0.5), ("IBA", 0), ("none", 0)])
def test_a_category_replaces_whichever_of_its_levels_the_base_medium_has(level, dose):
    made = inputs("Auxin concentration (mg/L)", base=WITH_NAA, Auxin=["NAA", "IBA", "none"])
    assert naa_mg_per_l(make_recipe(made, (0.5, level), 1000)) == pytest.approx(dose, rel=0.01)


def test_a_recipe_or_pack_with_a_doubled_dose_is_never_shown(monkeypatch):
    monkeypatch.setattr(composition._Composer, "_drop_extra", lambda *_: None)
    faulty = inputs("NAA (mg/L)", base=WITH_NAA)
    with pytest.raises(WrongRecipeError, match=r"at 0\.2 mg/L and not 0\.1 mg/L"):
        make_recipe(faulty, (0.1,), 1000)
    with pytest.raises(WrongRecipeError, match=r"and not 0 mg/L"):
        pack.make_pack(faulty, arrange([(0.0,), (0.5,)], 4, 1, "R1", 0), 25, 100)


def test_a_sterilant_that_is_diluted_wrongly_is_never_shown(monkeypatch):
    def too_much(*args):
        right = measures.pipette(*args)
        return replace(right, amount=right.amount * 1.05)

    monkeypatch.setattr(sterilising, "pipette", too_much)
    with pytest.raises(WrongRecipeError, match="sodium hypochlorite"):
        recipe("NaOCl (%)=1", inventory=inventory_with(Bottle(name="NaOCl", strength=5)))


@pytest.mark.parametrize("header", ["{}", "{} (mg)", "{} (ml)", "{} (mg/100 mL)", "{} (drops)", "Added {} per jar (g)"])
def test_no_known_substance_is_proposed_as_a_condition(header):
    for substance in built_in_substances():
        name = header.format(substance.name)
        assert inputs(name).setup.matches[name].role != "condition", name


@pytest.mark.parametrize(("header", "role"), [("Auxin (µm)", None), ("Explant length (mm)", "condition")])
def test_a_length_that_may_be_a_mistyped_molarity_is_asked_about(header, role):
    assert inputs(header).setup.matches[header].role == role


def test_a_time_in_a_substance_says_so_if_nothing_gives_its_dose():
    (caution,) = make_recipe(inputs("NAA pulse (h)"), (4.0,), 1000).cautions
    assert caution.startswith("NAA pulse (h) gives no dose of")
    assert make_recipe(inputs("NAA pulse (h)", base=WITH_NAA), (4.0,), 1000).cautions == []
    assert make_recipe(inputs("NAA pulse (h)", "NAA (mg/L)"), (4.0, 1.0), 1000).cautions == []


def test_a_substance_that_an_earlier_release_stored_as_a_condition_is_asked_about():
    stored = inputs("BAP (mg)", change={"BAP (mg)": dict(Match(role="condition"))})
    with pytest.raises(OpenQuestionError, match="nothing would be weighed"):
        make_recipe(stored, (1.0,), 1000)


@pytest.mark.parametrize(
    ("header", "scale", "unit", "words"),
    [
        ("BAP (mg)", "2", "mg/L", "4 mL BA stock"),
        ("Sucrose (g)", "4", "g/L", "8 g sucrose"),
        ("IBA (ml)", "0.5", "mg/L", "1 mL IBA stock"),
        ("IBA (mL/L)", "0.5", "mg/L", "1 mL IBA stock"),
        ("BAP (mg/100 mL)", "10", "mg/L", "20 mL BA stock"),
    ],
)
def test_a_unit_that_is_no_concentration_is_asked_about(client, header, scale, unit, words):
    setup = client.get(client.analyse(DOSES.replace("BA (mg/L)", header)).path + "/recipe?set=2")
    assert "doesn't tell Explant how much to use" in setup.text
    assert submit(client, setup, "/setup").status == 422
    assert submit(client, setup, "/setup", f1_unit=unit).status == 422
    assert words in submit(client, setup, "/setup", f1_scale=scale, f1_unit=unit).text


def test_a_substance_that_is_not_in_the_medium_is_left_out_only_when_someone_says_so(client):
    setup = client.get(client.analyse(DOSES.replace("BA (mg/L)", "IBA (mg)")).path + "/recipe?set=2")
    assert submit(client, setup, "/setup", f1_what="condition:").status == 422
    assert "Nothing is weighed for IBA" in submit(client, setup, "/setup", f1_what="condition:elsewhere").text


def test_each_sterilant_has_its_own_meaning_of_a_percentage(client):
    levels = [("Clorox", 5), ("Clorox", 10), ("HgCl2", 0.1), ("HgCl2", 0.2)]
    rows = [(name, percent, 40 + percent + jar) for name, percent in levels for jar in range(3)]
    path = client.analyse(sheet("Sterilant,Concentration (%),Survival (%)", rows)).path
    setup = client.get(f"{path}/recipe?set=Clorox&set=5")
    fields = setup.forms[0][1]
    assert fields["f1-target-0"] == ["sodium hypochlorite"]
    assert fields["f1-percentage-0"] == fields["f1-percentage-1"] == [""]
    assert 'percentage of "HgCl2"' in submit(client, setup, "/setup", f1_percentage_0="% of the bottle").text
    bottle = submit(client, setup, "/setup", f1_percentage_0="% of the bottle", f1_percentage_1="%")
    assert "5 mL sodium hypochlorite" in submit(client, bottle, "/bottles", strength="5.25", unit="%").text
    assert "100 mg mercuric chloride" in client.get(f"{path}/recipe?set=HgCl2&set=0.1").text


@pytest.mark.parametrize("state", ["powder", None])
def test_a_powder_is_weighed_allowing_for_its_strength(state):
    inventory = inventory_with(Bottle(name="calcium hypochlorite", strength=65, state=state))
    made = recipe("Calcium hypochlorite (%)=10", ml=100, inventory=inventory)
    assert written(made) == {"calcium hypochlorite, from the 65% powder": "15.38 g"}


def test_the_inventory_asks_whether_a_solid_sterilant_is_kept_as_a_powder(client):
    form, label = client.get("/stocks/bottles"), {"name": "calcium hypochlorite", "strength": "65", "unit": "%"}
    assert submit(client, form, "/bottles", **label).status == 422
    assert "65%, a powder" in submit(client, form, "/bottles", **label, state="powder").text


@pytest.mark.parametrize("sugar", ["Sorbitol", "Glycerol", "Glucose"])
def test_another_sugar_replaces_the_sucrose_only_when_someone_says_so(client, sugar):
    setup = client.get(client.analyse(DOSES.replace("BA (mg/L)", f"{sugar} (g/L)")).path + "/recipe?set=0")
    assert "had its sucrose as well" in submit(client, setup, "/setup").text
    kept = submit(client, setup, "/setup", f1_on_top="on")
    assert "30 g sucrose" in kept.text
    assert "no sugar" not in kept.text
    submit(client, client.get(f"{setup.path}?set=0"), "/setup", f1_on_top="instead")
    assert "This medium has no sugar." in client.get(f"{kept.path}?set=0").text


def test_mannitol_is_no_food_and_leaves_the_sucrose():
    assert per_litre(recipe("Mannitol (g/L)=20"))["C12H22O11"] == 30_000


def test_the_command_asks_about_sorbitol_and_flags_a_medium_with_nothing_else():
    with pytest.raises(UserError, match="had its sucrose as well"):
        recipe("Sorbitol (g/L)=20")
    assert per_litre(recipe("Sorbitol (g/L)=20", sucrose=30))["C12H22O11"] == 30_000
    assert recipe("Sorbitol (g/L)=20", sucrose=0).cautions == ["This medium has no sugar, only sorbitol."]


@pytest.mark.parametrize("formula", ["KH2P04", "NH4N03", "MnSO4·H20", "C12H10CIN3O"])
def test_the_inventory_refuses_a_mistyped_formula(client, formula):
    fields = {"name": "mine", "kind": "additive", "added": "before", "formula": formula}
    refused = submit(client, client.get("/stocks/substances"), "/substances", **fields)
    assert refused.status == 422
    assert "character" in refused.text
