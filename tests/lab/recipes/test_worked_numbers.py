"""Figures that were worked out independently of this code, from the published tables."""

import csv

import pytest

from app.errors import UserError
from app.lab.chemistry.catalogue import built_in_substances
from app.lab.chemistry.formulas import checked_formula
from app.lab.recipes.ions import profile
from app.lab.recipes.premixes import powder_g_per_l
from app.lab.recipes.stocks import Bottle, Inventory, MixedStock, Powder, Stock
from tests.lab.recipes.helpers import inventory_with, per_litre, recipe, weight, written
from tests.support import DATA

BLEACH = inventory_with(Bottle(name="NaOCl", strength=5.25))
OHF = [
    "NH4NO3 (× MS)=1.00",
    "KNO3 (× MS)=0.50",
    "Mesos (× MS)=2.32",
    "Minors (× MS)=2.32",
    "BA (mg/L)=2.10",
    "IBA (mg/L)=0.20",
]


def test_the_pear_papers_ohf_optimum_for_two_litres():
    assert written(recipe(*OHF, ml=2000)) == {
        "ammonium nitrate": "3.3 g",
        "potassium nitrate": "1.9 g",
        "calcium chloride dihydrate": "2.042 g",
        "magnesium sulfate heptahydrate": "1.717 g",
        "potassium dihydrogen phosphate": "788.8 mg",
        "boric acid": "28.8 mg",
        "manganese sulfate tetrahydrate": "103.5 mg",
        "zinc sulfate heptahydrate": "39.9 mg",
        "KI stock, 1 mg/mL": "3.85 mL",
        "Na2MoO4.2H2O stock, 1 mg/mL": "1.16 mL",
        "CuSO4.5H2O stock, 1 mg/mL": "116 µL",
        "CoCl2.6H2O stock, 1 mg/mL": "116 µL",
        "disodium EDTA dihydrate": "173.1 mg",
        "ferrous sulfate heptahydrate": "129 mg",
        "thiamine hydrochloride stock, 1 mg/mL": "200 µL",
        "nicotinic acid stock, 1 mg/mL": "1 mL",
        "pyridoxine hydrochloride stock, 1 mg/mL": "1 mL",
        "glycine stock, 1 mg/mL": "4 mL",
        "myo-inositol": "200 mg",
        "sucrose": "60 g",
        "BA stock, 1 mg/mL": "4.2 mL",
        "IBA stock, 1 mg/mL": "400 µL",
        "agar": "14 g",
    }


@pytest.mark.parametrize("row", list(csv.DictReader((DATA / "recipes" / "ion_totals.csv").read_text().splitlines())))
def test_ion_totals(row):
    assert profile(Inventory().amounts(row["medium"]))[row["ion"]] == pytest.approx(float(row["mM"]), abs=0.0006)


def test_total_nitrogen_and_its_ratio():
    found = profile(Inventory().amounts("MS"))
    assert (found["total N"], found["NH4:NO3"]) == pytest.approx((60.02, 20.61 / 39.41), abs=0.005)


@pytest.mark.parametrize(
    ("basal", "without", "with_vitamins"),
    [("MS", 4.33, 4.43), ("LS", 4.33, 4.43), ("B5", 3.10, 3.21), ("WPM", 2.30, 2.41), ("DKW", 5.22, 5.32)],
)
def test_powder_weights(basal, without, with_vitamins):
    found = [powder_g_per_l(Inventory(), basal, vitamins) for vitamins in (False, True)]
    assert found == pytest.approx([without, with_vitamins], abs=0.005)


def test_hydrates_are_converted_and_always_named():
    dry = Inventory(hydrates={"calcium chloride": 0, "manganese sulfate": 1})
    assert written(recipe(inventory=dry))["calcium chloride, anhydrous"] == "332.2 mg"
    assert written(recipe(inventory=dry))["manganese sulfate monohydrate"] == "16.9 mg"
    assert written(recipe("mesos=1.8 x"))["calcium chloride dihydrate"] == "792 mg"
    assert written(recipe("mesos=1.8 x", inventory=dry))["calcium chloride, anhydrous"] == "597.9 mg"


def test_a_tenth_of_the_bottle_is_stated_both_ways():
    made = recipe("NaOCl (% of the bottle)=10", ml=100, inventory=BLEACH)
    assert [each.text for each in made.measures] == ["10 mL"]
    assert "0.525% NaOCl by weight per volume, or 0.5% available chlorine" in made.notes[0]


@pytest.mark.parametrize(
    ("setting", "bottle", "expected"),
    [
        ("NaOCl (%)=2", {}, "38.1 mL"),
        ("NaOCl (% available chlorine)=0.5", {}, "10 mL"),
        ("NaOCl (%)=2", {"unit": "% available chlorine"}, "36.3 mL"),  # 38.1 × 0.9525
        ("NaOCl (%)=2", {"density": 1.08}, "35.3 mL"),  # 38.1 ÷ 1.08
    ],
)
def test_bleach_for_100_ml(setting, bottle, expected):
    inventory = inventory_with(Bottle(name="NaOCl", strength=5.25, **bottle))
    assert [each.text for each in recipe(setting, ml=100, inventory=inventory).measures] == [expected]


def test_micromolar_ba():
    assert per_litre(recipe("BA (µM)=6.66"))["C12H11N5"] == pytest.approx(1.5, abs=0.001)


@pytest.mark.parametrize(("water", "name", "mg"), [(0, "FeNaEDTA, anhydrous", 36.7), (3, "FeNaEDTA trihydrate", 42.1)])
def test_chelated_iron_replaces_the_pair_and_its_sulfate(water, name, mg):
    usual, swapped = recipe(), recipe(inventory=Inventory(chelated_iron=True, hydrates={"FeNaEDTA": water}))
    assert (per_litre(usual)["FeSO4.7H2O"], per_litre(usual)["C10H14N2Na2O8.2H2O"]) == pytest.approx((27.8, 37.3))
    assert {k: v for k, v in written(swapped).items() if "EDTA" in k or "ferr" in k} == {name: f"{mg} mg"}
    before, after = usual.ions["This medium"], swapped.ions["This medium"]
    assert (before["Fe"], after["Fe"], before["SO4"] - after["SO4"]) == pytest.approx((0.1, 0.1, 0.1), abs=0.0005)


def test_the_two_sources_of_iron_are_never_both_used():
    assert "FeSO4.7H2O" not in per_litre(recipe("FeNaEDTA (mg/L)=36.7"))
    with pytest.raises(UserError, match="both"):
        recipe("FeNaEDTA (mg/L)=36.7", "minors=2 x")


def test_minors_include_iron_and_micros_do_not():
    iron = [recipe(f"{group} (× MS)=2.5").ions["This medium"]["Fe"] for group in ("minors", "micros")]
    assert iron == pytest.approx([0.250, 0.100], abs=0.0005)


@pytest.mark.parametrize("salt", ["KNO3", "FeEDDHA", "K2SO4 + KNO3"])
def test_a_multiple_of_an_absent_salt_is_refused(salt):
    with pytest.raises(UserError, match="DKW has no"):
        recipe(f"{salt} (× DKW)=1.67")


def test_the_walnut_groups():
    found = per_litre(
        recipe(
            "NH4NO3 + Ca(NO3)2 + Zn(NO3)2 (× DKW)=0.5",
            "K2SO4 (× DKW)=0.25",
            "MgSO4 + MnSO4 + CuSO4 (× DKW)=2",
            "KH2PO4 + H3BO3 + Na2MoO4 (× DKW)=3",
            "thiamine + nicotinic acid + glycine (× DKW)=1.5",
        )
    )
    expected = {"NH4NO3": 708, "Ca(NO3)2.4H2O": 984, "Zn(NO3)2.6H2O": 8.5, "K2SO4": 389.75, "MgSO4.7H2O": 1480}
    expected |= {"MnSO4.H2O": 67, "CuSO4.5H2O": 0.5, "KH2PO4": 795, "H3BO3": 14.4, "Na2MoO4.2H2O": 1.17}
    expected |= {"C12H18Cl2N4OS": 3, "C6H5NO2": 1.5, "C2H5NO2": 3, "C6H12O6": 100, "CaCl2.2H2O": 149}
    assert {formula: found[formula] for formula in expected} == pytest.approx(expected)


def test_a_powder_with_vitamins_gets_no_vitamin_stock():
    assert powder_g_per_l(Inventory(), "MS", True) - powder_g_per_l(Inventory(), "MS", False) == pytest.approx(0.1031)
    stock = MixedStock(name="Vitamins", basal="MS", group="vitamins", fold=1000)
    full, salts = (Powder(name="MS", basal="MS", vitamins=has, g_per_l=g) for has, g in ((True, 4.43), (False, 4.33)))
    rest = {"sucrose": "30 g", "agar": "7 g"}
    assert written(recipe(inventory=inventory_with(full, stock))) == {"MS": "4.43 g"} | rest
    assert (
        written(recipe(inventory=inventory_with(salts, stock))) == {"MS": "4.33 g", "Vitamins (1000 ×)": "1 mL"} | rest
    )


def test_a_powder_is_lowered_to_its_scarcest_salt_and_topped_up():
    inventory = inventory_with(Powder(name="MS", basal="MS", vitamins=True, g_per_l=4.43))
    found = written(recipe("KNO3=0.5 x", inventory=inventory))
    assert (found["MS"], found["ammonium nitrate"], found["myo-inositol"]) == ("2.215 g", "825 mg", "50 mg")
    assert "potassium nitrate" not in found
    assert "MS" not in written(recipe("KNO3=0 x", inventory=inventory))


def test_cobalt_is_weighed_only_from_400_litres():
    assert written(recipe(ml=400_000))["cobalt chloride hexahydrate"] == "10 mg"
    assert written(recipe(ml=398_000))["CoCl2.6H2O stock, 1 mg/mL"] == "9.95 mL"


def test_five_microlitres_become_fifty_of_a_tenfold_dilution():
    made = recipe("IBA (mg/L)=0.02", ml=250, inventory=inventory_with(Stock(name="IBA", strength=1)))
    assert written(made)["IBA stock, 0.1 mg/mL"] == "50 µL"
    assert made.preparations[-1].text == "Take 1 mL of IBA stock, 1 mg/mL, and make up to 10 mL with water."


def test_iaa_goes_in_after_autoclaving_495_ml():
    steps = recipe("IAA (mg/L)=1", ml=500, inventory=inventory_with(Stock(name="IAA", strength=0.1))).steps
    assert steps[1].text.startswith("Make up to 495 mL")
    assert steps[-3].text.startswith("Autoclave")
    assert all(words in steps[-2].text for words in ("0.22 µm", "50 °C"))
    assert [(each.source.name, each.text) for each in steps[-2].measures] == [("IAA stock, 0.1 mg/mL", "5 mL")]


def test_the_ph_is_set_before_the_agar():
    steps = recipe(ml=250, ph=5.7, gel_g_per_l=6).steps
    assert [" ".join(step.text.split()[:2]) for step in steps[:5]] == [
        "Start with",
        "Make up",
        "Set the",
        "Add the",
        "Autoclave at",
    ]
    assert "pH to 5.7" in steps[2].text
    assert [(each.source.name, each.text) for each in steps[3].measures] == [("agar", "1.5 g")]


@pytest.mark.parametrize(
    ("name", "mass"),
    [
        ("NAA", 186.21),
        ("IAA", 175.18),
        ("KIN", 215.21),
        ("2,4-D", 221.04),
        ("dicamba", 221.04),
        ("AC", None),
        ("PPM", None),
    ],
)
def test_names_are_not_formulas(name, mass):
    assert Inventory().substance(name).molar_mass == pytest.approx(mass, abs=0.006)


def test_isomers_and_the_biocide_stay_themselves():
    made = recipe("2,4-D (mg/L)=1", "dicamba (ppm)=2", "PPM (mL/L)=1.5")
    names = ("2,4-D stock, 1 mg/mL", "DIC stock, 1 mg/mL", "Plant Preservative Mixture")
    assert [written(made)[name] for name in names] == ["1 mL", "2 mL", "1.5 mL"]


def test_every_built_in_molar_mass():
    forms = [form for substance in built_in_substances() if substance.formula for form in substance.forms]
    assert [form.substance.molar_mass * form.heavier for form in forms] == pytest.approx(
        [weight(f.formula) for f in forms], 2e-4
    )


@pytest.mark.parametrize("text", ["MgSO4.7H2O", "MgSO4 7H2O", "MgSO₄·7H₂O", "MgSO4 * 7 H2O"])
def test_a_typed_hydrate_is_read_as_one(text):
    assert checked_formula(text) == "MgSO4.7H2O"


@pytest.mark.parametrize("text", ["KIN", "CPPU", "NAA", "2iP", "GA3", "Xy2", "C12 H11", "CaSO4.0.5H2O", "Ca(NO3", "H0"])
def test_an_abbreviation_is_not_taken_for_a_formula(text):
    with pytest.raises(UserError):
        checked_formula(text)
