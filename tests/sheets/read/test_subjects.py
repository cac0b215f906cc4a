"""Guessing crop, cultivar and stage, and finding the constants."""

from random import Random

import pytest

from app.lab.trial.subject import Subject
from app.sheets import read
from tests.sheets.helpers import factors, ready, workbook


def sheet(header="BA (mg/L)|Shoots", title="", before=""):
    width = header.count("|") - before.count("|")
    rng = Random(0)
    rows = [f"{before}{dose}" + "".join(f"|{rng.randint(2, 40)}" for _ in range(width)) for dose in (0, 0, 1, 1, 2, 2)]
    return "\n".join([*([title, ""] if title else []), header, *rows])


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Rooting of Pyrus communis 'Conference'", Subject("Pear", "Conference", "rooting")),
        ("Banana cv. Grand Naine Multiplication 2024", Subject("Banana", "Grand Naine", "multiplication")),
        ("Sweet potato on coconut water", Subject("Sweet potato", "", "multiplication")),
        ("Enraizamiento de fresa", Subject("Strawberry", "", "rooting")),
        ("Apple and pear, from Anna's and Jo's jars", Subject("", "", "multiplication")),
        ("Rooting and acclimatisation", Subject()),
    ],
)
def test_a_title_names_the_subject(title, expected):
    assert ready(workbook({"Sheet1": sheet(title=title)})).subject == expected


def test_a_column_is_trusted_before_the_names_of_the_sheet_and_the_file():
    content = workbook({"Callus": sheet("Species|Clone|BA (mg/L)|Shoots", before="Tectona grandis|T7|")})
    assert read(content, "apple_rooting.xlsx").subject == Subject("Tectona grandis", "T7", "callus")
    assert read(workbook({"Data": sheet()}), "apple_rooting.xlsx").subject == Subject("Apple", "", "rooting")


@pytest.mark.parametrize(
    ("header", "stage"),
    [
        ("IBA (mg/L)|Rooting (%)|Root length (cm)|Shoot length (cm)", "rooting"),
        ("BA (mg/L)|Shoots|Contamination (%)", "multiplication"),
        ("NaOCl (%)|Shoots", "sterilisation"),
        ("BA (mg/L)|Shoots|Roots", ""),
        ("BA (mg/L)|Fresh weight (g)", ""),
    ],
)
def test_the_columns_tell_the_stage_or_leave_it_open(header, stage):
    assert ready(workbook({"Sheet1": sheet(header)})).subject.stage == stage


def test_constants_are_settings_with_their_units_and_no_factors():
    header = "Date|Cultivar|Medium|Sucrose (g/L)|pH|BA (mg/L)|Shoots"
    found = ready(workbook({"Sheet1": sheet(header, before="2024-03-01|Bosc|MS|30|5.8|")}))
    assert factors(found) == ["BA (mg/L)"]
    assert list(map(str, found.constants)) == ["Cultivar Bosc", "Medium MS", "Sucrose 30 g/L", "pH 5.8"]
    assert [each.factor.given for each in found.constants] == [True, False, False, False]
