"""Looking at an experiment's data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.lab.analysis.findings import OddValue
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import measured_layout
from app.lab.analysis.flags import replicate_flags
from app.lab.analysis.summary import summarise
from app.lab.trial import Settings, Trial
from app.lab.trial.replicates import Mean, plain_means, replicates
from app.lab.trial.scorings import ScoredTrial
from app.services.analysis import results
from app.services.analysis.results import Overview
from app.services.workspace import LARGEST_ID, Workspace, get
from app.sheets.write import trial_files
from app.sheets.write.trial_files import VesselNotes
from app.storage import trials
from app.storage.history_tables import Edit
from app.storage.round_tables import VesselRecord
from app.storage.tables import Experiment, Round, Upload

PAGE = 100
MOST_FLAGGED_AT_ONCE = 200_000
"""With more results than this, looking for odd ones takes seconds, and is left to the analysis."""


@dataclass(frozen=True)
class Data:
    trial: Trial
    """The results that count."""
    scored: ScoredTrial
    treatments: list[Settings]
    means: dict[str, dict[Settings, Mean]]
    """By response name, for one page of the treatments."""
    plotted: dict[Settings, Mean]
    """One response's, for them all."""
    flags: list[OddValue]
    flagged_in: Trial | Analysis
    """Whose columns the flags go by."""
    rounds: Sequence[Round]
    files: dict[int, list[Upload]]
    """By round number."""
    notes: VesselNotes
    history: Sequence[Edit]
    """One page, newest first."""
    history_length: int


@dataclass(frozen=True)
class Choices:
    """What a row's form offers."""

    treatments: list[Settings]
    rounds: Sequence[Round]
    scorings: list[str]
    """The names of those rounds' scorings."""


@lru_cache(maxsize=8)
def _page_means(workspace: Workspace, experiment_id: int, version: int, page: int) -> dict[str, dict[Settings, Mean]]:
    trial = results.trial_with_formulas(workspace, experiment_id, version)
    shown = list(trial.by_treatment.values())[(page - 1) * PAGE : page * PAGE]
    part = replace(trial, observations=tuple(row for rows in shown for row in rows))
    return {response.name: plain_means(part, response.name) for response in trial.responses}


@lru_cache(maxsize=8)
def _all_means(workspace: Workspace, experiment_id: int, version: int, response: str) -> dict[Settings, Mean]:
    return plain_means(results.trial_with_formulas(workspace, experiment_id, version), response)


@lru_cache(maxsize=4)
def _flags(workspace: Workspace, experiment_id: int, version: int) -> list[OddValue]:
    trial = results.trial(workspace, experiment_id, version)
    layout, flags = measured_layout(trial), []
    for response in trial.responses:
        if measured := replicates(trial, response.name):
            flags += replicate_flags(summarise(response, measured, layout), measured)
    return flags


def look(workspace: Workspace, overview: Overview, plotted: str, page: int, history_page: int) -> Data:
    """Load what the Data page shows.

    Flags that need no model follow each edit at once. The others come with the analysis.
    """
    experiment, result = overview.experiment, overview.result
    key = workspace, experiment.id, experiment.data_version
    trial, flags = results.trial(*key), result.analysis.flags if result else []
    flagged_in: Trial | Analysis = result.analysis if result else trial
    if (not result or result.stale) and len(trial.observations) * len(trial.responses) <= MOST_FLAGGED_AT_ONCE:
        flags, flagged_in = _flags(*key), trial
    with workspace.session() as db:
        rounds = get(db, Experiment, experiment.id).standing_rounds
        edits = select(Edit).filter_by(experiment_id=experiment.id).order_by(Edit.id.desc())
        return Data(
            trial=trial,
            scored=results.every_scoring(*key),
            treatments=trial.treatments(),
            means=_page_means(*key, page),
            plotted=_all_means(*key, plotted),
            flags=flags,
            flagged_in=flagged_in,
            rounds=rounds,
            files=_files(db, experiment.id, rounds),
            notes=_vessel_notes(db, experiment.id),
            history=db.scalars(edits.offset((min(history_page, LARGEST_ID) - 1) * PAGE).limit(PAGE)).all(),
            history_length=db.scalar(select(func.count(Edit.id)).filter_by(experiment_id=experiment.id)) or 0,
        )


def _files(db: Session, experiment_id: int, rounds: Sequence[Round]) -> dict[int, list[Upload]]:
    """Place each file beside a round.

    Each file stands beside the first round that it gave results to, and one that only corrected beside the last.
    """
    query = (
        select(Upload).filter_by(experiment_id=experiment_id, deleted_at=None).where(Upload.accepted_at.is_not(None))
    )
    files: dict[int, list[Upload]] = {}
    for upload in db.scalars(query.order_by(Upload.id)) if rounds else ():
        own = (each for each in rounds if each.upload_id == upload.id or each.number == upload.for_round)
        files.setdefault(next(own, rounds[-1]).number, []).append(upload)
    return files


def _vessel_notes(db: Session, experiment_id: int) -> VesselNotes:
    query = select(Round, VesselRecord.code, VesselRecord.note).join_from(VesselRecord, Round)
    rows = db.execute(
        query.where(Round.experiment_id == experiment_id, Round.deleted_at.is_(None), VesselRecord.note != "")
    )
    return {(round_.identity, code): note for round_, code, note in rows}


def choices(workspace: Workspace, experiment_id: int) -> Choices:
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        scored = [round_ for round_ in experiment.rounds if round_.status == "scored" and not round_.deleted_at]
        names = (name for series in map(trials.series_of, scored) if series for name in series.order)
        return Choices(trials.treatments(db, experiment), scored, list(dict.fromkeys(names)))


def tidy(workspace: Workspace, overview: Overview, kind: Literal["xlsx", "csv"]) -> bytes:
    scored = results.every_scoring(workspace, overview.experiment.id, overview.experiment.data_version)
    # Goals change with no new version of the data.
    scored = replace(scored, typed=replace(scored.typed, responses=overview.columns.responses))
    with workspace.session() as db:
        notes = _vessel_notes(db, overview.experiment.id)
    return trial_files.tidy_xlsx(scored, notes) if kind == "xlsx" else trial_files.tidy_csv(scored, notes)
