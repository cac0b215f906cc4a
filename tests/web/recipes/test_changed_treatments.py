"""A planned round's pack and labels, after a treatment is changed or when it is scored blind."""

import pytest

from app.lab.planning.vessels import Vessel
from app.lab.recipes.pack import make_pack
from tests.lab.recipes.helpers import inputs
from tests.web.recipes.flows import DOSES, follow, plan_validation, sheet, submit, values

pytestmark = pytest.mark.slow


def workbook(client, pack, query=""):
    return values(client.request("GET", f"{pack.path}.xlsx{query}").content)


def pack_of(client, entry):
    return submit(client, follow(client, entry, "/pack"), "/setup")


def change(client, entry, treatment, *settings):
    typed = {f"made_{index}": value for index, value in enumerate(settings)}
    assert submit(client, client.get(f"{entry.path}?change={treatment}"), f"/{treatment}", **typed).status == 200


def media_of(planned, made):
    vessels = [
        Vessel(f"R1-{n}", settings, "", n, n, plan if plan != settings else None)
        for n, (plan, settings) in enumerate(zip(planned, made, strict=True), 1)
    ]
    pack = make_pack(inputs("BA (mg/L)", "Photoperiod (h)"), vessels, 25, 100)
    return [(each.number, each.medium, each.codes) for each in pack.treatments]


@pytest.mark.parametrize("dose", [4.0, 0.5, 9.0])
def test_changing_a_treatment_renumbers_no_treatment_or_medium(dose):
    planned = [(float(ba), 16.0) for ba in (1, 2, 3, 4)]
    made = [planned[0], (dose, 16.0), *planned[2:]]
    assert media_of(planned, made) == [(n, f"M{n}", [f"R1-{n}"]) for n in (1, 2, 3, 4)]


def test_a_treatment_that_leaves_a_shared_medium_gets_a_name_of_its_own():
    planned = [(1.0, 8.0), (1.0, 16.0), (2.0, 8.0)]
    made = [(3.0, 8.0), *planned[1:]]
    assert [medium for _, medium, _ in media_of(planned, made)] == ["M1-T1", "M1", "M2"]


def test_printed_labels_still_hold_after_a_treatment_takes_anothers_settings(client):
    entry = plan_validation(client, client.analyse(DOSES))
    pack = pack_of(client, entry)
    before = workbook(client, pack)
    second = client.get(f"{entry.path}?change=2").form("/treatments/2")["made-0"][0]
    change(client, entry, 1, second)
    after = workbook(client, pack)
    assert (after["Labels"], after["Layout"]) == (before["Labels"], before["Layout"])
    assert [row[1] for row in after["Treatments"][1:]] == [before["Treatments"][2][1]] * 2


def test_setup_asks_about_a_new_level_that_a_treatment_was_changed_to(client):
    rows = [(basal, ba, 2 + ba + jar / 9) for basal in ("MS", "LS") for ba in range(3) for jar in (1, 2)]
    entry = plan_validation(client, client.analyse(sheet("Basal medium,BA (mg/L),Shoots", rows)))
    pack = pack_of(client, entry)
    change(client, entry, 1, "B5", "1")
    asked = client.get(pack.path)
    assert asked.path.endswith("/setup")
    assert ["B5"] in asked.forms[0][1].values()
    assert "The basal medium is B5" in submit(client, asked, "/setup").text


def test_blind_labels_in_excel_give_no_treatment_away(client):
    pack = pack_of(client, plan_validation(client, client.analyse(DOSES)))
    book = workbook(client, pack, "?blind=on")
    assert book["Labels"][0] == ["Vessel", "Round"]
    assert "Treatment" not in book["Layout"][0]
    assert [row[0] for row in book["Labels"][1:]] == [f"V1-0{n}" for n in range(1, 7)]
