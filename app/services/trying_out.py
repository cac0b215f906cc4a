"""Reading an imported experiment as its pages will, so that one which would break them is refused."""

from pydantic import BaseModel
from sqlalchemy import create_engine, select
from sqlalchemy.orm import Session

from app.lab.comparison import Importance, ModelRow
from app.lab.method import Method
from app.lab.prediction import predict
from app.lab.race import OptimizerRow
from app.lab.replicates import plain_means
from app.reports.report import report
from app.services.planning import planned
from app.services.reporting import gather
from app.sheets.answers import Answers
from app.storage import archive, snapshots, trials
from app.storage.goals import column_keys, load_goals
from app.storage.tables import AnalysisRecord, ComparisonRecord, Experiment, Json, RecommendationRecord, Record, Upload

_COMPARISONS: dict[str, type[BaseModel]] = {"model": ModelRow, "importance": Importance, "optimizer": OptimizerRow}


def try_out(tables: Json) -> None:
    """In a database of its own, so that nobody waits for it. Raises whatever error the reading meets."""
    engine = create_engine("sqlite://")
    try:
        Record.metadata.create_all(engine)
        with Session(engine) as db:
            experiment = db.get_one(Experiment, archive.restore(db, tables))
            _columns(experiment)
            _data(db, experiment)
            _analyses(db, experiment)
    finally:
        engine.dispose()


def _columns(experiment: Experiment) -> None:
    if len(set(column_keys(experiment).values())) < len(experiment.factors) + len(experiment.responses):
        raise archive.damaged()
    load_goals(experiment)
    Method.model_validate(experiment.method).checked()


def _data(db: Session, experiment: Experiment) -> None:
    trials.check_size(db, experiment)
    trial = trials.load(db, experiment)
    snapshots.load(snapshots.dump(trial))
    kinds = [str if factor.kind == "category" else int | float for factor in trial.factors]
    control = [trials.settings_from(experiment, experiment.control)] if experiment.control else []
    for settings in (*trials.treatments(db, experiment).values(), *control):
        if not all(map(isinstance, settings, kinds)):
            raise archive.damaged()
    for response in trial.responses:
        plain_means(trial, response.name)
    for answers in db.scalars(select(Upload.answers).filter_by(experiment_id=experiment.id)):
        Answers.model_validate(answers)
    for number, round_ in enumerate(experiment.rounds, 1):
        if round_.number != number or (round_.kind == "validation" and round_.analysis_id is None):
            raise archive.damaged()
        if round_.kind != "uploaded" and not round_.deleted_at:
            planned.read(db, round_)


def _analyses(db: Session, experiment: Experiment) -> None:
    own = AnalysisRecord.experiment_id == experiment.id
    for comparison in db.scalars(select(ComparisonRecord).join(AnalysisRecord).where(own)):
        _COMPARISONS[comparison.kind].model_validate_json(comparison.result)
    query = select(RecommendationRecord).join(AnalysisRecord).where(own).order_by(RecommendationRecord.id)
    for record in {each.analysis_id: each for each in db.scalars(query)}.values():
        findings = gather(db, experiment, record)
        predict(findings.analysis, findings.analysis.treatments[:1])
        report(findings)
