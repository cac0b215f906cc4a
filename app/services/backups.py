"""Backing up and restoring. A backup is a SQLite file, so the migrations that open an old database open it too."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Engine, NullPool, create_engine, inspect, select
from sqlalchemy.exc import DatabaseError

from app.errors import ConflictError, UnreadableFileError, UserError
from app.services import jobs
from app.services.workspace import Workspace
from app.storage.copying import copy_records, is_empty
from app.storage.database import upgrade
from app.storage.tables import Job


@contextmanager
def _scratch(folder: Path, shown: Path) -> Iterator[tuple[Path, Engine]]:
    try:
        with TemporaryDirectory(dir=folder) as scratch:
            file = Path(scratch) / "backup.sqlite3"
            file.touch(mode=0o600)  # It holds the lab's data and password hashes.
            yield file, create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool)
    except OSError as error:
        raise UserError(f"The file can't be used ({error.strerror}).", "Check its name.", str(shown)) from None


def back_up(workspace: Workspace, path: Path) -> None:
    """The file appears only once it is whole."""
    if path.exists():
        raise ConflictError("There is already a file of that name.", "Choose another.", str(path))
    with _scratch(path.parent, path) as (file, engine):
        upgrade(engine)
        with engine.begin() as connection:
            copy_records(workspace.engine, connection)
        file.replace(path)


def restore(workspace: Workspace, path: Path) -> None:
    """All or nothing, and only into an empty database, so that a restore can't destroy anything."""
    with _scratch(workspace.installation.data, path) as (file, engine):
        shutil.copyfile(path, file)
        try:
            with engine.connect() as connection:
                is_sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
                tables = inspect(connection).get_table_names() if is_sound else []
        except DatabaseError:
            tables = []
        if not {"alembic_version", "experiments"} <= set(tables):
            raise UnreadableFileError("This is not an Explant backup, or it is damaged.", "", str(path))
        upgrade(engine)
        with workspace.session.begin() as db:
            if not is_empty(db.connection()):
                fix = "Restore into a new data folder or a new database, and then point Explant at it."
                raise ConflictError("This installation already holds data.", fix)
            copy_records(engine, db.connection())
            for job in db.scalars(select(Job).where(jobs.ACTIVE)).all():
                jobs.send(workspace, db, job)
