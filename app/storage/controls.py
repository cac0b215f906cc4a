"""What the lab uses now, for each given level."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.lab.trial import Settings
from app.lab.trial.controls import Controls
from app.storage import trials
from app.storage.round_tables import ControlRecord
from app.storage.tables import Experiment, Round


def standing(db: Session, experiment: Experiment) -> list[ControlRecord]:
    """Oldest first."""
    query = select(ControlRecord).filter_by(experiment_id=experiment.id, deleted_at=None).order_by(ControlRecord.id)
    return [each for each in db.scalars(query) if not (each.round and each.round.deleted)]


def load(db: Session, experiment: Experiment, keys: Sequence[str] | None = None) -> Controls:
    """With `keys`, the settings are those of these factors."""
    keys = [factor.key for factor in experiment.factors] if keys is None else keys
    given = {factor.key: factor.given for factor in experiment.all_factors}
    controls = Controls(tuple(given[key] for key in keys))
    for each in standing(db, experiment):
        controls = controls.with_(trials.settings_from(experiment, each.settings, keys), bool(each.adopted_at))
    return controls


def name(db: Session, round_: Round, controls: Iterable[Settings]) -> None:
    """Record the controls that a new round was given, unless they are the lab's already."""
    experiment = round_.experiment
    known = load(db, experiment)
    for settings in controls:
        if known.at(settings) != settings:
            stored = trials.settings_to(experiment, settings)
            db.add(ControlRecord(experiment_id=experiment.id, round=round_, settings=stored))
