"""Reading an experiment's answer, and asking for a new one."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError, TooLittleDataError, UserError
from app.lab.analysis import Analysis, check_comparable, measured_layout
from app.lab.goals import Goals
from app.lab.method import Method
from app.lab.pick import own_choice
from app.lab.recommendation import Level, Point, Recommendations
from app.lab.trial import Settings, Trial
from app.lab.words import describe
from app.services import jobs
from app.services.stamps import check_stamp
from app.services.workspace import Workspace, get, log
from app.storage import trials
from app.storage.goals import load_goals, save_goals
from app.storage.tables import AnalysisRecord, Choice, Experiment, Job, RecommendationRecord


@dataclass(frozen=True)
class Result:
    record: RecommendationRecord
    analysis: Analysis
    recommendations: Recommendations
    choices: dict[int, Point]
    """The points that the user added, by id."""
    stale: bool
    """The data have changed since."""
    superseded: bool
    """There is a newer analysis."""

    def to_validate(self, level: Level) -> list[Settings]:
        """The pick; or where none can be predicted, the leaders that can't be told apart."""
        leaders = level.leaders[: min(level.ties + 1, 4)] if level.basis == "tested" else level.picks[:1]
        return [point.settings for point in leaders]


@dataclass(frozen=True)
class Overview:
    """What every tab of an experiment shows."""

    experiment: Experiment
    columns: Trial
    goals: Goals
    job: Job | None
    result: Result | None
    obstacle: str
    """Why there can be no analysis yet."""

    @property
    def analysed(self) -> Result:
        if self.result is None:
            raise NotFoundError("This experiment has no analysis yet.")
        return self.result

    @property
    def pinned(self) -> str:
        """The query that keeps links on an earlier analysis."""
        return f"?analysis={self.result.record.analysis_id}" if self.result and self.result.superseded else ""

    @property
    def goals_pending(self) -> bool:
        """The pick on show was made for other goals, because the search for the present ones didn't finish."""
        shown = self.result
        return bool(shown and self.goals.within(shown.analysis.quantities) != shown.recommendations.goals)


# Stored results never change, and a restored model is ready for the next slider move.
@lru_cache(maxsize=16)
def analysis(workspace: Workspace, analysis_id: int) -> Analysis:
    with workspace.session() as db:
        return Analysis.model_validate_json(get(db, AnalysisRecord, analysis_id).result)


@lru_cache(maxsize=16)
def recommendations(workspace: Workspace, record_id: int) -> Recommendations:
    with workspace.session() as db:
        return Recommendations.model_validate_json(get(db, RecommendationRecord, record_id).result)


@lru_cache(maxsize=2)
def trial(workspace: Workspace, experiment_id: int, data_version: int) -> Trial:
    with workspace.session() as db:
        return trials.load(db, get(db, Experiment, experiment_id))


def newest(db: Session, experiment_id: int, analysis_id: int | None = None) -> RecommendationRecord | None:
    query = select(RecommendationRecord).join(AnalysisRecord).where(AnalysisRecord.experiment_id == experiment_id)
    if analysis_id is not None:
        query = query.where(AnalysisRecord.id == get(db, AnalysisRecord, analysis_id).id)
    return db.scalars(query.order_by(AnalysisRecord.id.desc(), RecommendationRecord.id.desc()).limit(1)).first()


def overview(workspace: Workspace, experiment_id: int, analysis_id: int | None = None) -> Overview:
    """The experiment with its latest answer, or with an earlier analysis's."""
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        # The job is read first: if it ends between the two reads, the page shows its result and polls once more.
        job = jobs.latest(db, experiment_id, *jobs.ANSWERING)
        job = jobs.watch(workspace, job.id) if job and job.active else job
        latest = newest(db, experiment_id)
        record = latest if analysis_id is None else newest(db, experiment_id, analysis_id)
        if analysis_id is not None and record is None:
            raise NotFoundError("This experiment has no such analysis.")
        result, obstacle = None, ""
        if record:
            fitted, found = analysis(workspace, record.analysis_id), recommendations(workspace, record.id)
            chosen = db.scalars(select(Choice).filter_by(analysis_id=record.analysis_id).order_by(Choice.id))
            choices = {choice.id: own_choice(fitted, found, tuple(choice.settings)) for choice in chosen}
            stale = record.analysis.data_version != experiment.data_version
            result = Result(record, fitted, found, choices, stale, superseded=record is not latest)
        elif job is None:
            obstacle = _obstacle(trial(workspace, experiment_id, experiment.data_version))
        return Overview(experiment, trials.columns(experiment), load_goals(experiment), job, result, obstacle)


def _obstacle(found: Trial) -> str:
    try:
        check_comparable(found, measured_layout(found))
    except TooLittleDataError as error:
        return str(error)
    return ""


def data_changed(workspace: Workspace, db: Session, experiment: Experiment, added: Trial | None = None) -> None:
    """Mark earlier analyses as older than the data. New results start an analysis, if there is enough for one."""
    experiment.data_version += 1
    trials.check_size(db, experiment)
    if added and not (_obstacle(added) and _obstacle(trials.load(db, experiment))):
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
        record = newest(db, experiment_id)
        jobs.enqueue(
            workspace, db, experiment, "recommend" if record else "analyse", record.analysis_id if record else None
        )


def choose(workspace: Workspace, experiment_id: int, analysis_id: int, settings: Settings) -> None:
    """Make any point a recommendation."""
    with workspace.changing(experiment_id) as (db, experiment):
        record = newest(db, experiment_id)
        if record is None or record.analysis_id != analysis_id:
            raise ConflictError("There is a newer analysis than the one on that page.", "Choose the point again.")
        chosen = db.scalars(select(Choice.settings).filter_by(analysis_id=analysis_id))
        if list(settings) not in chosen:
            log(db, experiment, f"Chose {describe(analysis(workspace, analysis_id).factors, settings)}")
            db.add(Choice(analysis_id=analysis_id, settings=list(settings)))


def drop_choice(workspace: Workspace, experiment_id: int, choice_id: int) -> None:
    with workspace.changing(experiment_id) as (db, _):
        own = select(AnalysisRecord.id).filter_by(experiment_id=experiment_id)
        db.execute(delete(Choice).where(Choice.id == get(db, Choice, choice_id).id, Choice.analysis_id.in_(own)))


def history(workspace: Workspace, experiment_id: int) -> list[RecommendationRecord]:
    """Each analysis with its last recommendation, newest first."""
    with workspace.session() as db:
        query = select(RecommendationRecord).join(AnalysisRecord).where(AnalysisRecord.experiment_id == experiment_id)
        last = {record.analysis_id: record for record in db.scalars(query.order_by(RecommendationRecord.id))}
        return [last[analysis_id] for analysis_id in sorted(last, reverse=True)]
