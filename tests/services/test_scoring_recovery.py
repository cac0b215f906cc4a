"""The scorings that release 0.1.0 dropped come back from the stored file, where that changes nothing that counts."""

import gzip
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import select

from app.services.experiments import scoring_recovery
from app.services.workspace import Workspace
from app.settings import Installation
from app.storage import trials
from app.storage.tables import Experiment, ObservationRecord, Round, Upload
from tests.storage.test_releases import EVERY_RECORD, RELEASES, WAYS, opened, serving
from tests.web.steps import HOME, edit_row, submit, table, undo


def first_round(client):
    return [row for row in table(client, f"{HOME}/data.csv") if row["Round"] == "Round 1"]


def assert_recovered(client):
    rows = first_round(client)
    # Of week 6, a row was removed and one was added.
    assert Counter(row["Scoring name"] for row in rows) == {"Week 2": 24, "Week 4": 24, "Week 6": 24}
    assert [row["Shoots"] for row in rows if row["Vessel"] == "J1"] == ["1.39", "2.78", "4.75"]
    assert [row["Scoring name"] for row in rows if row["NAA (mg/L)"] == "0.4"] == ["Week 2", "Week 4", "Week 6"]
    assert client.get(f"{HOME}/data").text.count("Recovered 48 rows") == 1


@pytest.mark.parametrize("way", WAYS)
def test_a_released_database_regains_its_scorings_once_and_keeps_its_corrections(way, tmp_path, new_installation):
    with opened(EVERY_RECORD, way, tmp_path, new_installation) as client:
        client.workspace.prepare()
        assert_recovered(client)
        undo(client, "from 4.17 to 4.75")
        assert [row["Shoots"] for row in first_round(client) if row["Vessel"] == "J1"] == ["1.39", "2.78", "4.17"]
        undo(client, "from 0.5 to 0.4")
        assert "0.4" not in {row["NAA (mg/L)"] for row in first_round(client)}
        assert "Week 4 counts, in place of Week 6" in submit(client, f"{HOME}/data", "/scoring", scoring="Week 4").text


def test_a_released_export_regains_its_scorings(new_installation):
    with serving(Workspace(new_installation("sqlite"))) as client:
        client.upload(RELEASES / "every-record-1.explant", "/import")
        assert_recovered(client)


@pytest.mark.parametrize(("old", "new"), [(b"J2,6,4.02", b"J2,6,4.03"), (b"Week", b"Jar"), (b",", b"\x00")])
def test_nothing_is_added_if_the_file_does_not_give_the_stored_rows(old, new, tmp_path):
    database = tmp_path / "explant.sqlite3"
    database.write_bytes(gzip.decompress((RELEASES / EVERY_RECORD).read_bytes()))
    with closing(sqlite3.connect(database)) as connection, connection:
        (content,) = connection.execute("SELECT content FROM uploads WHERE id = 1").fetchone()
        connection.execute("UPDATE uploads SET content = ? WHERE id = 1", [content.replace(old, new)])
    workspace = Workspace(Installation(data=tmp_path, database_url=None))
    workspace.prepare()
    with workspace.session() as db:
        assert set(db.scalars(select(ObservationRecord.scored).filter_by(round_id=1))) == {"6", ""}
        assert db.get(Round, 1).scorings is None
        assert not any(db.scalars(select(Upload.may_lack_scorings)))
    workspace.engine.dispose()


LOSSES = "BA (mg/L),Jar,Week,Shoots,Contamination (%)\n0,1,2,1,20\n0,1,6,2,40\n1,2,2,3,60\n1,2,6,4,20\n"


def as_the_first_release_stored_it(client):
    """Only what counted, with each scoring as it was typed."""
    client.runs_jobs = False
    check = client.upload(LOSSES)
    client.request("PUT", "/api/uploads/1/answers", json={"replies": {"losses:Contamination (%)": "highest"}})
    submit(client, check.path, action="analyse")
    with client.workspace.session.begin() as db:
        db.get(Round, 1).scorings, db.get(Upload, 1).may_lack_scorings = None, True
        db.delete(db.get(ObservationRecord, 1))
        for id_, scored, keys in ((2, "6", ("r1", "r2")), (3, "2", ("r2",)), (4, "6", ("r1",))):
            row = db.get(ObservationRecord, id_)
            row.scored, row.results = scored, {key: row.results[key] for key in keys}


def values_after_recovery(workspace):
    scoring_recovery.recover_scorings(workspace.engine)
    with workspace.session() as db:
        scored = trials.load_every_scoring(db, db.get(Experiment, 1))
    return [
        [[each.value for each in row.results.values()] for row in rows]
        for rows in (scored.in_order(), scored.counted.observations)
    ]


def test_rows_that_held_only_a_lasting_loss_are_completed(client):
    as_the_first_release_stored_it(client)
    typed, counting = values_after_recovery(client.workspace)
    assert [sorted(row) for row in typed] == [[1, 20], [2, 40], [3, 60], [4, 20]]
    assert counting == [[2, 40], [60], [4]]


def test_nothing_is_added_if_an_earlier_scoring_would_overrule_a_correction(client):
    as_the_first_release_stored_it(client)
    edit_row(client, 2, r1="0")
    assert values_after_recovery(client.workspace) == [[[2, 0], [60], [4]]] * 2
