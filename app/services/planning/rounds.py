"""The life of a planned round or a validation: planned, growing, scored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError, UserError
from app.lab.planning.suggestion import Suggestion, control
from app.lab.planning.vessels import Vessel, treatment_numbers
from app.lab.trial import Observation, Settings, Trial
from app.lab.validation import Plan
from app.lab.words import counted, listed
from app.services import analyses
from app.services.workspace import Workspace, get, get_round, log
from app.sheets import scoring
from app.storage import trials, vessels
from app.storage.tables import Experiment, Round, Upload, now

USUAL_WEEKS = 6


@dataclass(frozen=True)
class Planned:
    """A planned round or a validation, as it now stands."""

    round: Round
    columns: Trial
    treatments: dict[int, Suggestion]
    """By the number that each goes by."""
    notes: list[str]
    vessels: list[Vessel]
    lost: dict[str, str]
    """The cause, by vessel code."""
    rows: Sequence[Observation]
    upload: Upload | None
    made: dict[Settings, Settings]
    """For each planned treatment, the settings that were really used."""

    @property
    def numbers(self) -> dict[Settings, int]:
        return treatment_numbers(self.vessels)

    def treatment(self, number: int) -> Settings:
        if number not in self.treatments:
            raise NotFoundError(f"{self.round.name} has no such treatment.")
        return self.treatments[number].settings

    @property
    def scored(self) -> dict[str, Observation]:
        """By vessel code. A row that was added on the Data page belongs to no vessel, and is not here."""
        codes = {vessel.code for vessel in self.vessels}
        return {row.vessel: row for row in self.rows if row.vessel in codes}

    @property
    def by_vessel(self) -> bool:
        """False once a sheet of the lab's own has given it rows that the grid can't hold."""
        scored = self.scored
        one_each = len(scored) == sum(row.vessel in scored for row in self.rows)
        return one_each and not any(row.row and row.vessel not in scored for row in self.rows)

    @property
    def waiting(self) -> int:
        return len({vessel.code for vessel in self.vessels} - {*self.scored, *self.lost})

    @property
    def tally(self) -> str:
        if not self.by_vessel:
            return f"{counted(len(self.rows), 'row')} of results"
        lost = f", {len(self.lost)} lost" if self.lost else ""
        return f"{len(self.scored)} of {counted(len(self.vessels), 'vessel')} scored{lost}"

    @property
    def heavy_losses(self) -> list[str]:
        """Losses that fall on one treatment are a result in themselves, which an analysis of the rest would miss."""
        planned = Counter(vessel.settings for vessel in self.vessels)
        causes: dict[Settings, list[str]] = {}
        for vessel in self.vessels:
            if vessel.code in self.lost and vessel.code not in self.scored:
                causes.setdefault(vessel.settings, []).append(self.lost[vessel.code].lower())
        return [
            f"Treatment {number} lost {len(own)} of its {planned[settings]} vessels ({listed(dict.fromkeys(own))}). "
            "Lost vessels count for nothing, so if the treatment is to blame, score them instead."
            for settings, number in self.numbers.items()
            if len(own := causes.get(settings, [])) >= max(2, planned[settings] / 2)
        ]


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


def _suggestions(round_: Round) -> list[Suggestion]:
    experiment = round_.experiment
    if round_.kind == "planned":
        stored = round_.plan["treatments"]
        return [Suggestion(trials.settings_from(experiment, t["settings"]), t["role"], t["why"]) for t in stored]
    plan, found = Plan.model_validate(round_.plan), []
    for frozen, predicted in zip(plan.treatments, plan.predictions, strict=True):
        settings = trials.widened(experiment, frozen)
        each = control(settings) if frozen in plan.controls else Suggestion(settings, "validate", "")
        found.append(replace(each, predicted=predicted))
    return found


def departures(round_: Round) -> dict[Settings, Settings]:
    """The planned treatments that were made with other settings, and those settings."""
    read = partial(trials.settings_from, round_.experiment)
    return {read(planned): read(used) for planned, used in round_.plan.get("made", ())}


def controls_of(round_: Round) -> list[Settings]:
    """As they were really made. Adopting a protocol later doesn't change them."""
    if round_.kind == "validation":
        planned = [trials.widened(round_.experiment, each) for each in round_.plan["controls"]]
    else:
        planned = [each.settings for each in _suggestions(round_) if each.role == "control"]
    return [departures(round_).get(settings, settings) for settings in planned]


def read(db: Session, round_: Round) -> Planned:
    experiment, own, found = round_.experiment, vessels.of_round(db, round_), _suggestions(round_)
    numbers = treatment_numbers(own)
    trial = trials.load(db, experiment, round_id=round_.id)
    return Planned(
        round=round_,
        columns=replace(trial, observations=()),
        treatments={numbers[each.settings]: each for each in sorted(found, key=lambda each: numbers[each.settings])},
        notes=round_.plan.get("notes", []),
        vessels=own,
        lost={record.code: record.lost for record in vessels.records(db, round_) if record.lost},
        rows=trial.observations,
        upload=round_.upload,
        made={settings: settings for settings in numbers} | departures(round_),
    )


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
        return f"{title}.xlsx", scoring.scoring_sheet(trials.columns(experiment), vessels.of_round(db, round_), title)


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
