"""Saying what the lab uses now, which every gain is measured against."""

from app.errors import ConflictError
from app.lab.text.words import describe
from app.lab.trial import Factor, Settings
from app.lab.trial.controls import Controls
from app.lab.trial.treatment import Treatment
from app.services import conflicts
from app.services.conflicts import Fields, Seen
from app.services.experiments.history import Action
from app.services.workspace import Workspace
from app.storage import controls, treatments
from app.storage.round_tables import ControlRecord


def control_fields(named: Controls, like: Settings) -> Fields:
    """The control of the given level that `like` is at, as a field to merge."""
    control = named.at(like)
    return {"The control": describe(named.factors, control, with_given=False) if control else ""}


def name_control(
    workspace: Workspace, experiment_id: int, factors: tuple[Factor, ...], settings: Settings, seen: Seen | None
) -> None:
    """It becomes the control of its own given level, and of every other that has no protocol."""
    with workspace.changing(experiment_id) as (db, experiment):
        if {factor.key for factor in factors} != {factor.key for factor in experiment.factors}:
            raise ConflictError("The factors have changed since this analysis.", "Analyse again first.")
        before, control = controls.load(db, experiment, factors), Treatment.of(factors, settings)
        stored = control_fields(before, settings)
        if conflicts.merge(stored, control_fields(Controls.of(factors, settings), settings), seen) == stored:
            return
        others = [own for own in before.own if not before.is_protocol(own.row(factors))]
        given = [factor.key for factor in factors if factor.given]
        action = Action(workspace, db, experiment)
        for each in dict.fromkeys([*(control | {key: own[key] for key in given} for own in others), control]):
            record = ControlRecord(experiment_id=experiment.id, settings=treatments.write(experiment, each))
            db.add(record)
            action.added(record)
        action.finish(f"Named {describe(factors, settings, with_given=False)} as the control")
