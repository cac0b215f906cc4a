"""Asking for a new answer: after new data, with another method or other goals, or by choosing a point."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.errors import ConflictError, UserError
from app.lab.goals import Goals
from app.lab.method import Method
from app.lab.trial import Settings, Trial
from app.lab.words import describe
from app.services import jobs, results
from app.services.stamps import check_stamp
from app.services.workspace import Workspace, get, log
from app.storage import trials
from app.storage.goals import load_goals, save_goals
from app.storage.tables import AnalysisRecord, Choice, Experiment


def data_changed(workspace: Workspace, db: Session, experiment: Experiment, added: Trial | None = None) -> None:
    """Mark earlier analyses as older than the data. New results start an analysis, if there is enough for one."""
    experiment.data_version += 1
    trials.check_size(db, experiment)
    if added and not (results.obstacle(added) and results.obstacle(trials.load(db, experiment))):
        jobs.enqueue(workspace, db, experiment, "analyse")


def analyse(workspace: Workspace, experiment_id: int, method: Method | None = None, seen: str = "") -> None:
    """Analyse the data as they now stand, with a new method if one is given."""
    with workspace.changing(experiment_id) as (db, experiment):
        if method:
            before = Method.model_validate(experiment.method)
            for name in {*method.models, *method.box_cox} - {response.name for response in experiment.responses}:
                raise UserError("There is no such response.", where=name)
            check_stamp(seen, before, method, "the method", before.title)
            experiment.method = method.checked().model_dump(mode="json", exclude_defaults=True)
            if method != before:
                log(
                    db,
                    experiment,
                    f"Set the method to {method.title}",
                    before=before.model_dump(),
                    after=method.model_dump(),
                )
        jobs.enqueue(workspace, db, experiment, "analyse")


def set_goals(workspace: Workspace, experiment_id: int, goals: Goals, seen: str = "") -> None:
    """Store new goals, and search again with the models that there are."""
    with workspace.changing(experiment_id) as (db, experiment):
        shape = trials.columns(experiment)
        for problem in goals.problems(shape.factors, shape.responses):
            raise problem
        before = load_goals(experiment)
        check_stamp(seen, before, goals, "the goals", before.describe(shape.factors, shape.responses))
        save_goals(experiment, goals)
        if load_goals(experiment) != before:
            log(
                db,
                experiment,
                f"Set the goals to: {goals.describe(shape.factors, shape.responses)}",
                before=before.model_dump(),
                after=goals.model_dump(),
            )
        record = results.newest(db, experiment_id)
        jobs.enqueue(
            workspace, db, experiment, "recommend" if record else "analyse", record.analysis_id if record else None
        )


def choose(workspace: Workspace, experiment_id: int, analysis_id: int, settings: Settings) -> None:
    """Make any point a recommendation."""
    with workspace.changing(experiment_id) as (db, experiment):
        record = results.newest(db, experiment_id)
        if record is None or record.analysis_id != analysis_id:
            raise ConflictError("There is a newer analysis than the one on that page.", "Choose the point again.")
        chosen = db.scalars(select(Choice.settings).filter_by(analysis_id=analysis_id))
        if list(settings) not in chosen:
            log(db, experiment, f"Chose {describe(results.analysis(workspace, analysis_id).factors, settings)}")
            db.add(Choice(analysis_id=analysis_id, settings=list(settings)))


def drop_choice(workspace: Workspace, experiment_id: int, choice_id: int) -> None:
    with workspace.changing(experiment_id) as (db, _):
        own = select(AnalysisRecord.id).filter_by(experiment_id=experiment_id)
        db.execute(delete(Choice).where(Choice.id == get(db, Choice, choice_id).id, Choice.analysis_id.in_(own)))
