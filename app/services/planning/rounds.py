"""The life of a planned round or a validation: planned, growing, scored."""

from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError, UserError
from app.lab.planning.suggestion import Suggestion
from app.lab.words import counted
from app.services import analyses
from app.services.planning.planned import Planned, read, vessels_as_made
from app.services.workspace import Workspace, get, get_round, log
from app.sheets import scoring
from app.storage import trials, vessels
from app.storage.tables import Experiment, Round, now

USUAL_WEEKS = 6


def add(
    db: Session,
    experiment: Experiment,
    treatments: Sequence[Suggestion],
    notes: list[str],
    replicates: int,
    blocks: int,
) -> Round:
    """Store a round in the caller's transaction."""
    stored = [
        {"settings": trials.settings_to(experiment, each.settings), "role": each.role, "why": each.why}
        for each in treatments
    ]
    label = str(1 + sum(each.kind != "validation" and not each.deleted_at for each in experiment.rounds))
    plan = {"treatments": stored, "notes": notes}
    round_ = trials.add_round(db, experiment, label, kind="planned", status="planned", plan=plan)
    vessels.create(db, round_, [each.settings for each in treatments], replicates, blocks)
    log(db, experiment, f"Planned {round_.name}, with {counted(len(treatments), 'treatment')}")
    return round_


def planned_round(experiment: Experiment, number: int) -> Round:
    round_ = get_round(experiment, number)
    if round_.kind == "uploaded":
        raise NotFoundError("This experiment has no such planned round.")
    return round_


def show(workspace: Workspace, experiment_id: int, number: int) -> Planned:
    with workspace.session() as db:
        return read(db, planned_round(get(db, Experiment, experiment_id), number))


def listing(workspace: Workspace, experiment_id: int) -> Sequence[Round]:
    """Every round that stands, of any kind, oldest first."""
    with workspace.session() as db:
        query = select(Round).filter_by(experiment_id=experiment_id, deleted_at=None)
        return db.scalars(query.order_by(Round.number)).all()


def scoring_sheet(workspace: Workspace, experiment_id: int, number: int) -> tuple[str, bytes]:
    """A file name, and the sheet to fill in."""
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        round_ = planned_round(experiment, number)
        title = f"{experiment.name}, {round_.name}"
        return f"{title}.xlsx", scoring.scoring_sheet(trials.columns(experiment), vessels_as_made(db, round_), title)


def usual_dates(round_: Round) -> tuple[date, date]:
    started = round_.started_on or date.today()
    return started, round_.scoring_on or started + timedelta(weeks=USUAL_WEEKS)


def set_up(workspace: Workspace, experiment_id: int, number: int, started: date, due: date) -> None:
    """The vessels are on the shelf; or, if they already were, these are the right dates."""
    if due < started:
        raise UserError("Scoring is due before the round was set up.", "Choose a later date for scoring.")
    with workspace.changing(experiment_id) as (db, experiment):
        round_ = planned_round(experiment, number)
        if round_.status == "scored":
            raise ConflictError(f"{round_.name} has been scored already.")
        round_.status, round_.started_on, round_.scoring_on = "growing", started, due
        log(db, experiment, f"Set up {round_.name} on {started}, to be scored on {due}")


def add_vessel(workspace: Workspace, experiment_id: int, number: int, treatment: int) -> None:
    """One more was grown than was planned."""
    with workspace.changing(experiment_id) as (db, experiment):
        planned = read(db, planned_round(experiment, number))
        code = vessels.add(db, planned.round, planned.treatment(treatment))
        log(db, experiment, f"{planned.round.name}: added vessel {code} to treatment {treatment}")


def analyse(workspace: Workspace, db: Session, round_: Round, finished: bool) -> None:
    """Analyse with whatever results the round has, in the caller's transaction."""
    trial = trials.load(db, round_.experiment, round_id=round_.id)
    if not trial.observations:
        raise UserError(f"{round_.name} has no result yet.", "Type at least one, or upload the scoring sheet.")
    if finished and round_.status != "scored":
        round_.status, round_.scoring_on = "scored", date.today()
        log(db, round_.experiment, f"Finished scoring {round_.name}")
    analyses.data_changed(workspace, db, round_.experiment, trial)


def abandon(workspace: Workspace, experiment_id: int, number: int) -> Round:
    with workspace.changing(experiment_id) as (db, experiment):
        round_ = planned_round(experiment, number)
        if read(db, round_).rows:
            raise ConflictError(f"{round_.name} already has results.", "Finish scoring it with those that it has.")
        round_.deleted_at = now()
        log(db, experiment, f"Abandoned {round_.name}")
        return round_
