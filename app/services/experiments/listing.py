"""The lab's experiments: listing, renaming, archiving and the trash."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from sqlalchemy import func, select

from app.errors import UserError
from app.reports.templating import day
from app.services import conflicts, jobs
from app.services.conflicts import Seen
from app.services.workspace import Workspace, log
from app.storage.tables import AnalysisRecord, Experiment, Job, RecommendationRecord, Round, now

Place = Literal["active", "archived", "trash"]
PAGE = 30


@dataclass(frozen=True)
class Listed:
    experiment: Experiment
    headline: str
    waiting_for: str


def listing(
    workspace: Workspace, place: Place = "active", search: str = "", page: int = 1
) -> tuple[list[Listed], bool]:
    """One page of experiments, last changed first, and whether there are more."""
    with workspace.session() as db:
        query = select(Experiment.id, Experiment.name).where(Experiment.deleted_at.is_(None) != (place == "trash"))
        if place != "trash":
            query = query.where(Experiment.archived_at.is_(None) == (place == "active"))
        # SQLite folds the case of ASCII letters only, and labs name things in their own language.
        words = search.casefold().split()
        named = db.execute(query.order_by(Experiment.updated_at.desc()))
        matching_ids = [id_ for id_, name in named if all(word in name.casefold() for word in words)]
        ids = matching_ids[(page - 1) * PAGE : page * PAGE]
        experiments = {each.id: each for each in db.scalars(select(Experiment).where(Experiment.id.in_(ids)))}
        last = (
            select(func.max(RecommendationRecord.id)).join(AnalysisRecord).where(AnalysisRecord.experiment_id.in_(ids))
        )
        records = select(RecommendationRecord).where(
            RecommendationRecord.id.in_(last.group_by(AnalysisRecord.experiment_id))
        )
        answers = {record.analysis.experiment_id: record for record in db.scalars(records)}
        busy = set(
            db.scalars(
                select(Job.experiment_id).where(Job.experiment_id.in_(ids), Job.kind.in_(jobs.ANSWERING), jobs.ACTIVE)
            )
        )
        live = select(Round).where(Round.experiment_id.in_(ids), Round.deleted_at.is_(None), Round.kind != "uploaded")
        rounds = db.scalars(live.order_by(Round.id)).all()
    listed = []
    for id_ in ids:
        own = [round_ for round_ in rounds if round_.experiment_id == id_]
        waiting = _waiting_for(experiments[id_], answers.get(id_), own, id_ in busy)
        listed.append(Listed(experiments[id_], answers[id_].headline if id_ in answers else "", waiting))
    return listed, len(matching_ids) > page * PAGE


def _waiting_for(experiment: Experiment, answer: RecommendationRecord | None, rounds: list[Round], busy: bool) -> str:
    if busy:
        return "Analysing"
    if growing := [round_ for round_ in rounds if round_.status != "scored"]:
        first = min(growing, key=lambda round_: round_.scoring_on or date.max)
        if first.scoring_on:
            return f"{first.name} is due to be scored on {day(first.scoring_on)}"
        return (
            f"{first.name} is ready to set up"
            if first.status == "planned"
            else f"Waiting for the results of {first.name}"
        )
    if answer is None:
        return "Not analysed yet"
    if answer.analysis.data_version != experiment.data_version:
        return "Waiting for a new analysis"
    return "Validation recorded" if rounds and rounds[-1].kind == "validation" else "Ready to validate"


def rename(workspace: Workspace, experiment_id: int, name: str, seen: Seen | None) -> None:
    name = " ".join(name.split())
    if not name:
        raise UserError("The name is empty.", "Type a name.")
    with workspace.changing(experiment_id) as (db, experiment):
        name = conflicts.merge({"Name": experiment.name}, {"Name": name}, seen)["Name"]
        if name != experiment.name:
            log(
                db,
                experiment,
                f'Renamed from "{experiment.name}"',
                before={"name": experiment.name},
                after={"name": name},
            )
            experiment.name = name


def move(workspace: Workspace, experiment_id: int, place: Place) -> None:
    """Move an experiment to the active list, the archive or the trash.

    Nothing is ever erased: the trash is one more place to keep it.
    """
    with workspace.changing(experiment_id) as (db, experiment):
        experiment.deleted_at = now() if place == "trash" else None
        experiment.archived_at = now() if place == "archived" else None
        log(db, experiment, {"active": "Restored", "archived": "Archived", "trash": "Moved to the trash"}[place])
