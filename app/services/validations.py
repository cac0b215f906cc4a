"""Planning a validation, and recording how it went."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from app.errors import ConflictError, NotFoundError, UserError
from app.lab.analysis import Analysis
from app.lab.outcome import Outcome, judge_validation
from app.lab.pick import own_choice
from app.lab.recommendation import Point
from app.lab.trial import Observation, Settings
from app.lab.validation import Plan, advise, at_level, likely_control, make_plan
from app.lab.words import counted
from app.services import analyses, results, uploads
from app.services.planning.planned import controls_of
from app.services.workspace import Workspace, get, get_round, log
from app.storage import trials, vessels
from app.storage.tables import Experiment, Round


@dataclass(frozen=True)
class Validation:
    round: Round
    plan: Plan
    analysis: Analysis
    """The analysis as it was when the validation was planned."""
    outcome: Outcome | None


def offered(result: results.Result, chosen: Sequence[Settings]) -> list[tuple[Point, str]]:
    """What can be validated, each with why it is on the list."""
    found = result.recommendations
    points = [(level.picks[0], "The pick") for level in found.levels] + [(point, "") for point in found.picks]
    points += [(point, "Your choice") for point in result.choices.values()]
    for level in found.levels:
        leaders = level.leaders[: max(level.ties + 1, 4)] if level.basis == "tested" else level.leaders[:1]
        points += [(own_choice(result.analysis, found, p.settings), "A tested leader") for p in leaders]
    points += [(own_choice(result.analysis, found, s), "") for s in chosen if all(s != p.settings for p, _ in points)]
    first: dict[Settings, tuple[Point, str]] = {}
    return [first.setdefault(point.settings, (point, why)) for point, why in points if point.settings not in first]


def present_treatment(overview: results.Overview, analysis: Analysis, chosen: Sequence[Settings]) -> Settings:
    """The control to offer: the one that the lab last used, or else a guess."""
    experiment = overview.experiment
    if experiment.control:
        return trials.settings_from(experiment, experiment.control)[: len(analysis.factors)]
    return likely_control(analysis, chosen or analysis.treatments[:1])


def plan(
    workspace: Workspace,
    experiment_id: int,
    record_id: int,
    chosen: Sequence[Settings],
    control: Settings | None,
    replicates: int | None,
) -> int:
    """Freeze the predictions for some treatments. Returns the new round's number."""
    if not chosen:
        raise UserError("No treatment is chosen.", "Tick at least one.")
    with workspace.changing(experiment_id) as (db, experiment):
        record = results.newest(db, experiment_id)
        if record is None or record.id != record_id:
            raise ConflictError("The recommendations have changed since that page was opened.", "Choose again.")
        analysis = results.analysis(workspace, record.analysis_id)
        frozen = make_plan(analysis, results.recommendations(workspace, record.id), chosen, control, 0)
        frozen.vessels = replicates or advise(analysis, frozen).vessels
        round_ = trials.add_round(
            db,
            experiment,
            stem="Validation",
            kind="validation",
            status="planned",
            analysis_id=record.analysis_id,
            plan=frozen.model_dump(mode="json"),
        )
        vessels.create(db, round_, [trials.widened(experiment, s) for s in frozen.treatments], frozen.vessels)
        if control:
            experiment.control = trials.settings_to(experiment, trials.widened(experiment, control))
        log(db, experiment, f"Planned {round_.name}, with {counted(len(frozen.treatments), 'treatment')}")
        return round_.number


def _round(experiment: Experiment, number: int) -> Round:
    round_ = get_round(experiment, number)
    if round_.kind != "validation":
        raise NotFoundError("This experiment has no such validation.")
    return round_


def listing(workspace: Workspace, experiment_id: int) -> list[Validation]:
    with workspace.session() as db:
        query = select(Round).filter_by(experiment_id=experiment_id, kind="validation", deleted_at=None)
        rounds = db.scalars(query.options(undefer(Round.plan)).order_by(Round.id.desc())).all()
        return [_open(workspace, db, round_) for round_ in rounds]


def validation(workspace: Workspace, experiment_id: int, number: int) -> Validation:
    with workspace.session() as db:
        return _open(workspace, db, _round(get(db, Experiment, experiment_id), number))


def _open(workspace: Workspace, db: Session, round_: Round) -> Validation:
    return judged(db, round_, results.analysis(workspace, round_.analysis_id or 0))


def judged(db: Session, round_: Round, analysis: Analysis) -> Validation:
    """`analysis` is the frozen one."""
    frozen, outcome = Plan.model_validate(round_.plan), None
    frozen.controls = [settings[: len(analysis.factors)] for settings in controls_of(round_)]
    if round_.status == "scored":
        outcome = judge_validation(analysis, frozen, trials.load(db, round_.experiment, round_id=round_.id))
    return Validation(round_, frozen, analysis, outcome)


def record(workspace: Workspace, experiment_id: int, number: int, rows: Sequence[Observation]) -> None:
    """Store all the results at once, and analyse again."""
    with workspace.changing(experiment_id) as (db, experiment):
        round_ = _round(experiment, number)
        uploads.score(db, round_, rows)
        log(db, experiment, f"Recorded the results of {round_.name}")
        analyses.data_changed(workspace, db, experiment, replace(trials.columns(experiment), observations=tuple(rows)))


def name_control(workspace: Workspace, experiment_id: int, number: int, control: Settings) -> None:
    """Say which uploaded treatment was the control, where it wasn't made as planned."""
    with workspace.changing(experiment_id) as (db, experiment):
        round_ = _round(experiment, number)
        opened = _open(workspace, db, round_)
        scored = [each.settings for each in opened.outcome.treatments] if opened.outcome else []
        controls = dict.fromkeys(at_level(opened.analysis, control, each) for each in scored)
        round_.plan = round_.plan | {"controls": list(map(list, controls))}
        log(db, experiment, f"Named the control of {round_.name}")
