"""Cultures that were scored more than once: one scoring counts, and what was lost earlier stays lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from app.lab.chemistry import units
from app.lab.text.words import counted
from app.lab.trial import Measurement, Observation
from app.sheets.read import words
from app.sheets.read.cells.results import ResultColumn
from app.sheets.read.cells.values import month_named, read_value
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.table import Field, Origin

_NO_YEAR = 2000
History = list[tuple[int, Observation]]
"""One culture's rows of the table with their observations, earliest first."""


def keep_one_scoring(
    rows: dict[int, Observation], field: Field, explants: Sequence[str], columns: list[ResultColumn], journal: Journal
) -> list[Observation]:
    order = _in_order(field, journal)
    is_dated = bool(field.kinds["date"])
    choices = {label: label if is_dated or not label[0].isdigit() else f"{field.name} {label}" for label in order}
    question = "The cultures were scored more than once. Which scoring counts?"
    chosen = journal.ask("scoring", question, choices, order[-1])
    cultures = _histories(rows, order, explants)
    is_settled = f"role:{field.name}" not in journal.open_keys
    summed = [column for column in columns if is_settled and _counts_anew(column, cultures, journal)]
    order = order[: order.index(chosen or order[-1]) + 1]
    which = "The last scoring" if len(order) == len(choices) else "The chosen scoring"
    journal.note(f"{which} counts: {choices[order[-1]]}, of {counted(len(choices), 'scoring')}.")
    rank = {label: i for i, label in enumerate(order)}
    if len(order) < len(choices):
        cultures = [[(i, row) for i, row in history if row.scored in rank] for history in cultures]

    def group(row: Observation) -> object:
        # Rounds end on different weeks, and each treatment may have dates of its own.
        return (row.round, row.blocks, row.settings) if is_dated else row.round

    last: dict[tuple[object, str], int] = defaultdict(int)
    for history in cultures:
        for _, row in history:
            for name in row.results:
                last[group(row), name] = max(last[group(row), name], rank[row.scored])
    for name in sorted({name for (_, name), at in last.items() if at < len(order) - 1}):
        journal.note(f'Where "{name}" was not recorded at that scoring, the latest one before it counts.')
    kept = []
    for history in cultures:
        found: dict[str, tuple[Observation, Measurement]] = {}
        for column in columns:
            name = column.response.name
            seen = [(i, row) for i, row in history if name in row.results]
            source = seen[-1][1] if seen and rank[seen[-1][1].scored] == last[group(seen[-1][1]), name] else None
            if seen and column in summed:
                row = seen[-1][1]
                found[name] = row, row.results[name]._replace(value=sum(r.results[name].value for _, r in seen))
            elif seen and (lasting := _lasting(column, seen, source, journal)):
                found[name] = lasting
            elif source:
                found[name] = source, source.results[name]
        for _, row in history:
            row.results = {name: result for name, (source, result) in found.items() if source is row}
            kept += [row] * bool(row.results)
    used = set(map(id, kept))
    taken = {(row.sheet, row.row) for row in kept}
    others = {Origin(row.sheet, row.row or 0) for row in rows.values() if id(row) not in used}
    journal.skip((origin for origin in others if origin.row and origin not in taken), "other scorings")
    return kept


def _histories(rows: dict[int, Observation], order: list[str], explants: Sequence[str]) -> list[History]:
    rank = {label: i for i, label in enumerate(order)}
    histories: dict[object, History] = defaultdict(list)
    seen: Counter[object] = Counter()
    for i, row in sorted(rows.items(), key=lambda item: rank.get(item[1].scored, -1)):
        if row.scored in rank:
            # Rows that nothing tells apart are taken to be listed in the same order at each scoring.
            culture = (row.settings, row.round, row.blocks, row.vessel, explants[i])
            seen[culture, row.scored] += 1
            histories[culture, seen[culture, row.scored]].append((i, row))
    return list(histories.values())


def _counts_anew(column: ResultColumn, cultures: list[History], journal: Journal) -> bool:
    """Seeds are often counted and taken out, so that each scoring has only the new ones, and the last has none."""
    name, field = column.response.name, column.use.field
    if not field.is_count or words.has(name, "loss", "survival", "size", "score") or field.header.scale:
        return False
    series = [[row.results[name].value for _, row in history if name in row.results] for history in cultures]
    # One or two falls are miscounts.
    if sum(values[-1] < max(values) for values in series if values) <= max(len(series) / 3, 2):
        return False
    question = f'"{name}" often falls from one scoring to a later one. What was counted each time?'
    choices = {"new": "Only the new ones: add them up", "all": "All of them: take the last"}
    if journal.ask(f"falls:{name}", question, choices) != "new":
        return False
    journal.note(f'The counts of "{name}" are added up over the scorings.')
    return True


def _lasting(
    column: ResultColumn, seen: History, source: Observation | None, journal: Journal
) -> tuple[Observation, Measurement] | None:
    """An earlier result that overrules the scoring that counts."""
    name = column.response.name
    is_loss = words.has(name, "loss") and not words.has(name, "negation")
    if column.successes is not None:
        worst = 100 if is_loss else 0 if words.has(name, "survival") else None
        cells = column.use.field.cells
        row = next((row for i, row in seen if row.results[name].value == worst or words.has(cells[i], "loss")), None)
        if row is None or (source and source.results[name].value == row.results[name].value):
            return None
    elif is_loss:
        row = max((row for _, row in reversed(seen)), key=lambda row: row.results[name].value)
        if row is source or (source is None and not row.results[name].value):
            return None
        question = f'"{name}" falls from one scoring to a later one. Which counts?'
        choices = {"highest": "Take the highest: what was lost stays lost", "last": "Take the last as it is"}
        if source and journal.ask(f"losses:{name}", question, choices) != "highest":
            return None
    else:
        return None
    journal.note(f'In "{name}", what was contaminated or dead at an earlier scoring stays so.')
    return row, row.results[name]


def _in_order(field: Field, journal: Journal) -> list[str]:
    labels = list(field.counts)
    if field.kinds["date"] and (dated := _by_date(labels, field.name, journal)):
        return dated
    if all(re.search(r"\d", label) for label in labels) and not field.kinds["date"]:
        return sorted(labels, key=_elapsed)
    journal.note(f"The scorings are taken to be in the order typed: {quoted(labels)}.")
    return labels


def _elapsed(label: str) -> float:
    number = read_value(re.findall(r"\d+(?:[.,]\d+)?", label)[0]).number
    unit = next(filter(None, (units.usual(word) for word in words.fold(label).split() if word.isalpha())), "")
    return number * (units.ratio(unit, "days") or 1)


def _by_date(labels: list[str], name: str, journal: Journal) -> list[str] | None:
    orders = {}
    for style, (y, m, d) in {"iso": (0, 1, 2), "day": (2, 1, 0), "month": (2, 0, 1)}.items():
        try:
            days = {label: _date(label, y, m, d) for label in labels}
        except (ValueError, IndexError, OverflowError):
            continue
        orders[style] = sorted(labels, key=days.__getitem__)
        # Without years, the January that goes with a December is the next one.
        if {day.year for day in days.values()} == {_NO_YEAR} and (max(days.values()) - min(days.values())).days > 240:
            orders[style].sort(key=lambda label: days[label].month < 7)
    if len({order[-1] for order in orders.values()}) < 2:
        return next(iter(orders.values()), None)
    choices = {"day": "The day", "month": "The month"}
    reply = journal.ask(f"dates:{name}", f'In a date such as "{labels[0]}", which comes first?', choices)
    return orders.get(reply or "day")


def _date(label: str, year: int, month: int, day: int) -> date:
    parts = re.findall(r"\d+", label)
    if named := month_named(label):
        return date(int(parts[1]) % 2000 + 2000 if len(parts) > 1 else _NO_YEAR, named, int(parts[0]))
    if year == 0 and len(parts[0]) != 4:
        raise ValueError(label)
    return date(int(parts[year]) % 2000 + 2000, int(parts[month]), int(parts[day]))
