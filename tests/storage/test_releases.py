"""What users stored opens whole in every later release. Each file is the database that one release left behind."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from app.services import backups, results
from app.services.workspace import Workspace
from app.settings import Installation
from tests.support import DATA, LocalApp, run_jobs, stored_records

RELEASES = sorted((DATA / "releases").glob("*.sqlite3.gz"))
PASSWORD = "the first release"


def row_counts(file):
    with closing(sqlite3.connect(file)) as old:
        names = [name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: old.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


@pytest.mark.parametrize("way", ["in place", "restored to Postgres"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.name)
def test_a_released_database_opens_whole(release, way, tmp_path, new_installation):
    file = tmp_path / "explant.sqlite3"
    file.write_bytes(gzip.decompress(release.read_bytes()))
    before = row_counts(file)
    if way == "in place":
        workspace = Workspace(Installation(data=tmp_path, database_url=None))
        workspace.prepare()
    else:
        workspace = Workspace(new_installation("postgres"))
        backups.restore(workspace, file)
    after = {name: len(rows) for name, rows in stored_records(workspace.engine).items() if name in before}
    assert after == {name: before[name] for name in after}
    assert all(after.values())

    # A job that the old release queued is still to be done.
    assert "ENQUEUED" in {each.status for each in workspace.queue.list_workflows()}
    old = results.overview(workspace, 1, analysis_id=1).result
    assert old.recommendations.picks[0].predicted["Shoots"].mean == pytest.approx(
        results.own_choice(old.analysis, old.recommendations, old.recommendations.picks[0].settings)
        .predicted["Shoots"]
        .mean
    )
    run_jobs(workspace)

    with LocalApp(workspace) as client:
        client.post("/login", {"name": "admin", "password": PASSWORD})
        tabs = ["", "/trade-offs", "/models", "/explore", "/data", "/next", "/validation", "/rounds/3", "/report"]
        pages = [client.get(f"/experiments/1{tab}{pinned}") for tab in tabs for pinned in ("", "?analysis=1")]
        assert {page.status for page in pages} == {200}
        assert "better than the control" in client.get("/experiments/1/validation/2").text
        assert "excluded Shoots (Jar cracked)" in client.get("/experiments/1/data").text
        assert "The mean, as a baseline" in client.get("/experiments/1/models?analysis=1").text
    workspace.engine.dispose()
