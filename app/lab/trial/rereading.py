"""Carrying corrections over to a file that is read again with other roles."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from app.lab.text.words import number
from app.lab.trial import Factor, Measurement, Observation, Setting, Trial
from app.lab.trial.repeats import KnownRow
from app.lab.trial.row_changes import describe_change


@dataclass
class Carried:
    changed: dict[int, Observation | None] = field(default_factory=dict)
    """By a row's place in the new reading. None removes it."""
    added: list[Observation] = field(default_factory=list)
    stranded: list[str] = field(default_factory=list)
    """The corrections that have no place in the new reading, in words."""


def carry_over(factors: Sequence[Factor], corrected: Sequence[KnownRow], new: Trial) -> Carried:
    """Place the `corrected` rows of the first reading, which had these `factors`, in the `new` one."""
    carried, lines = Carried(), defaultdict(list)
    for index, row in enumerate(new.observations):
        lines[row.sheet, row.row].append(index)
    for known in corrected:
        if known.first.row is None:
            is_placed = known.removed or _add(factors, known.now, new, carried)
        else:
            twins = _twins(known.first, lines[known.first.sheet, known.first.row], new)
            is_placed = bool(twins) and all(_change(factors, known, index, new, carried) for index in twins)
        if not is_placed:
            before = known.first if known.first.row else None
            carried.stranded.append(describe_change(factors, before, None if known.removed else known.now))
    return carried


def _twins(row: Observation, same_line: list[int], new: Trial) -> list[int]:
    """A line with its replicates across gives several rows, which their cells tell apart."""
    cells = {result.column for result in row.results.values()}
    sharing = [i for i in same_line if cells & {result.column for result in new.observations[i].results.values()}]
    return sharing or (same_line if len(same_line) == 1 else [])


def _cells(factors: Sequence[Factor], row: Observation) -> dict[str, Setting | Measurement]:
    return {**{factor.name: value for factor, value in zip(factors, row.settings, strict=True)}, **row.results}


def _change(factors: Sequence[Factor], known: KnownRow, index: int, new: Trial, carried: Carried) -> bool:
    row = carried.changed.get(index, new.observations[index])
    if known.removed or row is None:
        carried.changed[index] = None
        return True
    before, after = _cells(factors, known.first), _cells(factors, known.now)
    changes = {name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)}
    cells = _cells(new.factors, row) | changes
    vessel = known.now.vessel if known.now.vessel != known.first.vessel else row.vessel
    if rebuilt := _row(new, cells, replace(row, vessel=vessel)):
        carried.changed[index] = rebuilt
    return rebuilt is not None and changes.keys() <= {each.name for each in (*new.factors, *new.responses)}


def _add(factors: Sequence[Factor], row: Observation, new: Trial, carried: Carried) -> bool:
    blank = Observation((), {}, new.observations[0].round, ("",) * len(new.blocks), row.vessel, row.scored)
    if rebuilt := _row(new, dict(_cells(factors, row)), blank):
        carried.added.append(rebuilt)
    return rebuilt is not None


def _row(new: Trial, cells: dict[str, Setting | Measurement | None], like: Observation) -> Observation | None:
    """The cells in the roles that they have now, or None if they don't fit those."""
    settings: list[Setting] = []
    for factor in new.factors:
        cell = cells.get(factor.name)
        value = cell.value if isinstance(cell, Measurement) else cell
        if value is None or (factor.kind == "number" and isinstance(value, str)):
            return None
        settings.append(value if factor.kind == "number" or isinstance(value, str) else number(value))
    results = {}
    for response in new.responses:
        cell = cells.get(response.name)
        if isinstance(cell, str):
            return None
        if cell is not None:
            results[response.name] = cell if isinstance(cell, Measurement) else Measurement(cell)
    return replace(like, settings=tuple(settings), results=results) if results else None
