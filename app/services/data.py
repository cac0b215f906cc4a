"""Looking at an experiment's data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.lab.analysis import measured_layout
from app.lab.flags import Flag, replicate_flags
from app.lab.replicates import Mean, plain_means, replicates
from app.lab.summary import summarise
from app.lab.trial import Settings, Trial
from app.services import results
from app.services.results import Overview
from app.services.workspace import Workspace, get
from app.sheets import writing
from app.storage import trials
from app.storage.tables import Edit, Experiment, Round

HISTORY, PAGE = 200, 100
MOST_FLAGGED_AT_ONCE = 200_000
"""With more results than this, looking for odd ones takes seconds, and is left to the analysis."""


@dataclass(frozen=True)
class Data:
    trial: Trial
    treatments: list[Settings]
    means: dict[str, dict[Settings, Mean]]
    """By response name, for one page of the treatments."""
    plotted: dict[Settings, Mean]
    """One response's, for them all."""
    flags: list[Flag]
    rounds: Sequence[Round]
    history: Sequence[Edit]


@dataclass(frozen=True)
class Choices:
    """What a row's form offers."""

    treatments: list[Settings]
    rounds: Sequence[Round]


@lru_cache(maxsize=8)
def _page_means(workspace: Workspace, experiment_id: int, version: int, page: int) -> dict[str, dict[Settings, Mean]]:
    trial = results.trial(workspace, experiment_id, version)
    shown = list(trial.by_treatment.values())[(page - 1) * PAGE : page * PAGE]
    part = replace(trial, observations=tuple(row for rows in shown for row in rows))
    return {response.name: plain_means(part, response.name) for response in trial.responses}


@lru_cache(maxsize=8)
def _all_means(workspace: Workspace, experiment_id: int, version: int, response: str) -> dict[Settings, Mean]:
    return plain_means(results.trial(workspace, experiment_id, version), response)


@lru_cache(maxsize=4)
def _flags(workspace: Workspace, experiment_id: int, version: int) -> list[Flag]:
    trial = results.trial(workspace, experiment_id, version)
    layout, flags = measured_layout(trial), []
    for response in trial.responses:
        if found := replicates(trial, response.name):
            flags += replicate_flags(summarise(response, found, layout), found, layout)
    return flags


def look(workspace: Workspace, overview: Overview, plotted: str, page: int) -> Data:
    """Flags that need no model follow each edit at once. The others come with the analysis."""
    experiment, result = overview.experiment, overview.result
    key = workspace, experiment.id, experiment.data_version
    trial, flags = results.trial(*key), result.analysis.flags if result else []
    if (not result or result.stale) and len(trial.observations) * len(trial.responses) <= MOST_FLAGGED_AT_ONCE:
        flags = _flags(*key)
    with workspace.session() as db:
        rounds = select(Round).filter_by(experiment_id=experiment.id, deleted_at=None).options(joinedload(Round.upload))
        edits = select(Edit).filter_by(experiment_id=experiment.id).order_by(Edit.id.desc()).limit(HISTORY)
        found = db.scalars(rounds.order_by(Round.number)).all(), db.scalars(edits).all()
    return Data(trial, trial.treatments(), _page_means(*key, page), _all_means(*key, plotted), flags, *found)


def choices(workspace: Workspace, experiment_id: int) -> Choices:
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        scored = [round_ for round_ in experiment.rounds if round_.status == "scored" and not round_.deleted_at]
        return Choices(list(trials.treatments(db, experiment).values()), scored)


def tidy(workspace: Workspace, overview: Overview, kind: Literal["xlsx", "csv"]) -> bytes:
    trial = results.trial(workspace, overview.experiment.id, overview.experiment.data_version)
    return writing.tidy_xlsx(trial) if kind == "xlsx" else writing.tidy_csv(trial)
