"""An experiment's progress, and adopting a validated treatment as its protocol."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import select

from app.errors import UserError
from app.lab.criteria import Criteria
from app.lab.outcome import Finding
from app.lab.planning.changes import Changes
from app.lab.planning.progress import Advice, RoundBest, RoundMeans, advise, by_round, round_means
from app.lab.planning.prospects import Outlook
from app.lab.trial import Settings
from app.lab.words import describe, listed
from app.services import results, validations
from app.services.planning.planned import controls_of
from app.services.planning.suggestions import Footing, suggest
from app.services.workspace import Workspace, get, log
from app.storage import trials
from app.storage.round_tables import Protocol
from app.storage.tables import Experiment, Round, Treatment


@dataclass(frozen=True)
class Adopted:
    settings: Settings
    round: Round
    when: datetime
    finding: Finding | None
    """How it did against the control in its validation."""


@dataclass(frozen=True)
class Progress:
    levels: dict[str, list[RoundBest]]
    advice: Advice
    outlooks: list[Outlook]
    """For a round of the usual size within the tested ranges, whatever else the user is trying out."""
    validation: Round | None
    """The latest round, if that was a validation."""


def protocols(workspace: Workspace, experiment_id: int) -> list[Adopted]:
    """The latest that was adopted at each given level."""
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        query = select(Protocol, Round, Treatment).join(Round).join(Treatment, Protocol.treatment_id == Treatment.id)
        query = query.where(Round.experiment_id == experiment_id, Round.status == "scored").order_by(Protocol.id)
        latest = {}
        for record, round_, treatment in db.execute(query):
            settings = trials.settings_from(experiment, treatment.settings)
            level = tuple(value for factor, value in zip(experiment.factors, settings, strict=True) if factor.given)
            latest[level] = settings, round_, record.adopted_at
    found = []
    for settings, round_, when in latest.values():
        outcome = validations.validation(workspace, experiment_id, round_.number).outcome
        own = [t for t in (outcome.treatments if outcome else ()) if t.settings == settings[: len(t.settings)]]
        found.append(Adopted(settings, round_, when, own[0].finding if own else None))
    return found


def progress(
    workspace: Workspace, footing: Footing, rounds: Sequence[Round], adopted: Sequence[Adopted]
) -> Progress | None:
    overview, experiment = footing.overview, footing.overview.experiment
    if not (result := overview.result):
        return None
    criteria = Criteria(result.analysis, overview.goals.within(result.analysis.quantities))
    # A round that names no control is set against the one that the lab named next.
    controls, named = {}, [footing.control] if footing.control else []
    for round_ in reversed(rounds):
        controls[round_.name] = named = (round_.kind != "uploaded" and _controls(workspace, round_)) or named
    levels = by_round(
        criteria, _means(workspace, experiment.id, experiment.data_version), dict(reversed(controls.items()))
    )

    if waiting := [each.name for each in rounds if each.status != "scored"]:
        why = f"The results of {listed(waiting)} will tell whether to go on. You can plan a round beside it if need be."
        return Progress(levels, Advice("Wait", why), [], None)
    validation = rounds[-1] if rounds and rounds[-1].kind == "validation" else None
    outcome = validations.validation(workspace, experiment.id, validation.number).outcome if validation else None
    settled = bool(validation and any(each.round.id == validation.id for each in adopted))
    outlooks = []
    with suppress(UserError):  # Limits that nothing meets leave nothing to forecast, and the advice says so.
        outlooks = suggest(workspace, footing, footing.usual_count, Changes(), with_control=True).outlooks
    advice = advise(criteria, result.recommendations, outlooks, outcome.finding if outcome else None, settled)
    return Progress(levels, advice, outlooks, validation)


@lru_cache(maxsize=4)
def _means(workspace: Workspace, experiment_id: int, version: int) -> RoundMeans:
    return round_means(results.trial(workspace, experiment_id, version))


def _controls(workspace: Workspace, round_: Round) -> list[Settings]:
    with workspace.session() as db:
        return controls_of(get(db, Round, round_.id))


def adopt(workspace: Workspace, experiment_id: int, number: int, index: int) -> None:
    """Make one of a validation's treatments the protocol, and so the control of later rounds."""
    found = validations.validation(workspace, experiment_id, number)
    if not found.outcome:
        raise UserError(f"{found.round.name} has no results yet.", "Score it before you adopt anything.")
    if not 0 <= index < len(found.outcome.treatments):
        raise UserError(f"{found.round.name} has no such treatment.", "Load the page again, and choose once more.")
    with workspace.changing(experiment_id) as (db, experiment):
        settings = trials.widened(experiment, found.outcome.treatments[index].settings)
        db.add(
            Protocol(round_id=found.round.id, treatment_id=trials.treatment_ids(db, experiment, [settings])[settings])
        )
        before, experiment.control = experiment.control, trials.settings_to(experiment, settings)
        summary = f"Adopted {describe(trials.columns(experiment).factors, settings)} as the protocol"
        log(db, experiment, summary, before={"control": before}, after={"control": experiment.control})
