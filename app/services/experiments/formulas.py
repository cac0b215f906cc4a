"""Adding a formula to an experiment, and what becomes of the goals when one comes or goes."""

from dataclasses import dataclass

from app.lab.formulas.formula import Formula
from app.lab.recommend.goals import Goals
from app.lab.text.words import listed
from app.lab.trial import Goal
from app.lab.trial.replicates import replicates
from app.services.analysis import results
from app.services.analysis.results import Overview
from app.services.experiments.history import Action
from app.services.workspace import Workspace, get
from app.sheets.read.formulas import Offer, define, offers
from app.sheets.read.main_result import usual_main
from app.storage import formulas, trials
from app.storage.columns import formulas_using, made_from
from app.storage.goals import load_goals
from app.storage.tables import Experiment, ResponseRecord


@dataclass(frozen=True)
class Listed:
    key: str
    formula: Formula
    replicates: int
    """How many it has a value for."""
    possible: int
    """How many the most often measured of its results has."""


def listing(workspace: Workspace, overview: Overview) -> list[Listed]:
    experiment = overview.experiment
    if not experiment.formulas:
        return []
    trial = results.trial_with_formulas(workspace, experiment.id, experiment.data_version)
    return [
        Listed(
            record.key,
            formula,
            len(replicates(trial, formula.name)),
            max(len(replicates(trial, name)) for name in formula.results),
        )
        for record, formula in zip(experiment.formulas, formulas.load(experiment, overview.columns), strict=True)
    ]


def offered(workspace: Workspace, experiment_id: int) -> list[Offer]:
    with workspace.session() as db:
        experiment = get(db, Experiment, experiment_id)
        return offers(formulas.columns(experiment), formulas.weeks(experiment))


def add(workspace: Workspace, experiment_id: int, name: str, arithmetic: str, goal: Goal | None = None) -> None:
    """Add a formula, and analyse again. It takes the place in the pick of the results that it stands for."""
    with workspace.changing(experiment_id) as (db, experiment):
        trial = formulas.worked_out(experiment, trials.load(db, experiment))
        formula = define(name, arithmetic, goal, trial, formulas.weeks(experiment))
        main, action = _main(load_goals(experiment), experiment), Action(workspace, db, experiment)
        record = formulas.add(experiment, formula)
        db.flush()
        action.added(record)
        replaced = [each for each in experiment.responses if each.name in formula.stands_for(trial) and each.weight]
        for each in replaced:
            action.set(each, weight=0.0)
        if any(each.name == main for each in replaced):
            action.set(experiment, main_key=record.key)
        instead = f", which counts in place of {listed(each.name for each in replaced)}" if replaced else ""
        action.finish(f"Added {formula}{instead}", analyse=True)


def _main(goals: Goals, experiment: Experiment) -> str | None:
    counting = [each for each in formulas.columns(experiment).responses if goals.aim(each).counts]
    return goals.main_among(counting).name if counting else None


def stood_for_by(experiment: Experiment, formula: ResponseRecord) -> list[ResponseRecord]:
    """The results with a goal that count for nothing in the pick, and that no other formula stands for."""
    used = made_from(formula, experiment) if formula.expression else []
    idle = [each for each in experiment.responses if each in used and each.goal != "watch" and not each.weight]
    return [
        each
        for each in idle
        if not any(other is not formula and other.goal != "watch" for other in formulas_using(each, experiment))
    ]


def hand_back(action: Action, formula: ResponseRecord) -> None:
    """Before a formula is removed, let the results that it stood for count again."""
    experiment = action.experiment
    for each in stood_for_by(experiment, formula):
        action.set(each, weight=1.0)
    if experiment.main_key == formula.key:
        trial = formulas.worked_out(experiment, trials.load(action.db, experiment))
        keys = {each.name: each.key for each in (*experiment.responses, *experiment.formulas) if each.weight}
        rest = [each for each in trial.responses if each.name in keys and each.name != formula.name]
        action.set(experiment, main_key=keys.get(usual_main(trial, experiment.stage, rest) or ""))
