import pytest

from app.errors import UserError
from app.sheets.read.settings_file import read_treatments
from tests.sheets.helpers import ready, workbook

MIXED = "Cultivar,BA (mg/L),Sucrose (g/L),Shoots\nA,0,20,1\nA,1,30,4\nB,0,30,2\nB,1,20,5"
HEADER = "Cultivar,BA (mg/L),Sucrose (g/L)"
DOSE = "BA (mg/L),Shoots\n0,1\n1,4"
LIGHT = "Light source,Shoots\nCool white,1\nRed LED,4"


def treatments(trial, settings):
    return read_treatments(settings.encode() if isinstance(settings, str) else settings, "at", ready(trial).trial)


@pytest.mark.parametrize(
    ("trial", "settings", "expected"),
    [
        (MIXED, f"{HEADER}\nB,2,25", [("B", 2, 25)]),
        (MIXED, f"{HEADER}\nB,2,25\nA,0,20\n\nB,2,25", [("B", 2, 25), ("A", 0, 20), ("B", 2, 25)]),
        (MIXED, "To try\nSucrose (%),Notes,BAP (µM),Cultivar\n3,,4.44,b", [("B", 1, 30)]),
        (MIXED, MIXED, [("A", 0, 20), ("A", 1, 30), ("B", 0, 30), ("B", 1, 20)]),
        (DOSE, "BA (mg/L)\n0,5\n0,5\n2", [(0.5,), (0.5,), (2,)]),
        (DOSE, "BA (mg/L),Notes\n1,\n2,\n3,too high?", [(1,), (2,), (3,)]),
        (DOSE, "BA (mg/L),Shoots\n2,\n1,", [(2,), (1,)]),
        (DOSE, workbook({"Next": "|BA (mg/L)\n|2\n|1"}), [(2,), (1,)]),
        (DOSE, "Medium,Notes\nMS + 2 mg/L BA,first\nMS + 1 mg/L BA,second", [(2,), (1,)]),
        (LIGHT, "Light source\nRed LED\nCool white\nRed LED", [("Red LED",), ("Cool white",), ("Red LED",)]),
        (LIGHT, workbook({"Next": "Light source\nRed LED"}), [("Red LED",)]),
        ("Immersion time,Contamination (%)\n5,50\n10,20", "Immersion time\n7\n7", [(7,), (7,)]),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) else None,
)
def test_every_row_is_read_in_order(trial, settings, expected):
    assert treatments(trial, settings) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("Cultivar,BA (mg/L)\nA,1", 'no column for "Sucrose'),
        (f"{HEADER}\nA,1,20\nB,,", "is empty"),
        (f"{HEADER}\nA,some,20\nA,1,20", "cell B2"),
    ],
)
def test_row_that_is_incomplete_is_refused_and_never_skipped(settings, message):
    with pytest.raises(UserError, match=message):
        treatments(MIXED, settings)
