"""Scoring a round in the grid and by its sheet, and what then counts."""

from datetime import datetime

import pytest

from app.services.planning import validations
from tests.support import PEAKED
from tests.web.steps import HOME, boxes, edit_row, plan_validation, planned, submit, table, undo, upload_sheet, values

pytestmark = pytest.mark.slow

CONTROL, PICK = 1, 2


def test_a_lost_vessel_counts_for_nothing_whatever_was_typed_for_it(client, grid):
    control = boxes(client, grid, CONTROL, (4, 5, 4, 14))
    client.post(f"{grid}/box", boxes(client, grid, PICK, (7, 8, 7, 6)) | control)
    page = client.post(f"{grid}/results", {[*control][-1].replace("r0", "lost"): "Mislabelled", "action": "finish"})
    (gain,) = (
        t.results["Shoots"].gain for t in validations.validation(client.workspace, 1, 2).outcome.treatments if t.finding
    )
    assert (gain.difference, gain.finding) == (pytest.approx(7 - 13 / 3), "better")
    assert "was better than the control" in page.text
    assert "excluded: vessel lost (Mislabelled)" in client.get(f"{HOME}/data").text
    undo(client, "Finished scoring")
    undo(client, "lost (Mislabelled)")
    assert "vessel lost" not in client.get(f"{HOME}/data").text


@pytest.mark.parametrize("word", ["no", "No", "-", 0, "n/a"])
def test_a_no_in_the_lost_column_is_no_loss(client, grid, word):
    upload_sheet(client, grid, lambda index, _: {"Shoots": index, "Lost (cause)": word if index else "yes"})
    assert planned(client, grid).lost == {"V1-01": "yes"}


def test_a_count_typed_over_a_share_keeps_its_total(client, grid):
    client.post(f"{grid}/box", {"v1-r1": "5/10"})
    client.post(f"{grid}/box", {"v1-r1": "4"})
    assert values(client, grid)["V1-01"] == {"Browning (%)": "4/10"}
    edit_row(client, 37, r1="3")
    assert values(client, grid)["V1-01"] == {"Browning (%)": "3/10"}
    edit_row(client, 37, r1="4%")
    assert values(client, grid)["V1-01"] == {"Browning (%)": "4"}


def test_notes_in_a_sheet_are_kept_and_shown(client, grid):
    page = upload_sheet(client, grid, lambda index, _: {"Shoots": 3, "Notes": "<i>callus</i>"} if not index else {})
    assert page.form("/results")["v1-note"] == ["<i>callus</i>"]
    assert "<i>callus</i>" in client.get(f"{HOME}/data").text
    assert "<i>callus</i>" in table(client, f"{HOME}/data.csv")[-1]["Notes"]


def test_another_experiments_sheet_with_the_same_codes_is_refused(client, grid):
    other = client.analyse(PEAKED).path
    theirs = submit(client, f"{other}/validation/new", control_0="0", control_1="0", vessels="4", action="start").path
    assert "for another round" in upload_sheet(client, theirs, lambda *_: {"Shoots": 1}, to=grid).text
    assert not values(client, grid)


@pytest.mark.parametrize(
    ("column", "cell", "why"),
    [
        ("Shoots", "1O", '"1O" is not a number'),
        ("Shoots", -3, "too low"),
        ("Browning (%)", 150, "too high"),
        ("Browning (%)", "150%", "too high"),
        ("Browning (%)", datetime(2030, 3, 5), "is a date"),
    ],
)
def test_a_wrong_cell_is_named_and_nothing_is_stored(client, grid, column, cell, why):
    page = upload_sheet(client, grid, lambda index, _: {"Shoots": 2} | ({column: cell} if index == 1 else {}))
    assert (page.status, why in page.text, f"cell {'E' if column == 'Shoots' else 'F'}3" in page.text) == (
        422,
        True,
        True,
    )
    assert not values(client, grid)


def test_a_sheet_with_a_column_added_and_its_settings_removed_is_taken(client, grid):
    def score(index, _):
        cells = {"BA (mg/L)": None, "NAA (mg/L)": None, "Roots": index}
        return cells | ({"Shoots": index} if index else {"Lost (cause)": "mites"})

    assert upload_sheet(client, grid, score).path == grid
    assert values(client, grid)["V1-02"] == {"Shoots": "1", "Roots": "1"}
    assert planned(client, grid).lost == {"V1-01": "mites"}
    undo(client, "Added results")
    assert (values(client, grid), planned(client, grid).lost) == ({}, {})
    assert "Roots" not in table(client, f"{HOME}/data.csv")[0]


def test_undoing_a_clearing_never_gives_a_vessel_two_rows(client, grid):
    for typed in ("3", "", "5"):
        client.post(f"{grid}/box", {"v1-r0": typed})
    refused = undo(client, "to not measured")
    assert (refused.status, "scored Shoots as 5" in refused.text) == (409, True)
    undo(client, "scored Shoots as 5")
    undo(client, "changed Shoots from 3 to not measured")
    assert [row.results["Shoots"].value for row in planned(client, grid).rows] == [3]
    assert client.get(grid).form("/results")["v1-r0"] == ["3"]


def test_finishing_with_few_results_asks_and_can_be_reopened(client, grid):
    asked = client.post(f"{grid}/results", {"v1-r0": "3", "action": "finish"})
    assert "7 of the 8 vessels are neither scored nor marked as lost" in asked.text
    assert planned(client, grid).round.status == "growing"
    client.post(f"{grid}/results", {"action": "finish-even-so"})
    assert planned(client, grid).round.status == "scored"
    submit(client, grid, "/reopen")
    assert planned(client, grid).round.status == "growing"


def test_a_treatment_keeps_its_number_when_it_takes_anothers_settings(client, grid):
    before = {vessel.code: vessel.treatment for vessel in planned(client, grid).vessels}
    ba, naa = planned(client, grid).treatments[PICK].made
    submit(client, f"{grid}?change={CONTROL}", f"/treatments/{CONTROL}", made_0=ba, made_1=naa)
    assert {vessel.code: vessel.treatment for vessel in planned(client, grid).vessels} == before
    assert "2 treatments in 8 vessels" in client.get(grid).text


@pytest.mark.parametrize("level", ["Ka\u200dvita", "Will\u00adiams"])
def test_a_level_with_an_invisible_character_can_be_planned_and_validated(client, level):
    rows = "".join(f"{name},{ba},{3 + ba + jar / 5}\n" for name in (level, "B") for ba in (0, 1, 2) for jar in (0, 1))
    client.analyse(f"Basal medium,BA (mg/L),Shoots\n{rows}")
    assert submit(client, f"{HOME}/next").path == f"{HOME}/rounds/2"
    assert plan_validation(client, chosen=f'["{level}",1]') == f"{HOME}/rounds/3"
