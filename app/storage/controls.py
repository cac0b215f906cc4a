"""What the lab uses now, for each given level."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.lab.trial import Factor
from app.lab.trial.controls import Controls
from app.lab.trial.treatment import Treatment
from app.storage import treatments, trials
from app.storage.round_tables import ControlRecord
from app.storage.tables import Experiment, Round


def standing(db: Session, experiment: Experiment) -> list[ControlRecord]:
    """Oldest first. One that was named while a factor was removed is no whole treatment once that is back."""
    query = select(ControlRecord).filter_by(experiment_id=experiment.id, deleted_at=None).order_by(ControlRecord.id)
    named = [each for each in db.scalars(query) if not (each.round and each.round.deleted)]
    return [each for each in named if None not in trials.settings_from(experiment, each.settings)]


def load(db: Session, experiment: Experiment, factors: Sequence[Factor] | None = None) -> Controls:
    """Beside the experiment's factors, or beside others that it has had, such as an analysis's."""
    controls = Controls.of(trials.columns(experiment).factors if factors is None else factors)
    for each in standing(db, experiment):
        control = treatments.read(experiment, each.settings)
        if None not in control.row(controls.factors):
            controls = controls.with_(control, bool(each.adopted_at))
    return controls


def name(db: Session, round_: Round, controls: Iterable[Treatment]) -> None:
    """Record the controls that a new round was given, unless they are the lab's already."""
    experiment = round_.experiment
    known = load(db, experiment)
    for control in controls:
        settings = treatments.read(experiment, control).row(known.factors)
        if known.at(settings) != settings:
            stored = treatments.write(experiment, control)
            db.add(ControlRecord(experiment_id=experiment.id, round=round_, settings=stored))
