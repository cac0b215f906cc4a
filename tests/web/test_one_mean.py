"""A treatment shows the same observed mean wherever it appears."""

import csv
import io
import re

import pytest

from app.services.planning import rounds, validations
from tests.web.steps import charts

pytestmark = pytest.mark.both_databases

HOME = "/experiments/1"
JARS = [(4, 10), (5, 10), (2, 8), (0, 3)]
UNEQUAL = "Medium,Jar,Rooted\n" + "".join(
    f"{medium},{jar},{count}/{total}\n"
    for medium, jars in {"MS": JARS, "WPM": [(1, 10), (0, 9), (1, 8), (1, 5)], "DKW": [(0, 9), (1, 7), (0, 8)]}.items()
    for jar, (count, total) in enumerate(jars, 1)
)
POOLED = pytest.approx(1100 / 31, abs=1e-3)


def table(client, name):
    return list(
        csv.DictReader(io.StringIO(client.request("GET", f"{HOME}/tables/{name}.csv").content.decode("utf-8-sig")))
    )


def start_validation(client, **changes):
    form = client.get(f"{HOME}/validation/new").form("/validation/new")
    return client.post(f"{HOME}/validation/new", form | {"action": "start", "vessels": "4"} | changes).path


def test_unequal_jars_are_11_of_31_everywhere(client):
    check = client.upload(UNEQUAL)
    answer = client.post(check.path, check.form(check.path) | {"action": "analyse"})
    for page in (check, answer, client.get(f"{HOME}/data"), client.get(f"{HOME}/trade-offs")):
        dots = charts(page)[0]["data"][0]
        assert (dots["x"][0], dots["error_x"]["array"][0]) == (POOLED, pytest.approx(7.586, abs=0.01))
    assert max(charts(client.get(f"{HOME}/models"))[0]["data"][1]["x"]) == POOLED
    assert "35.5% of 31" in answer.text
    assert "35.5 ± 7.6% of 31" in client.get(f"{HOME}/report").text
    assert "35.5%" in client.get(f"{HOME}/data").text.replace(" ± 7.6", "")
    assert "35.5%" in client.get(f"{HOME}/next").text
    for name, column in (("means", "Rooted (%)"), ("recommendations", "Rooted (%) observed")):
        assert float(next(row for row in table(client, name) if row["Medium"] == "MS")[column]) == POOLED


def test_a_validation_pools_its_jars_and_its_report_follows_its_scoring(client):
    client.analyse(UNEQUAL)
    path = start_validation(client, chosen='["MS"]', **{"control-0": "DKW"})
    jars = {("MS",): iter(JARS), ("DKW",): iter([(0, 10)] * 4)}
    vessels = rounds.show(client.workspace, 1, 2).vessels
    typed = {f"v{each.position}-r0": "{}/{}".format(*next(jars[each.settings])) for each in vessels}

    client.post(f"{path}/results", client.get(path).form("/results") | dict(list(typed.items())[:3]))
    assert "3 of 8 vessels scored" in client.get(path).text
    assert "3 of 8 vessels scored" in client.get(f"{HOME}/report").text

    client.post(f"{path}/results", client.get(path).form("/results") | typed | {"action": "finish"})
    assert validations.validation(client.workspace, 1, 2).outcome.treatments[0].results["Rooted"].observed == POOLED
    assert "35.5% of 31" in client.get(f"{HOME}/validation/2").text
    assert float(table(client, "validations")[0]["Observed"]) == POOLED


def test_a_mean_that_allows_for_rounds_is_called_an_estimate_beside_the_observed_one(client):
    rounds_ = {1: {"MS": 4, "WPM": 5, "DKW": 3}, 2: {"MS": 14, "B5": 19, "DKW": 13}}
    rows = [
        f"{number},{medium},{mean + noise}\n"
        for number, means in rounds_.items()
        for medium, mean in means.items()
        for noise in (-0.5, 0, 0.5)
    ]
    answer = client.analyse("Round,Medium,Shoots\n" + "".join(rows))
    assert re.search(r"Estimate 90% range Observed Shoots 1[0-4]\.\d \S+ to \S+ 19\.0 ", answer.text)
    assert max(charts(answer)[0]["data"][0]["x"]) == 19
    assert charts(client.get(f"{HOME}/models"))[0]["layout"]["xaxis"]["title"]["text"] == "Adjusted Shoots"
    assert table(client, "recommendations")[0]["Results are"].startswith("estimated")


def test_a_printed_mean_keeps_its_digits_and_gains_no_n(client):
    answer = client.analyse("Medium,Shoots\nMS,58 ± 2\nWPM,12.47 ± 0.04\nDKW,30 ± 3\n")
    report = client.get(f"{HOME}/report").text
    assert "MS 58 ± 2 WPM 12.47 ± 0.04" in report
    assert "None" not in report
    assert "(n =" not in answer.text + report
