"""An experiment's goals in and out of its tables."""

from app.lab.recommend.goals import Aim, Goals, Limit
from app.storage.tables import Experiment


def column_keys(experiment: Experiment) -> dict[str, str]:
    return {f.name: f.key for f in experiment.factors} | {r.name: r.key for r in experiment.responses}


def load_goals(experiment: Experiment) -> Goals:
    names = {key: name for name, key in column_keys(experiment).items()}
    return Goals(
        aims={r.name: Aim(goal=r.goal, target=r.target, weight=r.weight) for r in experiment.responses},
        limits=tuple(
            Limit(names=tuple(names[key] for key in limit["columns"]), side=limit["side"], value=limit["value"])
            for limit in experiment.limits
            if names.keys() >= set(limit["columns"])
        ),
        steps={factor.name: factor.step for factor in experiment.factors if factor.step},
    )


def save_goals(experiment: Experiment, goals: Goals) -> None:
    for response in experiment.responses:
        if aim := goals.aims.get(response.name):
            response.goal, response.target, response.weight = aim.goal, aim.target, aim.weight
    for factor in experiment.factors:
        factor.step = goals.steps.get(factor.name)
    keys = column_keys(experiment)
    experiment.limits = [
        {"columns": [keys[name] for name in limit.names], "side": limit.side, "value": limit.value}
        for limit in goals.limits
    ]
