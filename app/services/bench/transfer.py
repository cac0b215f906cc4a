"""Exporting an experiment whole, and importing it on another installation."""

import logging

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.errors import TooLargeError, UnreadableFileError
from app.lab.bench.setup import Setup
from app.lab.bench.shelf import Shelf
from app.lab.bench.travelling import adopt, definitions
from app.lab.comparison import Importance, ModelRow
from app.lab.method import Method
from app.lab.prediction import predict
from app.lab.race import OptimizerRow
from app.lab.replicates import plain_means
from app.reports.report import report
from app.reports.tables import TABLES
from app.services.bench import shelves
from app.services.bench.recipes import stored_setup
from app.services.bench.reporting import TRIAL, gather
from app.services.workspace import Workspace, get
from app.sheets.answers import Answers
from app.storage import archive, trials
from app.storage.goals import load_goals
from app.storage.tables import AnalysisRecord, ComparisonRecord, Experiment, RecommendationRecord, Upload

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
        with workspace.session.begin() as db:
            experiment = get(db, Experiment, archive.restore(db, tables))
            _adopt(db, experiment, Shelf.model_validate(brought))
            _try_out(db, experiment)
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


def _try_out(db: Session, experiment: Experiment) -> None:
    """Read everything as the pages will."""
    trials.check_size(db, experiment)
    trial = trials.load(db, experiment)
    TRIAL.validate_json(TRIAL.dump_json(trial, warnings=False))
    control = [trials.settings_from(experiment, experiment.control)] if experiment.control else []
    for settings in (*trials.treatments(db, experiment).values(), *control):
        if any(
            isinstance(v, str) != (f.kind == "category") or v is None
            for f, v in zip(trial.factors, settings, strict=True)
        ):
            raise archive.damaged()
    for response in trial.responses:
        plain_means(trial, response.name)
    for unique in ("key", "name"):
        values = [getattr(column, unique) for column in (*experiment.factors, *experiment.responses)]
        if len(set(values)) < len(values):
            raise archive.damaged()
    if [round_.number for round_ in experiment.rounds] != list(range(1, len(experiment.rounds) + 1)):
        raise archive.damaged()
    load_goals(experiment)
    Method.model_validate(experiment.method).checked()
    for answers in db.scalars(select(Upload.answers).filter_by(experiment_id=experiment.id)):
        Answers.model_validate(answers)
    rows: dict[str, type[BaseModel]] = {"model": ModelRow, "importance": Importance, "optimizer": OptimizerRow}
    own = AnalysisRecord.experiment_id == experiment.id
    for comparison in db.scalars(select(ComparisonRecord).join(AnalysisRecord).where(own)):
        rows[comparison.kind].model_validate_json(comparison.result)
    query = select(RecommendationRecord).join(AnalysisRecord).where(own)
    shown = {record.analysis_id: record for record in db.scalars(query.order_by(RecommendationRecord.id))}
    for record in shown.values():
        findings = gather(db, experiment, record)
        predict(findings.analysis, findings.analysis.treatments[:1])
        report(findings)
        for table in TABLES.values():
            table(findings)
