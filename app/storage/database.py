"""Opening the database, and bringing its schema up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from pydantic_core import from_json
from sqlalchemy import URL, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from app.errors import UserError
from app.resources import MIGRATIONS
from app.settings import Installation

UPGRADE_LOCK = int.from_bytes(b"explant")


def database_url(installation: Installation) -> URL:
    if not installation.database_url:
        return URL.create("sqlite", database=str(installation.data.resolve() / "explant.sqlite3"))
    try:
        url = make_url(installation.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or not url.drivername.startswith("postgres"):
        raise UserError(
            "This is not a Postgres URL.", "Write it as postgresql://USER@HOST/NAME.", "EXPLANT_DATABASE_URL"
        )
    return url.set(drivername="postgresql+psycopg")


def open_engine(url: URL) -> Engine:
    # Pydantic's parser is twice as fast as the standard library's.
    create = partial(create_engine, url, hide_parameters=True, json_deserializer=from_json)
    if url.get_backend_name() != "sqlite":
        return create(pool_pre_ping=True, pool_size=10, max_overflow=30)
    engine = create(connect_args={"timeout": 60}, pool_size=20, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA journal_mode = WAL")  # Pages go on reading while a worker writes.

    return engine


@contextmanager
def exclusive(engine: Engine) -> Iterator[None]:
    """Keep machines that start together from migrating one Postgres database at once."""
    if engine.dialect.name == "sqlite":
        yield
        return
    # Outside any transaction, and never waiting in one: the queue's migrations wait for all open transactions to end.
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        while not connection.scalar(select(func.pg_try_advisory_lock(UPGRADE_LOCK))):
            time.sleep(0.2)
        try:
            yield
        finally:
            connection.execute(select(func.pg_advisory_unlock(UPGRADE_LOCK)))


def alembic_config(migrations: Path = MIGRATIONS) -> Config:
    config = Config()
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    return config


def upgrade(engine: Engine, migrations: Path = MIGRATIONS) -> None:
    """Migrate to this release's schema, after copying a SQLite file. A newer database is left untouched."""
    config = alembic_config(migrations)
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    with engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == known[0]:
        return
    if current and current not in known:
        raise UserError("The database was written by a newer Explant.", "Upgrade Explant to open it.")
    if current and engine.dialect.name == "sqlite":
        path = str(engine.url.database)
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(f"{path}.{current}.backup")) as copy:
            source.backup(copy)
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # Its driver would commit each schema change alone.
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
