"""A trial in and out of its tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

from sqlalchemy import Select, insert, select
from sqlalchemy.orm import Session

from app.lab.capacity import check_capacity
from app.lab.trial import Factor, Measurement, Observation, Response, Setting, Settings, Trial
from app.storage.tables import Experiment, FactorRecord, Json, ObservationRecord, ResponseRecord, Round, Treatment

_ABSENT = Measurement._field_defaults


def columns(experiment: Experiment) -> Trial:
    """The experiment's factors, responses and blocks, with no observations."""
    return Trial(
        tuple(Factor(**{f.name: getattr(row, f.name) for f in fields(Factor)}) for row in experiment.factors),
        tuple(Response(**{f.name: getattr(row, f.name) for f in fields(Response)}) for row in experiment.responses),
        blocks=tuple(experiment.blocks),
    )


def add_columns(db: Session, experiment: Experiment, trial: Trial, earlier: Mapping[str, Setting]) -> None:
    """Add what `trial` has beyond the experiment's own columns, which come first in it."""
    for factor in trial.factors[len(experiment.factors) :]:
        key = f"f{len(experiment.factors) + 1}"
        experiment.factors.append(
            FactorRecord(**asdict(factor), key=key, earlier={"setting": earlier.get(factor.name)})
        )
    for response in trial.responses[len(experiment.responses) :]:
        experiment.responses.append(ResponseRecord(**asdict(response), key=f"r{len(experiment.responses) + 1}"))
    experiment.blocks = list(trial.blocks)
    db.flush()


def settings_from(experiment: Experiment, stored: Json) -> Settings:
    return widened(experiment, [stored[factor.key] for factor in experiment.factors if factor.key in stored])


def widened(experiment: Experiment, settings: Sequence[Setting]) -> Settings:
    """Settings from before some factors were added, with what those were then."""
    return (*settings, *(factor.earlier["setting"] for factor in experiment.factors[len(settings) :]))


def settings_to(experiment: Experiment, settings: Settings) -> Json:
    return {factor.key: value for factor, value in zip(experiment.factors, settings, strict=True)}


def results_to(keys: Mapping[str, str], results: Mapping[str, Measurement]) -> Json:
    return {
        keys[name]: {field: v for field, v in zip(result._fields, result, strict=True) if v != _ABSENT.get(field)}
        for name, result in results.items()
    }


def response_keys(experiment: Experiment) -> dict[str, str]:
    return {response.name: response.key for response in experiment.responses}


def treatments(db: Session, experiment: Experiment) -> dict[int, Settings]:
    rows = db.execute(select(Treatment.id, Treatment.settings).filter_by(experiment_id=experiment.id))
    return {id_: settings_from(experiment, stored) for id_, stored in rows}


def treatment_ids(db: Session, experiment: Experiment, wanted: Iterable[Settings]) -> dict[Settings, int]:
    """The ids of these treatments, which are stored if they are new."""
    ids = {settings: id_ for id_, settings in treatments(db, experiment).items()}
    new = {s: Treatment(experiment_id=experiment.id, settings=settings_to(experiment, s)) for s in {*wanted} - {*ids}}
    db.add_all(new[settings] for settings in sorted(new))
    db.flush()
    return ids | {settings: record.id for settings, record in new.items()}


def add_round(db: Session, experiment: Experiment, label: str = "", stem: str = "Round", **details: Any) -> Round:
    """Add a round under a name that no other has, since the analysis tells rounds apart by name."""
    taken = {round_.name for round_ in experiment.rounds if not round_.deleted_at}
    wanted = f"{stem} {label}" if label.isdigit() else label
    numbered = (f"{wanted} ({n + 1})" if wanted else f"{stem} {n}" for n in range(1, len(taken) + 2))
    name = next(name for name in (wanted, *numbered) if name and name not in taken)
    round_ = Round(number=len(experiment.rounds) + 1, name=name, **details)
    experiment.rounds.append(round_)
    db.flush()
    return round_


def add_observations(db: Session, round_: Round, observations: Sequence[Observation]) -> None:
    experiment = round_.experiment
    ids, keys = treatment_ids(db, experiment, (row.settings for row in observations)), response_keys(experiment)
    rows = [
        {
            "round_id": round_.id,
            "treatment_id": ids[row.settings],
            "blocks": row.blocks,
            "vessel": row.vessel,
            "scored": row.scored,
            "sheet": row.sheet,
            "row": row.row,
            "results": results_to(keys, row.results),
        }
        for row in observations
    ]
    db.connection().execute(insert(ObservationRecord), rows)


def check_size(db: Session, experiment: Experiment) -> None:
    """The limits hold for an experiment as a whole, not just for each file."""
    used = db.scalars(_observations(experiment).with_only_columns(ObservationRecord.treatment_id)).all()
    sizes = {
        "rows": len(used),
        "treatments": len(set(used)),
        "factors": len(experiment.factors),
        "responses": len(experiment.responses),
    }
    for what, count in sizes.items():
        check_capacity(what, count, "The experiment with these results")


def load(db: Session, experiment: Experiment, **only: int) -> Trial:
    """The experiment's trial, or with `round_id` or `id` a part of it."""
    shape, settings = columns(experiment), treatments(db, experiment)
    names = {key: name for name, key in response_keys(experiment).items()}
    padding = ("",) * len(shape.blocks)
    query = _observations(experiment).where(*(getattr(ObservationRecord, k) == v for k, v in only.items()))
    measurement = lru_cache(2**16)(Measurement)  # Results repeat, and a large trial has millions.
    observations = tuple(
        Observation(
            settings[treatment],
            {names[key]: measurement(**result) for key, result in results.items()},
            round_,
            (*blocks, *padding[len(blocks) :]),
            *rest,
        )
        for treatment, results, round_, blocks, *rest in db.execute(query.order_by(ObservationRecord.id))
    )
    return Trial(shape.factors, shape.responses, observations, shape.blocks)


def _observations(experiment: Experiment) -> Select[*tuple[Any, ...]]:
    row = ObservationRecord
    return (
        select(
            row.treatment_id, row.results, Round.name, row.blocks, row.vessel, row.scored, row.sheet, row.row, row.id
        )
        .join(Round)
        .where(Round.experiment_id == experiment.id, Round.deleted_at.is_(None), ~row.deleted)
    )
