import io

import openpyxl
import pytest

from app.services import results, validations

NEW, OWN = "/experiments/1/validation/new", "/experiments/1/validation/2"


@pytest.fixture
def waiting(client, analysed):
    """A validation of the pick against a control of no hormone, in three vessels each."""
    form = client.get(NEW).form(NEW) | {"control-0": "0", "control-1": "0", "vessels": "3", "action": "start"}
    return client.post(NEW, form)


def results_of(treatment, shoots):
    return {f"t{treatment}-v{vessel}-r0": str(value) for vessel, value in enumerate(shoots)}


def test_a_control_is_included_by_default_with_advice_on_vessels(client, analysed):
    page = client.get(NEW)
    assert "vessels for each treatment" in page.text
    client.post(NEW, page.form(NEW) | {"action": "start"})
    plan = validations.validation(client.workspace, 1, 2).plan
    assert (len(plan.treatments), len(plan.controls)) == (2, 1)
    assert f"Use {plan.vessels} vessels" in page.text
    assert "Waiting for the results of Validation 1" in client.get("/").text


def test_typed_results_lead_with_the_gain_and_start_a_new_analysis_that_leaves_the_old_one(client, waiting):
    before = results.overview(client.workspace, 1).result
    page = client.post(OWN, waiting.form(OWN) | results_of(0, (5, 5.2, 5.4)) | results_of(1, (1, 1.2, "")))
    assert page.text.index("was better than the control") < page.text.index("Did the predictions hold?")
    results.analysis.cache_clear()
    after = results.overview(client.workspace, 1)
    assert after.result.record.analysis_id == 2
    assert sum(after.result.analysis.fits[0].n) == 41
    assert results.analysis(client.workspace, 1).model_dump_json() == before.analysis.model_dump_json()
    frozen = validations.validation(client.workspace, 1, 2).plan.predictions[0]["Shoots"]
    assert vars(frozen) == pytest.approx(vars(before.recommendations.picks[0].predicted["Shoots"]))


def test_results_are_stored_once(client, waiting):
    form = waiting.form(OWN) | results_of(0, (5, 6))
    client.post(OWN, form)
    assert "no longer waiting" in client.post(OWN, form).text
    assert sum(results.overview(client.workspace, 1).result.analysis.fits[0].n) == 38


def test_a_wrong_box_loses_nothing_that_was_typed(client, waiting):
    page = client.post(OWN, waiting.form(OWN) | results_of(0, (5, "12-15", 6)))
    assert page.status == 422
    assert '"12-15" is not a number' in page.text
    more = client.post(OWN, page.form(OWN) | {"action": "more"}).form(OWN)
    assert [more[f"t0-v{vessel}-r0"] for vessel in range(5)] == [["5"], ["12-15"], ["6"], [""], [""]]


def test_a_control_that_was_made_otherwise_is_still_the_control(client, waiting):
    page = client.post(OWN, waiting.form(OWN) | {"t1-0": "0.1"} | results_of(0, (7, 7.2)) | results_of(1, (3, 3.1)))
    assert "better than the control" in page.text
    assert "BA 0.1 mg/L Control" in page.text


def test_the_scoring_sheet_uploads_with_no_questions_and_a_wrong_file_can_be_undone(client, waiting):
    book = openpyxl.load_workbook(io.BytesIO(client.request("GET", f"{OWN}/sheet.xlsx").content))
    header, *rows = book.worksheets[0].iter_rows()
    column = {cell.value: index for index, cell in enumerate(header)}
    for number, row in enumerate(rows):
        row[column["Shoots"]].value = (8 if row[column["BA (mg/L)"]].value else 2) + number / 10
    book.save(filled := io.BytesIO())
    page = client.analyse(filled.getvalue(), "/experiments/1/uploads?round=2")
    assert (page.path, "better than the control" in page.text) == (OWN, True)
    client.post(next(action for action, *_ in client.get("/experiments/1/data").forms if action.endswith("/undo")))
    assert "Waiting for results" in client.get(OWN).text


def test_an_uploaded_control_at_other_settings_can_be_named(client, waiting):
    sheet = "BA (mg/L),NAA (mg/L),Shoots\n1.1,0,8\n1.1,0,8.3\n0.2,0,4\n0.2,0,4.2\n"
    assert "no telling the gain" in client.analyse(sheet, "/experiments/1/uploads?round=2").text
    assert "BA 1.1 mg/L was better" in client.post(f"{OWN}/control", {"settings": "[0.2,0]"}).text


def test_a_plan_from_an_old_page_is_refused(client, analysed):
    form = client.get(NEW).form(NEW)
    client.post("/experiments/1/analyses")
    assert "have changed since" in client.post(NEW, form | {"action": "start"}).text
