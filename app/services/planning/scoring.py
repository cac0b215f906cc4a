"""A round's results, typed in its grid or uploaded in its scoring sheet, in as many parts as it takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Literal

from sqlalchemy.orm import Session

from app import sheets
from app.errors import ConflictError, UserError
from app.lab.planning.vessels import BLOCK, Vessel
from app.lab.trial import Measurement, Observation, Settings, Trial
from app.lab.words import counted, describe, listed
from app.services import analyses, corrections, uploads
from app.services.planning import rounds
from app.services.planning.planned import Planned, read
from app.services.workspace import Workspace, get, log
from app.sheets import scoring
from app.storage import trials, vessels
from app.storage.tables import ObservationRecord, Upload, now

Then = Literal["save", "analyse", "finish"]
LONGEST_CAUSE = 200


@dataclass
class Entries:
    """What has changed, by vessel code. Whatever is absent stays as it is, so two people can score at once."""

    results: dict[str, dict[str, Measurement | None]] = field(default_factory=dict)
    """By response name. None clears a value."""
    lost: dict[str, str] = field(default_factory=dict)
    """The cause, or nothing for a vessel that isn't lost after all."""
    seen: dict[tuple[str, str], str] = field(default_factory=dict)
    """What the user's box held before, by vessel code and response name."""
    overtaken: dict[tuple[str, str], str] = field(default_factory=dict)
    """Filled in on storing: the boxes that were left alone, with what someone else has put in them since."""


@dataclass(frozen=True)
class _Sheet:
    known: Trial
    columns: Trial
    """The experiment's columns, and then with any response or block that the sheet adds."""
    rows: dict[str, Observation]
    lost: dict[str, str]
    notes: list[str]


def enter(workspace: Workspace, experiment_id: int, number: int, entries: Entries, then: Then = "save") -> Planned:
    with workspace.changing(experiment_id) as (db, experiment):
        before = read(db, rounds.planned_round(experiment, number))
        if not before.by_vessel and entries.results:
            raise ConflictError("This round's results came from a sheet of your own.", "Correct them on the Data page.")
        for (code, name), seen in entries.seen.items():
            stored = _value(before.scored[code].results.get(name) if code in before.scored else None) or ""
            if stored not in (seen, _value(entries.results[code][name]) or ""):
                entries.overtaken[code, name] = stored
                del entries.results[code][name]
        _store(workspace, db, before, entries, {})
        if then != "save" and not entries.overtaken:
            rounds.analyse(workspace, db, before.round, finished=then == "finish")
        return read(db, before.round)


def made_with(workspace: Workspace, experiment_id: int, number: int, treatment: int, used: Settings) -> None:
    """Say what a treatment was really made with. Its results, scored or still to come, are then of those settings."""
    with workspace.changing(experiment_id) as (db, experiment):
        before = read(db, rounds.planned_round(experiment, number))
        settings, stored = before.treatment(treatment), partial(trials.settings_to, experiment)
        if used == before.made[settings]:
            return
        made = [[stored(each), stored(real)] for each, real in (before.made | {settings: used}).items() if each != real]
        before.round.plan = before.round.plan | {"made": made}
        name = describe(before.columns.factors, used)
        log(db, experiment, f"{before.round.name}: treatment {treatment} was made with {name}")
        plan = {vessel.code: vessel.settings for vessel in before.vessels}
        for row in before.rows:
            # A row from a sheet of the lab's own has no code, and goes by its settings.
            if plan[row.vessel] == settings if row.vessel in plan else row.settings == before.made[settings]:
                record = get(db, ObservationRecord, row.id or 0)
                corrections.apply(workspace, db, record, corrections.state_of(db, record) | {"settings": stored(used)})


def upload(workspace: Workspace, experiment_id: int, number: int, content: bytes, filename: str) -> int | None:
    """Take the round's own scoring sheet at once. For any other sheet, return the upload that is to be checked."""
    sheet = _own_sheet(rounds.show(workspace, experiment_id, number), sheets.load(content, filename))
    upload_id = uploads.upload(workspace, content, filename, experiment_id, number)
    if sheet is None:
        return upload_id
    with workspace.changing(experiment_id) as (db, experiment):
        before, record = read(db, rounds.planned_round(experiment, number)), get(db, Upload, upload_id)
        if before.columns != sheet.known:
            raise ConflictError("The experiment changed while this sheet was being read.", "Upload it again.")
        trials.add_columns(db, experiment, sheet.columns, {})
        entries = Entries({code: dict(row.results) for code, row in sheet.rows.items()}, sheet.lost)
        replaced = listed(_store(workspace, db, before, entries, sheet.rows))
        kept = f"Values for {replaced} replaced earlier ones, which the history on the Data page keeps."
        record.accepted_at, record.notes = now(), [*sheet.notes, kept] if replaced else sheet.notes
        before.round.upload = record
        log(db, experiment, f"Added results to {before.round.name} from {record.filename}")
        after = read(db, before.round)
        if scored := {name for row in after.rows for name in row.results}:
            # A response with no value at all may be due at a later scoring.
            finished = not after.waiting and len(scored) == len(after.columns.responses)
            rounds.analyse(workspace, db, before.round, finished)
    return None


def _own_sheet(planned: Planned, workbook: sheets.Workbook) -> _Sheet | None:
    """None for a sheet that doesn't go by the round's vessels, if the round can still take such a one."""
    then, causes = scoring.columns_then(workbook, planned.columns), scoring.causes_of_loss(workbook)
    reading, known = sheets.understand(workbook, known=then), planned.columns
    plan = {vessel.code: vessel.settings for vessel in planned.vessels}
    if causes and not causes.keys() & plan.keys():
        why = f"This sheet is for another round: {planned.round.name} has no vessel {next(iter(causes))}."
        raise UserError(why, "Upload it on that round's page.", workbook.filename)
    filled, lost = reading.trial.observations, {code: cause for code, cause in causes.items() if cause and code in plan}
    tally = f"Read {counted(len(filled), 'vessel')} with results{f', and {len(lost)} lost' if lost else ''}."
    if causes and not filled:
        if not lost:
            raise UserError("The sheet holds no result yet.", "Fill it in, save it and upload it.", workbook.filename)
        return _Sheet(known, known, {}, lost, [tally])
    one_each = len(filled) == len({row.vessel for row in filled} & plan.keys())
    if reading.ready and reading.trial.factors == then.factors and one_each:
        rows = {r.vessel: replace(r, settings=(*r.settings, *plan[r.vessel][len(r.settings) :])) for r in filled}
        altered = [code for code, row in rows.items() if row.settings not in (plan[code], planned.made[plan[code]])]
        rows |= {
            code: replace(row, settings=planned.made[plan[code]]) for code, row in rows.items() if code not in altered
        }
        # Codes start afresh in each experiment, so a sheet that mostly departs from the plan is probably another's.
        if planned.by_vessel and 2 * len(altered) <= len(rows):
            taken = (
                [f"For {listed(altered)} the sheet's settings differ from the plan, and were taken."] if altered else []
            )
            columns = replace(reading.trial, factors=known.factors)
            return _Sheet(known, columns, rows, lost, [tally, *taken, *reading.notes])
    if not planned.rows:
        return None
    for problem in reading.problems:
        raise problem
    why = "This round already has results, and the rows of this sheet can't be matched to its vessels."
    raise UserError(why, "Use the round's scoring sheet, with one row for each vessel.", workbook.filename)


def _store(
    workspace: Workspace, db: Session, before: Planned, entries: Entries, from_sheet: Mapping[str, Observation]
) -> list[str]:
    """`from_sheet` has the rows that came from a sheet. Returns the vessels in which a stored value was changed."""
    round_, experiment, scored = before.round, before.round.experiment, before.scored
    new, replaced, extended = [], [], False
    for vessel in (vessel for vessel in before.vessels if vessel.code in entries.results):
        typed, old = entries.results[vessel.code], scored.get(vessel.code)
        if old is None:
            row = from_sheet.get(vessel.code) or _empty_row(vessel, before)
            new.append(replace(row, results={name: result for name, result in typed.items() if result}))
            continue
        changed = {name: result for name, result in typed.items() if _value(result) != _value(old.results.get(name))}
        merged = {name: result for name, result in (old.results | changed).items() if result}
        record, settings = get(db, ObservationRecord, old.id or 0), from_sheet.get(vessel.code, old).settings
        stored = trials.results_to(trials.response_keys(experiment), merged)
        if changed.keys() & old.results.keys() or settings != old.settings:
            state = (
                {"results": stored, "settings": trials.settings_to(experiment, settings)}
                if merged
                else {"deleted": True}
            )
            corrections.apply(workspace, db, record, corrections.state_of(db, record) | state)
            replaced.append(vessel.code)
        elif changed:
            record.results, record.version, extended = stored, record.version + 1, True
    if new := [row for row in new if row.results]:
        trials.add_observations(db, round_, new)
    for record_ in vessels.records(db, round_):
        if (cause := entries.lost.get(record_.code, record_.lost)[:LONGEST_CAUSE]) != record_.lost:
            summary = f"lost ({cause})" if cause else f"not lost after all (was {record_.lost})"
            log(db, experiment, f"{round_.name}, vessel {record_.code}: {summary}")
            record_.lost = cause
    if round_.status == "planned" and (new or any(entries.lost.values())):
        round_.status = "growing"
    if new or extended:
        analyses.data_changed(workspace, db, experiment)
    return replaced


def _empty_row(vessel: Vessel, planned: Planned) -> Observation:
    labels = tuple(vessel.block if name == BLOCK else "" for name in planned.round.experiment.blocks)
    return Observation(
        planned.made[vessel.settings], {}, blocks=labels, vessel=vessel.code, scored=date.today().isoformat()
    )


def _value(result: Measurement | None) -> str | None:
    """What was measured, apart from where it was typed and whether it has been excluded since."""
    return result.as_typed() if result else None
