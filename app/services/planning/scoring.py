"""A round's results, vessel by vessel. The grid and the scoring sheet both come in this way."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from app.errors import ConflictError
from app.lab.planning.vessels import BLOCK, Vessel
from app.lab.trial import Observation
from app.services import conflicts
from app.services.conflicts import Clash, Seen
from app.services.experiments import corrections
from app.services.experiments.history import Action
from app.services.planning.planned import Planned, read
from app.services.planning.rounds import planned_round
from app.services.workspace import Workspace, get
from app.storage import rounds, trials
from app.storage.tables import ObservationRecord

LOST, NOTE = "cause of loss", "note"
Entries = dict[str, dict[str, Any]]
"""By vessel code: a `Measurement` or None by response name, and texts under LOST and NOTE. What is absent stays."""


def grid_fields(planned: Planned) -> Entries:
    """Everything that the grid holds."""
    fields: Entries = {}
    for vessel in planned.vessels:
        row = planned.scored.get(vessel.code)
        texts = {LOST: planned.lost.get(vessel.code, ""), NOTE: planned.vessel_notes.get(vessel.code, "")}
        fields[vessel.code] = {**(row.results if row else {}), **texts}
    return fields


def enter(
    workspace: Workspace, experiment_id: int, number: int, entries: Entries, seen: Seen | None
) -> tuple[Planned, list[Clash]]:
    """Store what was typed, but for what clashes with someone else's. Each vessel gets a line of the history."""
    with workspace.changing(experiment_id) as (db, experiment):
        planned = read(db, planned_round(experiment, number))
        changed, clashes = merged(planned, entries, seen)
        scorer = Scorer(Action(workspace, db, experiment), planned)
        for code, fields in changed.items():
            scorer.action = Action(workspace, db, experiment)
            lines = scorer.store(code, fields)
            scorer.action.finish("; ".join([*scorer.action.row_lines(), *lines]))
        if changed and planned.round.status == "planned":
            planned.round.status = "growing"
        return read(db, planned.round) if changed else planned, clashes


def merged(planned: Planned, entries: Entries, seen: Seen | None) -> tuple[Entries, list[Clash]]:
    """All the fields of each vessel that the entries change, and the entries that clash."""
    if entries and not planned.by_vessel:
        raise ConflictError("This round's results came from a sheet of your own.", "Correct them on the Data page.")
    stored = grid_fields(planned)
    touched = {code: {name: stored[code].get(name) for name in fields} for code, fields in entries.items()}
    result, clashes = conflicts.merge_apart(touched, entries, seen)
    changed = {}
    for code in entries:
        kept = {name: value for name, value in stored[code].items() if name not in entries[code]}
        if (fields := kept | result[code]) != stored[code]:
            changed[code] = fields
    return changed, clashes


class Scorer:
    """Writes to a round's vessels. A vessel keeps one row for good, which is emptied and filled but never doubled."""

    def __init__(self, action: Action, planned: Planned) -> None:
        self.action, self.planned = action, planned
        self._vessels = {vessel.code: vessel for vessel in rounds.vessels(action.db, planned.round)}
        self._records = {record.code: record for record in rounds.vessel_records(action.db, planned.round)}
        rows = [row for row in rounds.row_records(action.db, planned.round) if not row.deleted]
        self._rows = {row.vessel: row for row in sorted(rows, key=lambda row: bool(row.results))}

    def store(self, code: str, fields: Mapping[str, Any], sheet: str = "", row: int | None = None) -> list[str]:
        """Store one vessel's results.

        Returns what has happened to the vessel itself, in words. `sheet` and `row` say where it was typed.
        """
        results = {name: value for name, value in fields.items() if name not in (LOST, NOTE)}
        if results and code not in self._rows:
            empty = replace(self._empty_row(self._vessels[code]), sheet=sheet, row=row)
            (id_,) = trials.add_observations(self.action.db, self.planned.round, [empty])
            self._rows[code] = get(self.action.db, ObservationRecord, id_)
        if record := self._rows.get(code):
            corrections.rewrite(self.action, record, replace(trials.as_stored(record), results=results))
        vessel, lines = self._records[code], []
        if fields[LOST] != vessel.lost:
            lines.append(f"lost ({fields[LOST]})" if fields[LOST] else f"not lost after all (was {vessel.lost})")
        if fields[NOTE] != vessel.note:
            lines.append(f'noted "{fields[NOTE]}"' if fields[NOTE] else f'removed the note "{vessel.note}"')
        self.action.set(vessel, lost=fields[LOST], note=fields[NOTE])
        return [f"{self.planned.round.name}, vessel {code}: {line}" for line in lines]

    def _empty_row(self, vessel: Vessel) -> Observation:
        labels = tuple(vessel.block if name == BLOCK else "" for name in self.action.experiment.blocks)
        return Observation(vessel.settings, {}, blocks=labels, vessel=vessel.code, scored=date.today().isoformat())
