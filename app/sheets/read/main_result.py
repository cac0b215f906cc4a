"""Which result matters most, until someone says."""

from collections.abc import Sequence

from app.lab.chemistry import units
from app.lab.trial import Response, Trial
from app.sheets.read import words
from app.sheets.read.subjects import holds, knowledge, stages_by_columns


def usual_main(trial: Trial, stage: str, among: Sequence[Response] | None = None) -> str | None:
    """The result that the stage is about, or else the first with a goal, and never one that didn't vary.

    Where the stage is not known, the columns may still tell it.
    """
    wanted = [each for each in (trial.responses if among is None else among) if each.goal != "watch"]
    wanted = [each for each in wanted if varies(trial, each.name)] or wanted
    if not stage and len(stages := stages_by_columns(trial)) == 1:
        stage = min(stages)
    ranked = [(rank, each.name) for each in wanted if (rank := _rank(each, stage))]
    if ranked:
        return min(ranked, key=lambda pair: pair[0])[1]
    return wanted[0].name if wanted else None


def varies(trial: Trial, name: str) -> bool:
    results = (row.results[name] for row in trial.observations if name in row.results)
    values = (result.value for result in results if result.excluded is None)
    first = next(values, None)
    return any(value != first for value in values)


def is_size_or_score(response: Response) -> bool:
    is_measure = response.unit != "%" and units.dimension(response.unit) is not None
    return is_measure or words.has(response.label, "size", "score", "wait")


def _rank(response: Response, stage: str) -> tuple[bool, int, bool] | None:
    """Lowest for the likeliest, and None for a result that the stage is not about."""
    lists = knowledge()["main_results"].get(stage, [])
    place = next((place for place, terms in enumerate(lists) if holds(response.label, terms)), None)
    # "Shoot tip necrosis" names shoots too. Only sterilisation is about getting rid of something.
    if place is None or (response.goal == "minimize" and stage != "sterilisation"):
        return None
    # Multiplication is about how many, and the other stages about what share.
    return is_size_or_score(response), place, (response.unit == "%") == (stage == "multiplication")
