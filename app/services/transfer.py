"""Exporting an experiment whole, and importing it on another installation."""

import logging

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.errors import TooLargeError, UnreadableFileError
from app.lab.bench.setup import Setup
from app.lab.bench.shelf import Shelf
from app.lab.bench.travelling import adopt, definitions
from app.services.bench import shelves
from app.services.bench.recipes import stored_setup
from app.services.trying_out import try_out
from app.services.workspace import Workspace, get
from app.storage import archive
from app.storage.tables import Experiment

SUFFIX = ".explant"


def export(workspace: Workspace, experiment_id: int) -> tuple[bytes, str]:
    """The file, and a name for it."""
    with workspace.session() as db:
        # The lock keeps a change from landing between two tables. It is rolled back, since nothing has changed.
        updated_at = get(db, Experiment, experiment_id).updated_at
        experiment = workspace.lock(db, experiment_id)
        experiment.updated_at = updated_at
        db.flush()
        name, tables, record = experiment.name, archive.dump(db, experiment_id), stored_setup(db, experiment_id)
        brought = definitions(shelves.load(db), Setup.model_validate(record.content)) if record else Shelf()
    return archive.pack(
        tables, brought.model_dump(mode="json", include={"substances", "media", "groups"})
    ), name + SUFFIX


def import_(workspace: Workspace, data: bytes) -> int:
    """Add the file's experiment beside the others, or change nothing. Returns its id."""
    tables, brought = archive.unpack(data)
    try:
        try_out(tables)
        with workspace.session.begin() as db:
            experiment = get(db, Experiment, archive.restore(db, tables))
            _adopt(db, experiment, Shelf.model_validate(brought))
            return experiment.id
    except (UnreadableFileError, TooLargeError, OperationalError):
        raise
    except Exception as error:  # A file can be wrong in any way that the code which reads it can fail.
        logging.getLogger(__name__).info("An import was refused", exc_info=True)
        raise archive.damaged() from error


def _adopt(db: Session, experiment: Experiment, brought: Shelf) -> None:
    record = stored_setup(db, experiment.id)
    if record is None:
        return

    def with_entries(shelf: Shelf) -> Shelf:
        setup = Setup.model_validate(record.content)
        shelf, renamed = adopt(shelf, brought, setup)
        if renamed != setup:
            record.content = renamed.model_dump(mode="json")
        return shelf

    shelves.alter(db, with_entries)
