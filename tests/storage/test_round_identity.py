"""A stored round is known by its number. Its name is only for showing."""

from sqlalchemy import update

from app.lab.trial.replicates import replicates
from app.storage import snapshots, trials
from app.storage.tables import Experiment, Round
from tests.web.steps import HOME

TWO_ROUNDS = "Round,BA (mg/L),Jar,Shoots\n1,0,1,2\n1,1,1,5\n2,0,1,3\n2,1,1,7\n"


def test_rounds_stay_apart_and_stay_themselves_whatever_they_are_called(client):
    client.runs_jobs = False
    client.analyse(TWO_ROUNDS)
    with client.workspace.session.begin() as db:
        before = trials.load(db, db.get(Experiment, 1))
        db.execute(update(Round).values(name="Spring"))
        db.get(Experiment, 1).data_version += 1
    with client.workspace.session() as db:
        after = trials.load(db, db.get(Experiment, 1))

    assert {str(row.round) for row in after.observations} == {"Spring"}
    assert after == before
    for trial in (after, snapshots.load(snapshots.dump(after))):
        assert [each.value for each in replicates(trial, "Shoots")] == [2, 3, 5, 7]
    page = client.get(f"{HOME}/data?round=2").text
    assert (page.count("Spring 2 rows"), page.count("Edit Spring")) == (2, 2)
