"""The catalogue that the reader and recipes share, and typed formulas."""

import pytest

from app.errors import UserError
from app.lab.chemistry import catalogue
from app.lab.chemistry.formulas import check_characters, checked_formula


@pytest.mark.parametrize(
    ("name", "kind"),
    [("BAP", "cytokinin"), ("CPPU", "cytokinin"), ("2,4-D", "auxin"), ("sacarosa", "sugar"), ("Clorox", "sterilant")],
)
def test_a_name_gives_the_class(name, kind):
    assert catalogue.substance(name).kind == kind


def test_the_reader_and_recipes_take_each_name_for_the_same_substance():
    for substance in catalogue.built_in_substances():
        for name in (substance.name, *substance.aliases):
            assert catalogue.substance(name).name == substance.name


def test_a_salt_that_is_usually_hydrated_has_no_one_molar_mass():
    assert [catalogue.substance(name).molar_mass for name in ("KNO3", "magnesium sulphate")] == [101.1, None]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("KH2P04", 'character 5 is a zero, "0"'),
        ("NH4N03", "character 5 is a zero"),
        ("MnSO4·H20", "character 9 is a zero"),
        ("MgSO4 7H20", "is a zero"),
        ("C6H1206", "character 6 is a zero"),
        ("C10H9N50", "character 8 is a zero"),
        ("H202", "character 3 is a zero"),
        ("C12H10CIN3O", 'character 8 is a capital "I"'),
        ("KCI", 'character 3 is a capital "I"'),
        ("C12H10C1N3O", "character 8 is a one"),
        ("CaC12", "character 4 is a one"),
        ("CUSO4", 'a capital "U"'),
    ],
)
def test_a_character_that_only_looks_right_is_named(text, words):
    with pytest.raises(UserError, match=words):
        checked_formula(text)


@pytest.mark.parametrize("formula", ["C12H10ClN3O", "Na2B4O7.10H2O", "C21H20O10", "C27H30O16", "C60", "CO(NH2)2"])
def test_a_real_formula_with_such_characters_is_accepted(formula):
    assert checked_formula(formula) == formula


def test_no_built_in_formula_is_taken_for_a_slip():
    forms = [form for each in catalogue.built_in_substances() if each.formula for form in each.forms]
    for form in forms:
        check_characters(form.formula)
    assert {"KH2PO4", "CoCl2.6H2O", "Na2SO4.10H2O"} <= {form.formula for form in forms}
