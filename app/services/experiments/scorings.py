"""Choosing which of a round's scorings counts."""

from app.errors import NotFoundError
from app.lab.trial.scorings import Series
from app.services import conflicts
from app.services.conflicts import Fields, Seen
from app.services.experiments.history import Action
from app.services.workspace import Workspace, get_round
from app.storage import trials

_COUNTING = "the scoring that counts"


def scoring_fields(series: Series) -> Fields:
    return {_COUNTING: series.counting}


def choose(workspace: Workspace, experiment_id: int, round_number: int, name: str, seen: Seen | None = None) -> None:
    """Make this scoring the one that counts in its round, and analyse again."""
    with workspace.changing(experiment_id) as (db, experiment):
        round_ = get_round(experiment, round_number)
        series = trials.series_of(round_)
        if series is None or name not in series.order:
            raise NotFoundError(f'{round_.name} has no scoring "{name}".', "Choose one of those on the Data page.")
        name = conflicts.merge(scoring_fields(series), {_COUNTING: name}, seen)[_COUNTING]
        if name != series.counting:
            action = Action(workspace, db, experiment)
            action.set(round_, scorings=trials.series_to(experiment, series.choosing(name), round_.scorings))
            action.finish(f"{round_.name}: {name} counts, in place of {series.counting}", analyse=True)
