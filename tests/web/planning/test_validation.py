import io

import openpyxl
import pytest

from app.services.analysis import results
from app.services.planning import rounds, validations
from tests.web import steps

pytestmark = pytest.mark.slow

NEW, OWN, GRID = "/experiments/1/validation/new", "/experiments/1/validation/2", "/experiments/1/rounds/2"
CONTROL, PICK = 1, 2


@pytest.fixture
def waiting(client, analysed):
    """A validation of the pick against a control of no hormone, in three vessels each."""
    form = client.get(NEW).form(NEW) | {"control-0": "0", "control-1": "0", "vessels": "3", "action": "start"}
    return client.post(NEW, form)


def boxes(client, treatment, shoots):
    return steps.boxes(client, GRID, treatment, shoots)


def finish(client, pick, control=()):
    """Type results and close the scoring, though some vessels may have none."""
    typed = boxes(client, PICK, pick) | boxes(client, CONTROL, control)
    return client.post(f"{GRID}/results", typed | {"action": "finish-even-so"})


def filled_sheet(client):
    book = openpyxl.load_workbook(io.BytesIO(client.request("GET", f"{GRID}/sheet.xlsx").content))
    header, *rows = book.worksheets[0].iter_rows()
    column = {cell.value: index for index, cell in enumerate(header)}
    for number, row in enumerate(rows):
        row[column["Shoots"]].value = (8 if row[column["BA (mg/L)"]].value else 2) + number / 10
    book.save(filled := io.BytesIO())
    return filled.getvalue()


def test_a_control_is_included_by_default_with_advice_on_vessels(client, analysed):
    page = client.get(NEW)
    assert "vessels for each treatment" in page.text
    client.post(NEW, page.form(NEW) | {"action": "start"})
    plan = validations.validation(client.workspace, 1, 2).plan
    assert (len(plan.treatments), len(plan.controls)) == (2, 1)
    assert f"Use {plan.vessels} vessels" in page.text
    assert "Validation 1 is ready to set up" in client.get("/").text
    client.post(f"{GRID}/dates", {"started": "2030-01-01", "due": "2030-02-12"})
    assert "Validation 1 is due to be scored on 12 Feb 2030" in client.get("/").text


def test_typed_results_lead_with_the_gain_and_start_a_new_analysis_that_leaves_the_old_one(client, waiting):
    before = results.overview(client.workspace, 1).result
    page = finish(client, (5, 5.2, 5.4), (1, 1.2, ""))
    assert page.text.index("was better than the control") < page.text.index("Did the predictions hold?")
    results.analysis.cache_clear()
    after = results.overview(client.workspace, 1)
    assert after.result.record.analysis_id == 2
    assert sum(after.result.analysis.fits[0].n) == 41
    assert results.analysis(client.workspace, 1).model_dump_json() == before.analysis.model_dump_json()
    frozen = validations.validation(client.workspace, 1, 2).plan.predictions[0]["Shoots"]
    assert vars(frozen) == pytest.approx(vars(before.recommendations.picks[0].predicted["Shoots"]))


def test_results_are_stored_once(client, waiting):
    finish(client, (5, 6))
    finish(client, (5, 6))
    assert sum(results.overview(client.workspace, 1).result.analysis.fits[0].n) == 38


def test_each_box_is_saved_as_it_is_typed_and_nothing_is_judged_until_the_end(client, waiting):
    for name, value in boxes(client, PICK, (5, 6)).items():
        client.post(f"{GRID}/box", {name: value})
    page = client.get(OWN)
    assert (page.path, "2 of 6 vessels scored" in page.text) == (GRID, True)
    own_sheet = "BA (mg/L),NAA (mg/L),Shoots\n1.1,0,8\n0,0,2\n"
    assert "already has some results" in client.analyse(own_sheet, "/experiments/1/uploads?round=2").text
    assert "better than the control" in finish(client, (), (1, 1.2)).text


def test_a_wrong_box_loses_nothing_that_was_typed(client, waiting):
    page = finish(client, typed := ("5", "12-15", "6"))
    assert (page.status, '"12-15" is not a number' in page.text) == (422, True)
    assert [page.form("/results")[name] for name in boxes(client, PICK, typed)] == [[value] for value in typed]


@pytest.mark.parametrize("said", ["before", "between", "after"])
def test_a_control_that_was_made_otherwise_is_still_the_control(client, waiting, said):
    def say(when):
        if when == said:
            form = client.get(f"{GRID}?change={CONTROL}").form(f"/treatments/{CONTROL}")
            client.post(f"{GRID}/treatments/{CONTROL}", form | {"made-0": "0.1"})

    say("before")
    client.post(f"{GRID}/results", boxes(client, CONTROL, (3,)))
    say("between")
    finish(client, (7, 7.2), (3, 3.1))
    say("after")
    page = client.get(OWN)
    assert "better than the control" in page.text
    assert "BA 0.1 mg/L Control" in page.text
    assert {row.settings for row in rounds.show(client.workspace, 1, 2).rows if row.results["Shoots"].value < 4} == {
        (0.1, 0)
    }


def test_a_sheet_that_was_printed_before_a_change_of_settings_follows_it(client, waiting):
    sheet = filled_sheet(client)
    client.post(f"{GRID}/treatments/{CONTROL}", {"made-0": "0.1", "made-1": "0"})
    client.upload(sheet, f"{GRID}/upload", "scores.xlsx")
    assert "BA 0.1 mg/L Control" in finish(client, ()).text


def test_recipes_and_sheets_follow_a_change_of_settings_and_keep_the_treatments_numbers(client, waiting):
    client.post(f"{GRID}/treatments/{CONTROL}", {"made-0": "1.9", "made-1": "0"})
    setup = client.get(f"{GRID}/pack")
    client.post(setup.path, setup.form(""))
    book = openpyxl.load_workbook(io.BytesIO(client.request("GET", f"{GRID}/pack.xlsx").content))
    assert (CONTROL, "BA 1.9 mg/L") in [row[:2] for row in book["Treatments"].values]
    scoring = openpyxl.load_workbook(io.BytesIO(filled_sheet(client))).worksheets[0]
    assert [ba for _, number, ba, *_ in scoring.values if number == CONTROL] == [1.9] * 3


def test_rows_with_no_vessel_codes_follow_a_change_of_settings_too(client, waiting):
    client.analyse("BA (mg/L),NAA (mg/L),Shoots\n1.1,0,8\n1.1,0,8.3\n0,0,4\n0,0,4.2\n", f"{GRID}/upload")
    client.post(f"{GRID}/treatments/{CONTROL}", {"made-0": "0.1", "made-1": "0"})
    assert "BA 0.1 mg/L Control" in client.get(OWN).text


def test_a_vessel_beyond_the_plan_can_be_scored(client, waiting):
    assert "V1-07" in client.post(f"{GRID}/treatments/{PICK}", {"action": "vessel"}).text
    assert "(n = 4)" in finish(client, (7, 7.2, 7.1, 6.9), (3, 3.1)).text


def test_lost_vessels_are_named_beside_the_gain(client, waiting):
    lost = {name.replace("r0", "lost"): cause for name, cause in boxes(client, PICK, ("", "Died", "Died")).items()}
    client.post(f"{GRID}/results", lost)
    assert "lost 2 of its 3 vessels (died)" in finish(client, (7,), (3, 3.1)).text


def test_the_scoring_sheet_uploads_with_no_questions(client, waiting):
    assert "6 of 6 vessels scored" in client.upload(filled_sheet(client), f"{GRID}/upload", "scores.xlsx").text
    assert "better than the control" in finish(client, ()).text


def test_a_wrong_file_can_be_undone(client, waiting):
    page = client.analyse("BA (mg/L),NAA (mg/L),Shoots\n1.1,0,8\n0,0,2\n", f"{GRID}/upload")
    assert page.path == OWN
    client.post(next(action for action, *_ in client.get("/experiments/1/data").forms if action.endswith("/undo")))
    assert "0 of 6 vessels scored" in client.get(OWN).text


def test_an_uploaded_control_at_other_settings_can_be_named(client, waiting):
    sheet = "BA (mg/L),NAA (mg/L),Shoots\n1.1,0,8\n1.1,0,8.3\n0.2,0,4\n0.2,0,4.2\n"
    assert "no telling the gain" in client.analyse(sheet, "/experiments/1/uploads?round=2").text
    assert "BA 1.1 mg/L was better" in client.post(f"{OWN}/control", {"settings": "[0.2,0]"}).text


def test_a_plan_from_an_old_page_is_refused(client, analysed):
    form = client.get(NEW).form(NEW)
    client.post("/experiments/1/analyses")
    assert "have changed since" in client.post(NEW, form | {"action": "start"}).text
