"""From a file to stored results: upload, check, accept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from hashlib import sha256
from pathlib import PureWindowsPath

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app import sheets
from app.errors import ConflictError, UserError
from app.lab.layout import Layout
from app.lab.repeats import repeated_rounds
from app.lab.trial import Observation
from app.lab.words import counted, listed
from app.services import analyses, results
from app.services.workspace import Workspace, get, get_round, log
from app.sheets import writing
from app.sheets.answers import Answers
from app.sheets.reading import Reading
from app.storage import trials
from app.storage.tables import Experiment, Round, Upload, now


@dataclass(frozen=True)
class Check:
    upload: Upload
    answers: Answers
    reading: Reading
    experiment: Experiment | None
    """The experiment that the file is to join."""
    seen_in: Experiment | None
    """An experiment that already holds the very same file."""
    validation: int | None
    """The number of the validation whose results it holds."""

    @property
    def options(self) -> list[str]:
        """The ranges of each alternative, where the trial has several."""
        trial = self.reading.trial
        layout = Layout(trial.factors, trial.treatments())
        return [layout.option_ranges(option) for option in layout.options] if len(layout.options) > 1 else []

    @property
    def suggested_name(self) -> str:
        return self.answers.name or PureWindowsPath(self.upload.filename).stem.replace("_", " ")


# The Check page reads the same cells again at every change, and Analyse reads them as that page last did.
_workbook = lru_cache(maxsize=2)(sheets.load)


@lru_cache(maxsize=2)
def _reading(workspace: Workspace, upload_id: int, answers: str, joins: tuple[int, int] | None) -> Reading:
    """`joins` is an experiment's id and the version of its data."""
    filename, content = original(workspace, upload_id)
    known = results.trial(workspace, *joins) if joins else None
    reading = sheets.understand(_workbook(content, filename), Answers.model_validate_json(answers), known)
    if known and reading.ready and (again := repeated_rounds(known, reading.trial)):
        why = f"These results are already in this experiment, as {listed(again)}."
        fix = "Choose another file or sheet, or leave those rows out, so that they don't count twice."
        return replace(reading, problems=[ConflictError(why, fix, filename)])
    return reading


def upload(
    workspace: Workspace, content: bytes, filename: str, experiment_id: int | None = None, for_round: int | None = None
) -> int:
    """Keep a file for checking: as a new experiment, another round of one, or the results of a waiting round."""
    filename = "".join(filter(str.isprintable, PureWindowsPath(filename).name))[-200:] or "trial"
    record = Upload(content=content, filename=filename, digest=sha256(content).hexdigest(), for_round=for_round)
    _workbook(content, filename)
    with workspace.session.begin() as db:
        if experiment_id is not None or for_round is not None:
            experiment = get(db, Experiment, experiment_id or 0)
            record.experiment_id = experiment.id
            if for_round is not None:
                get_round(experiment, for_round)
        db.add(record)
    return record.id


def check(workspace: Workspace, upload_id: int) -> Check:
    with workspace.session() as db:
        record = get(db, Upload, upload_id)
        answers = Answers.model_validate(record.answers)
        experiment = get(db, Experiment, record.experiment_id) if record.experiment_id else None
        validation = None
        if experiment and record.for_round and get_round(experiment, record.for_round).kind == "validation":
            validation = record.for_round
        joins = (experiment.id, experiment.data_version) if experiment and not record.accepted_at else None
        same = (
            select(Experiment)
            .join(Round)
            .join(Upload, Round.upload_id == Upload.id)
            .where(Upload.digest == record.digest, Round.deleted_at.is_(None), Experiment.deleted_at.is_(None))
        )
        reading = _reading(workspace, upload_id, answers.model_dump_json(), joins)
        return Check(record, answers, reading, experiment, db.scalars(same.limit(1)).first(), validation)


def answer(workspace: Workspace, upload_id: int, amend: Callable[[Answers], Answers]) -> None:
    with workspace.session.begin() as db:
        record = get(db, Upload, upload_id)
        if not record.accepted_at:
            record.answers = amend(Answers.model_validate(record.answers)).model_dump(exclude_defaults=True)


def keep_answers_that_apply(workspace: Workspace, upload_id: int) -> None:
    """After a change of sheets or header rows, which makes other columns, sort out what was said of the columns."""
    checked = check(workspace, upload_id)
    everything = checked.answers.with_all_restored().model_dump_json()
    joins = (checked.experiment.id, checked.experiment.data_version) if checked.experiment else None
    columns = {column.name for column in _reading(workspace, upload_id, everything, joins).columns}
    answer(workspace, upload_id, lambda answers: answers.with_all_restored().limited_to(columns))


def accept(workspace: Workspace, checked: Check, name: str = "", example: str | None = None, credit: str = "") -> int:
    """Store a checked file's results and start the analysis. Returns the experiment's id."""
    reading = checked.reading
    if checked.upload.accepted_at:
        return checked.upload.experiment_id or 0
    if not reading.ready:
        raise UserError("The file isn't ready to analyse.", "Answer the questions and mend the problems first.")
    with workspace.session.begin() as db:
        waiting = update(Upload).where(Upload.id == checked.upload.id, Upload.accepted_at.is_(None))
        first = db.connection().execute(waiting.values(accepted_at=now(), notes=list(reading.notes))).rowcount
        record = get(db, Upload, checked.upload.id)
        if not first:  # The button was pressed twice.
            return record.experiment_id or 0
        if checked.experiment:
            experiment = workspace.lock(db, checked.experiment.id)
            if experiment.data_version != checked.experiment.data_version:
                raise ConflictError(
                    "The experiment changed while this file was being checked.", "Press the button again."
                )
        else:
            experiment = Experiment(name=name.strip() or checked.suggested_name, example=example, credit=credit)
            db.add(experiment)
        trials.add_columns(db, experiment, reading.trial, reading.earlier)
        record.experiment_id = experiment.id
        rounds = _store_rounds(db, experiment, record, reading.trial.observations)
        summary = f"Added {counted(len(reading.trial.observations), 'row')} from {record.filename}"
        log(db, experiment, summary, rounds=[round_.number for round_ in rounds if checked.experiment])
        analyses.data_changed(workspace, db, experiment, reading.trial)
        return experiment.id


def _store_rounds(db: Session, experiment: Experiment, record: Upload, rows: Sequence[Observation]) -> list[Round]:
    if record.for_round:
        round_ = get_round(experiment, record.for_round)
        score(db, round_, rows)
        round_.upload_id = record.id
        return [round_]
    by_label: dict[str, list[Observation]] = {}
    for row in rows:
        by_label.setdefault(row.round, []).append(row)
    rounds = []
    for label in sorted(by_label, key=lambda label: (len(label), label)):
        rounds.append(trials.add_round(db, experiment, label, kind="uploaded", status="scored", upload_id=record.id))
        trials.add_observations(db, rounds[-1], by_label[label])
    return rounds


def score(db: Session, round_: Round, rows: Sequence[Observation]) -> None:
    """Give a waiting round its results."""
    if round_.status == "scored" or round_.deleted_at:
        raise ConflictError(f"{round_.name} is no longer waiting for results.", "Correct its values on the Data page.")
    if trials.load(db, round_.experiment, round_id=round_.id).observations:
        raise ConflictError(f"{round_.name} already has some results.", "Add the rest on its own page.")
    round_.status, round_.scoring_on = "scored", date.today()
    trials.add_observations(db, round_, rows)


def read_again(workspace: Workspace, upload_id: int) -> int:
    """Start a new experiment from a stored file, to give its columns other roles."""
    with workspace.session.begin() as db:
        old = get(db, Upload, upload_id)
        new = Upload(content=old.content, filename=old.filename, digest=old.digest, answers=old.answers)
        db.add(new)
    return new.id


def original(workspace: Workspace, upload_id: int) -> tuple[str, bytes]:
    with workspace.session() as db:
        record = get(db, Upload, upload_id)
        return record.filename, record.content


def template() -> bytes:
    return writing.template()


def discard(workspace: Workspace, upload_id: int) -> None:
    with workspace.session.begin() as db:
        get(db, Upload, upload_id).deleted_at = now()


def unchecked(workspace: Workspace) -> Sequence[Upload]:
    with workspace.session() as db:
        query = select(Upload).where(Upload.accepted_at.is_(None), Upload.deleted_at.is_(None))
        return db.scalars(query.order_by(Upload.id.desc()).limit(10)).all()
