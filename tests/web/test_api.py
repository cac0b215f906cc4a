import pytest

from tests.support import PEAKED, run_jobs

HOME = "/api/experiments/1"
PICK, CONTROL = {"BA (mg/L)": 1, "NAA (mg/L)": 0}, {"BA (mg/L)": 0, "NAA (mg/L)": 0}


@pytest.fixture
def api(client):
    def call(method, path, status=200, **arguments):
        response = client.request(method, path, **arguments)
        assert response.status_code == status, response.text
        run_jobs(client.workspace)
        return response.json()

    return call


@pytest.mark.both_databases
def test_a_script_can_do_what_the_pages_do(api):
    sheet = PEAKED.replace("Shoots", "Callus")
    upload = api("POST", "/api/uploads", 201, files={"file": ("trial.csv", sheet.encode())})
    assert "error" in api("POST", "/api/uploads/1/analyse", 422)
    assert api("PUT", "/api/uploads/1/answers", json={"replies": {upload["questions"][0]["key"]: "maximize"}})["ready"]
    assert api("POST", "/api/uploads/1/analyse?name=Pear", 202)["busy"]
    assert [each["name"] for each in api("GET", "/api/experiments")] == ["Pear"]
    api("PUT", f"{HOME}/goals", 202, json={"limits": [{"names": ["BA (mg/L)"], "side": "<=", "value": 0.3}]})
    assert api("GET", HOME)["result"]["recommendations"][0]["settings"]["BA (mg/L)"] == 0.3
    (guess,) = api("POST", f"{HOME}/predictions", json={"treatments": [PICK]})
    assert guess["predicted"]["Callus"]["mean"] == pytest.approx(8.24, abs=0.2)
    assert len(api("GET", f"{HOME}/suggestions?count=4")["treatments"]) == 4

    planned = api("POST", f"{HOME}/validations", 201, json={"treatments": [PICK], "control": CONTROL})
    rows = [
        {"settings": s, "results": {"Callus": v + e}} for s, v in ((PICK, 8.2), (CONTROL, 2.6)) for e in (-0.1, 0.1)
    ]
    outcome = api("POST", f"{HOME}/validations/{planned['number']}/results", json={"rows": rows})
    assert (outcome["finding"], outcome["treatments"][0]["results"]["Callus"]["held"]) == ("better", True)
    assert api("GET", HOME)["result"]["analysis_id"] == 2


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/predictions", {"treatments": [{"BA (mg/L)": 1}]}),
        ("POST", "/predictions", {"treatments": [PICK | {"BA (mg/L)": "one"}]}),
        ("POST", "/predictions", {"treatment": []}),
        ("POST", "/analyses", {"model": "forest"}),
        ("POST", "/analyses", {"modle": "gp"}),
        ("POST", "/analyses", {"box_cox": ["Shots"]}),
        ("PUT", "/goals", {"limits": [{"names": ["Sucrose"], "side": "<=", "value": 3}]}),
        ("PUT", "/goals", {"limits": [{"names": [], "side": "<=", "value": 3}]}),
        ("PUT", "/goals", {"aims": {"Shots": {"goal": "minimize"}}}),
    ],
)
def test_a_mistake_gets_a_json_error(api, analysed, method, path, body):
    assert api(method, HOME + path, 422, json=body)["error"]


def test_the_reference_page_lists_every_path_and_loads_nothing_from_elsewhere(client, api):
    page = client.get("/api")
    assert all(path in page.text for path in api("GET", "/api/openapi.json")["paths"])
    assert "//" not in page.response.text
