"""Correcting an experiment's data. Each change keeps the old value, and can be undone."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import update
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError, UserError
from app.lab.trial import Measurement, Observation
from app.lab.words import describe, listed, number
from app.services import analyses
from app.services.workspace import Workspace, get, get_round, log
from app.storage import trials
from app.storage.tables import Edit, Experiment, Json, ObservationRecord, Treatment, now


@dataclass(frozen=True)
class Stored:
    observation: Observation
    version: int


def _record(db: Session, experiment: Experiment, observation_id: int) -> ObservationRecord:
    record = get(db, ObservationRecord, observation_id)
    if record.round.experiment_id != experiment.id or record.round.deleted_at:
        raise NotFoundError("This experiment has no such row.")
    return record


def observation(workspace: Workspace, experiment_id: int, observation_id: int) -> Stored:
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        version = _record(db, experiment, observation_id).version
        for found in trials.load(db, experiment, id=observation_id).observations:
            return Stored(found, version)
    raise NotFoundError("This row has been removed.", "Undo that in the history on the Data page.")


def state_of(db: Session, record: ObservationRecord) -> Json:
    settings = trials.settings_from(record.round.experiment, get(db, Treatment, record.treatment_id).settings)
    return {
        "settings": trials.settings_to(record.round.experiment, settings),
        "results": record.results,
        "vessel": record.vessel,
        "blocks": record.blocks,
        "deleted": record.deleted,
    }


def _wanted_state(experiment: Experiment, row: Observation) -> Json:
    if not row.results:
        raise UserError("The row has no result.", "Type at least one.")
    return {
        "settings": trials.settings_to(experiment, row.settings),
        "results": trials.results_to(trials.response_keys(experiment), row.results),
        "vessel": row.vessel,
        "blocks": list(row.blocks),
        "deleted": False,
    }


def apply(workspace: Workspace, db: Session, record: ObservationRecord, after: Json) -> None:
    """Give a row a new state, and say in the history what changed."""
    experiment, before = record.round.experiment, state_of(db, record)
    settings = trials.settings_from(experiment, after["settings"])
    changes = list(_changes(experiment, before, after))
    if not changes:
        return
    record.treatment_id = trials.treatment_ids(db, experiment, [settings])[settings]
    record.results, record.vessel = after["results"], after["vessel"]
    record.blocks, record.deleted = after["blocks"], after["deleted"]
    record.version += 1
    name = describe(trials.columns(experiment).factors, settings)
    summary = f"{record.round.name}, {name}: {listed(changes, 12)}"
    log(db, experiment, summary, observation_id=record.id, before=before, after=state_of(db, record))
    analyses.data_changed(workspace, db, experiment)


def _changes(experiment: Experiment, before: Json, after: Json) -> Iterator[str]:
    if before["deleted"] != after["deleted"]:
        yield "removed a row" if after["deleted"] else "added a row"
    old, new = (trials.settings_from(experiment, state["settings"]) for state in (before, after))
    for factor, was, is_ in zip(experiment.factors, old, new, strict=True):
        if was != is_:
            yield f"changed {factor.name} from {_shown(was)} to {_shown(is_)}"
    for response in experiment.responses:
        one, other = (
            Measurement(**s["results"][response.key]) if response.key in s["results"] else None for s in (before, after)
        )
        if _value(one) != _value(other):
            yield f"changed {response.name} from {_value(one)} to {_value(other)}"
        if other and other.excluded != (one.excluded if one else None):
            yield (
                f"excluded {response.name} ({other.excluded})" if other.excluded else f"included {response.name} again"
            )
    if before["vessel"] != after["vessel"]:
        yield f'changed the vessel from "{before["vessel"]}" to "{after["vessel"]}"'
    for index, name in enumerate(experiment.blocks):
        was, is_ = ("".join(state["blocks"][index : index + 1]) for state in (before, after))
        if was != is_:
            yield f'changed {name} from "{was}" to "{is_}"'


def _shown(setting: float | str) -> str:
    return setting if isinstance(setting, str) else number(setting)


def _value(result: Measurement | None) -> str:
    if result is None:
        return "not measured"
    error = "" if result.se is None else f" ± {number(result.se)}"
    return result.as_typed() + error + (f" (n = {result.n})" if result.n > 1 else "")


def change(
    workspace: Workspace, experiment_id: int, observation_id: int, version: int, row: Observation | None
) -> None:
    """Replace a row, or with None remove it. `version` is the one that the user saw."""
    with workspace.changing(experiment_id) as (db, experiment):
        record = _record(db, experiment, observation_id)
        state = state_of(db, record)
        after = _wanted_state(experiment, row) if row else state | {"deleted": True}
        if record.version != version and (changes := listed(_changes(experiment, state, after))):
            raise ConflictError(
                f"This row was changed after you opened it. Saving now would have {changes}.",
                "Save again if that is what you want.",
            )
        apply(workspace, db, record, after)


def add(workspace: Workspace, experiment_id: int, round_number: int, row: Observation) -> None:
    with workspace.changing(experiment_id) as (db, experiment):
        state = _wanted_state(experiment, row)
        # It starts as a removed row, so that adding it is a change like any other, and can be undone.
        record = ObservationRecord(
            round=get_round(experiment, round_number),
            treatment_id=trials.treatment_ids(db, experiment, [row.settings])[row.settings],
            scored="",
            sheet="",
            deleted=True,
            **{key: state[key] for key in ("results", "vessel", "blocks")},
        )
        db.add(record)
        db.flush()
        apply(workspace, db, record, state)


def undo(workspace: Workspace, experiment_id: int, edit_id: int) -> None:
    with workspace.changing(experiment_id) as (db, experiment):
        edit = get(db, Edit, edit_id)
        if edit.experiment_id != experiment.id or not edit.can_be_undone:
            raise ConflictError("This change can't be undone, or has been already.")
        edit.undone_at = now()
        if edit.observation_id:
            record = _record(db, experiment, edit.observation_id)
            if any(_changes(experiment, state_of(db, record), edit.after)):
                raise ConflictError("That row has been changed again since.", "Undo the later change first.")
            apply(workspace, db, record, edit.before)
            return
        for round_ in (get_round(experiment, each) for each in edit.rounds):
            if round_.kind == "uploaded":
                round_.deleted_at = now()
            else:  # Its plan stays, and waits for the right results.
                round_.status, round_.upload_id, round_.scoring_on = "growing", None, None
                db.execute(update(ObservationRecord).filter_by(round_id=round_.id).values(deleted=True))
        log(db, experiment, f"Undid: {edit.summary}")
        analyses.data_changed(workspace, db, experiment)
