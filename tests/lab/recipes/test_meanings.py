"""What factors are taken for, what they replace, and what is asked instead of guessed."""

import pytest

from app.errors import UserError
from app.lab.chemistry.substances import Substance
from app.lab.planning.vessels import arrange
from app.lab.recipes.media import Basal, Group, Ingredient
from app.lab.recipes.pack import make_pack
from app.lab.recipes.recipe import RecipeInputs, make_recipe
from app.lab.recipes.setup import Base, Dose, LabelMatch, Match, Setup
from app.lab.recipes.stock_editing import put, remove
from app.lab.recipes.stocks import Bottle, Inventory, Powder, Stock
from tests.lab.recipes.helpers import inputs, inventory_with, per_litre, recipe, written

SUCROSE, BOTTLES = "C12H22O11", [Bottle(name="NaOCl", strength=5), Bottle(name="ethanol", strength=96)]


@pytest.mark.parametrize(
    ("header", "role", "target", "unit"),
    [
        ("6-BA (mg·L-1)", "substance", "6-benzylaminopurine", "mg/L"),
        ("BAP conc. (uM)", "substance", "6-benzylaminopurine", "µM"),
        ("Benzyladenine (BA) (mg/L)", "substance", "6-benzylaminopurine", "mg/L"),
        ("吲哚丁酸 IBA", "substance", "indole-3-butyric acid", None),
        ("6-苄氨基腺嘌呤 6-BA", "substance", "6-benzylaminopurine", None),
        ("β-alanine (mg/L)", None, "", "mg/L"),
        ("Medium type (× MS)", "strength", "", "× MS"),
        ("Sacarosa (g/L)", "substance", "sucrose", "g/L"),
        ("MgSO₄·7H₂O (mg/L)", "substance", "magnesium sulfate heptahydrate", "mg/L"),
        ("AgNO3 (mg/L)", "substance", "silver nitrate", "mg/L"),
        ("AgNO3 (%)", "sterilant", "silver nitrate", "%"),
        ("NH4NO3 (mM)", "substance", "ammonium nitrate", "mM"),
        ("NH4:NO3", "ion", "NH4:NO3", None),
        ("NO3- [mM]", "ion", "NO3", "mM"),
        ("Nitrogen (mM)", "ion", "total N", "mM"),
        ("Nitrogen (× MS)", "group", "nitrogen", "× MS"),
        ("MS strength", "strength", "", "×"),
        ("Ethanol time (s)", "time", "ethanol", "s"),
        ("Bleach (%)", "sterilant", "sodium hypochlorite", None),
        ("Far-red (µmol/m²/s)", "condition", "", None),
        ("Photoperiod (h)", "condition", "", None),
        ("pH", "ph", "", None),
        ("Dihydrozeatin (mg/L)", None, "", "mg/L"),
        ("Zeatin riboside (mg/L)", None, "", "mg/L"),
        ("K-IBA (mg/L)", None, "", "mg/L"),
        ("BA/NAA", None, "", None),
    ],
)
def test_what_a_header_is_taken_for(header, role, target, unit):
    match = inputs(header).setup.matches[header]
    assert (match.role, match.target, match.unit) == (role, target, unit)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["BA=1"], "unit is missing"),
        (["Mystery (mg/L)=1"], "not a substance"),
        (["MgSO4 (mg/L)=370"], "depends on its hydrate"),
        (["agar (mM)=1"], "molar mass"),
        (["NO3 (mg/L)=100"], "not a unit that fits"),
        (["BA (mg/L)=1", "BAP (µM)=1"], "both set"),
        (["nitrogen=2 x", "KNO3=1 x"], "both set"),
        (["BA (mg/L)=-1"], "not an amount"),
        (["Sucrose (%)=300"], "won't dissolve"),
        (["coconut water (%)=99"], "don't fit"),
        (["NH4 (mM)=60", "NO3 (mM)=1", "SO4 (mM)=1", "Cl (mM)=0.1"], "No mix of salts"),
        (["NH4 (mM)=30", "total N (mM)=20"], "contradict"),
        (["NaOCl (%)=2"], "bottle is not known"),
        (["Ethanol (g/L)=500"], "not a unit that fits"),
        (["MS (g/L)=2.2"], "which powder"),
        (["Medium=QL"], "not a substance"),
    ],
)
def test_what_is_asked_or_refused(settings, words):
    with pytest.raises(UserError, match=words):
        recipe(*settings)


def test_a_tested_sugar_or_gel_replaces_the_base_mediums():
    assert per_litre(recipe("Sucrose (%)=2"))[SUCROSE] == 20_000
    found = written(recipe("Glucose (g/L)=15", "Gelrite (g/L)=2.5"))
    assert (found["glucose, anhydrous"], found["gellan gum"]) == ("15 g", "2.5 g")
    assert not {"sucrose", "agar"} & set(found)
    assert "sucrose" not in written(recipe("Glucose (g/L)=0"))
    assert written(recipe("Glucose (g/L)=10", "Sucrose (g/L)=5"))["sucrose"] == "5 g"


def test_on_top_keeps_the_base_mediums():
    names = ("Sorbitol (%)", "CuSO4 (µM)")
    found = per_litre(make_recipe(inputs(*names, change={n: {"on_top": True} for n in names}), (1.0, 1.0), 1000))
    assert (found[SUCROSE], found["CuSO4.5H2O"]) == pytest.approx((30_000, 0.025 + 0.24968), rel=1e-4)


def test_what_every_treatment_had_stays_beside_a_factor_of_another_substance():
    base = Base(
        extras=[Dose(substance="sorbitol", amount=5, unit="g/L"), Dose(substance="NAA", amount=0.1, unit="mg/L")]
    )
    found = per_litre(make_recipe(inputs("Sucrose (%)", base=base), (2.0,), 1000))
    assert (found["C6H14O6"], found["C12H10O2"], found[SUCROSE]) == (5000, 0.1, 20_000)


def test_a_multiple_is_of_full_strength_whatever_the_base_is():
    found = per_litre(recipe("KNO3 (× MS)=1", strength=0.5, scope="macros"))
    assert (found["KNO3"], found["NH4NO3"], found["H3BO3"]) == (1900, 825, 6.2)


def test_the_strength_as_a_percentage_or_a_weight_of_powder():
    inventory = inventory_with(Powder(name="MS", basal="MS", vitamins=True, g_per_l=4.4))
    assert (
        per_litre(recipe("MS (%)=50"))
        == per_litre(recipe("MS (g/L)=2.2", inventory=inventory))
        == per_litre(recipe(strength=0.5))
    )


def test_categories_name_the_basal_medium_and_the_sugar():
    levels = {"Sugar": ["maltose", "mannitol", "none"], "Medium": ["½ MS", "MS", "WPM"]}
    made = inputs(
        "Sugar concentration (g/L)", inventory=Inventory(checked=["WPM"]), change={"Sugar": {"instead": True}}, **levels
    )
    found = per_litre(make_recipe(made, (20.0, "mannitol", "½ MS"), 1000))
    assert (found["C6H14O6"], found["KNO3"], SUCROSE in found) == (20_000, 950, False)
    woody = make_recipe(made, (20.0, "none", "WPM"), 1000)
    assert (per_litre(woody)["K2SO4"], SUCROSE in per_litre(woody)) == (990, False)
    assert woody.cautions == ["This medium has no sugar."]


@pytest.mark.parametrize("ticked", ["Sugar", "Dose (g/L)"])
def test_on_top_counts_on_a_category_or_on_its_dose(ticked):
    made = inputs("Dose (g/L)", Sugar=["sorbitol"], change={ticked: {"on_top": True}})
    assert per_litre(make_recipe(made, (20.0, "sorbitol"), 1000))[SUCROSE] == 30_000


def test_a_named_substance_with_no_dose_is_asked_for():
    with pytest.raises(UserError, match='dose of "BA"'):
        make_recipe(inputs(Cytokinin=["BA"]), ("BA",), 1000)
    dosed = {"Cytokinin": {"levels": {"BA": LabelMatch(target="BA", amount=2)}, "unit": "mg/L"}}
    assert per_litre(make_recipe(inputs(Cytokinin=["BA"], change=dosed), ("BA",), 1000))["C12H11N5"] == 2


def test_total_nitrogen_and_a_ratio_fix_both_ions_and_say_what_else_moved():
    made = recipe("total N (mM)=60", "NH4:NO3=2")
    found = made.ions["This medium"]
    assert (found["NH4"], found["NO3"], found["K"]) == pytest.approx((40, 20, 20.047), abs=0.001)
    assert "SO4 goes from 1.7" in made.cautions[0]


def test_sulfate_is_met_whichever_the_source_of_iron():
    made = recipe("SO4 (mM)=2", inventory=Inventory(chelated_iron=True))
    assert made.ions["This medium"]["SO4"] == pytest.approx(2)


def test_the_basal_mediums_name_may_hold_its_strength():
    assert per_litre(recipe(basal="1/2 MS"))["KNO3"] == 950


def test_sterilants_follow_each_other_with_their_own_times_rinses_and_waste():
    names = ("HgCl2 (%)", "Immersion time (min)", "Ethanol (s)")
    dip = {"Ethanol (s)": {"dose": Dose(substance="ethanol", amount=70, unit="%")}}
    made = make_recipe(
        inputs(*names, inventory=inventory_with(*BOTTLES), base=Base(basal=None), change=dip), (0.1, 7.5, 30.0), 1000
    )
    texts = [step.text for step in made.sterilisation.steps()]
    assert list(written(made).values()) == ["72.9 mL", "100 mg"]
    assert "70% ethanol for 30 s" in texts[3]
    assert "0.1% mercuric chloride for 7 min 30 s" in texts[5]
    assert texts[4] == texts[6] == "Rinse in sterile water, 3 times."
    assert "mercury waste" in texts[-1]
    assert "never mixed" in made.cautions[0]
    assert made.batch is None


def test_a_control_soaks_in_water_and_needs_no_bottle():
    assert "sterile water for 5 min" in recipe("NaOCl (%)=0", "Time (min)=5").sterilisation.steps()[1].text


def test_a_bottle_that_is_too_weak_is_refused():
    with pytest.raises(UserError, match="too weak"):
        recipe("NaOCl (%)=10", inventory=inventory_with(*BOTTLES))


def test_the_labs_own_substance_medium_and_group_are_used():
    salts = [Ingredient(substance="KNO3", mg_per_l=2830), Ingredient(substance="MgSO4.7H2O", mg_per_l=185)]
    inventory = inventory_with(
        Substance(name="forchlorfenuron", aliases=["CPPU"], kind="regulator", formula="C12H10ClN3O", filtered=True),
        Basal(name="Ours", ingredients=salts),
        Group(name="mesos", members=["KNO3"]),
    )
    made = recipe("CPPU (µM)=10", "mesos=2 x", basal="ours", inventory=inventory)
    assert per_litre(made) == pytest.approx(
        {"KNO3": 5660, "MgSO4.7H2O": 185, SUCROSE: 30_000, "C12H10ClN3O": 2.4768, "agar": 7000}, 1e-4
    )
    assert [each.text for each in made.batch.filtered] == ["2.48 mL"]
    assert "This medium has no iron." in made.cautions


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (Powder(name="x", basal="MS", vitamins=False, g_per_l=4.43), "without vitamins comes to 4.33"),
        (Powder(name="x", basal="MS", vitamins=True, g_per_l=34.4), "sugar"),
        (Stock(name="CuSO4", strength=1), "hydrate"),
        (Substance(name="bap"), "already stands for"),
        (Substance(name="Epsom salt", aliases=["MgSO4.7H2O"]), "already stands for"),
        (Bottle(name="H2O2", strength=5, unit="% available chlorine"), "hypochlorite only"),
        (Basal(name="x", ingredients=[Ingredient(substance="KI", mg_per_l=n) for n in (1, 2)]), "twice"),
    ],
)
def test_the_inventory_refuses_what_would_give_a_wrong_amount(item, words):
    with pytest.raises(UserError, match=words):
        put(Inventory(), item)


def test_a_substance_that_a_stock_is_made_of_stays_in_stock():
    with pytest.raises(UserError, match="needs"):
        remove(inventory_with(Substance(name="x"), Stock(name="x", strength=1)), Substance(name="x"))


def test_a_pack_makes_what_is_common_once_and_one_medium_for_treatments_that_share_it():
    made = inputs("BA (mg/L)", "IAA (mg/L)", "Charcoal (g/L)", "Light (lux)")
    treatments = [(ba, 1.0, 1.0, lux) for ba in (0.05, 2.0) for lux in (1000.0, 3000.0)]
    pack = make_pack(made, arrange(treatments, 5, 1, "R2", 0), 25, 100)
    assert [each.medium for each in pack.treatments] == ["M1", "M1", "M2", "M2"]
    assert [(each.vessels, each.batch.ml) for each in pack.media] == [(10, 280), (10, 280)]
    assert {"potassium nitrate", "sucrose"} <= {each.source.name for each in pack.common.measures}
    own = ["Common mix", "activated charcoal", "BA stock, 0.1 mg/mL", "IAA stock, 1 mg/mL", "agar"]
    assert [[each.source.name for each in medium.batch.measures] for medium in pack.media] == [own, own]


def test_an_unmatched_factor_is_never_left_out_in_silence():
    made = inputs("BA (mg/L)")
    with pytest.raises(UserError, match="not known what this stands for"):
        make_recipe(RecipeInputs(made.inventory, Setup(matches={"BA (mg/L)": Match()}), made.factors), (1.0,), 1000)
