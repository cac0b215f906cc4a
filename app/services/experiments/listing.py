"""The lab's experiments: listing, renaming, archiving and the trash."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session, selectinload

from app.errors import UserError
from app.lab.text.words import describe, listed
from app.lab.trial.subject import Subject
from app.services import conflicts, jobs
from app.services.conflicts import Seen
from app.services.experiments.status import Status, status
from app.services.workspace import Workspace, log
from app.storage import controls, subjects, trials
from app.storage.round_tables import ControlRecord
from app.storage.tables import AnalysisRecord, Experiment, Job, RecommendationRecord, now

Place = Literal["active", "archived", "trash"]
PAGE = 30


@dataclass(frozen=True)
class Listed:
    experiment: Experiment
    subject: Subject
    headline: str
    status: Status


def has_own_work(workspace: Workspace) -> bool:
    """Whether the lab has any experiment but the examples."""
    with workspace.session() as db:
        return db.scalar(select(Experiment.id).filter_by(example=None, deleted_at=None).limit(1)) is not None


def listing(
    workspace: Workspace, place: Place = "active", search: str = "", page: int = 1
) -> tuple[list[Listed], bool]:
    """One page of experiments, last changed first, and whether there are more. It opens no analysis."""
    with workspace.session() as db:
        matching_ids = _matching(db, place, search)
        ids = matching_ids[(page - 1) * PAGE : page * PAGE]
        related = selectinload(Experiment.rounds), selectinload(Experiment.all_factors)
        query = select(Experiment).where(Experiment.id.in_(ids)).options(*related)
        answers, last_jobs = _last_answers(db, ids), _last_jobs(db, ids)
        adoptions = select(ControlRecord.experiment_id).where(ControlRecord.adopted_at.is_not(None))
        adopting = set(db.scalars(adoptions.where(ControlRecord.experiment_id.in_(ids))))
        entries = []
        for experiment in sorted(db.scalars(query), key=lambda each: ids.index(each.id)):
            answer = answers.get(experiment.id)
            protocol = _protocol(db, experiment) if experiment.id in adopting else ""
            standing = status(experiment, answer, last_jobs.get(experiment.id), is_settled=bool(protocol))
            headline = protocol or (answer.headline if answer else "")
            entries.append(Listed(experiment, subjects.subject(experiment), headline, standing))
    return entries, len(matching_ids) > page * PAGE


def _matching(db: Session, place: Place, search: str) -> list[int]:
    """The ids of the experiments that have every word in their name, crop, cultivar or stage."""
    query = select(Experiment.id, Experiment.name, Experiment.crop, Experiment.cultivar, Experiment.stage)
    query = query.where(Experiment.deleted_at.is_(None) != (place == "trash"))
    if place != "trash":
        query = query.where(Experiment.archived_at.is_(None) == (place == "active"))
    # SQLite folds the case of ASCII letters only, and labs name things in their own language.
    words, rows = search.casefold().split(), db.execute(query.order_by(Experiment.updated_at.desc()))
    return [id_ for id_, *texts in rows if all(word in " ".join(texts).casefold() for word in words)]


def _last_answers(db: Session, ids: Sequence[int]) -> dict[int, RecommendationRecord]:
    last = select(func.max(RecommendationRecord.id)).join(AnalysisRecord).where(AnalysisRecord.experiment_id.in_(ids))
    query = select(RecommendationRecord).where(RecommendationRecord.id.in_(last.group_by(AnalysisRecord.experiment_id)))
    return {record.analysis.experiment_id: record for record in db.scalars(query)}


def _last_jobs(db: Session, ids: Sequence[int]) -> dict[int, Job]:
    own = select(Job.experiment_id, func.max(Job.number).label("number"))
    last = own.where(Job.experiment_id.in_(ids), Job.kind.in_(jobs.ANSWERING)).group_by(Job.experiment_id).subquery()
    query = select(Job).join(last, (Job.experiment_id == last.c.experiment_id) & (Job.number == last.c.number))
    return {job.experiment_id: job for job in db.scalars(query)}


def _protocol(db: Session, experiment: Experiment) -> str:
    """What was adopted after the experiment's last round, in a sentence. Empty if nothing was."""
    factors, last = trials.columns(experiment).factors, experiment.standing_rounds[-1:]
    by_level = {}
    for record in controls.standing(db, experiment):
        if record.adopted_at and record.round in last:
            settings = trials.settings_from(experiment, record.settings)
            level = tuple(value for factor, value in zip(factors, settings, strict=True) if factor.given)
            by_level[level] = describe(factors, settings)
    return f"Your protocol is {listed(by_level.values(), 3)}." if by_level else ""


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
