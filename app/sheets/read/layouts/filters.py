"""Rows to leave out: those that the user chose, and those that the sheet flags."""

from dataclasses import replace
from itertools import islice

from app.sheets.read import words
from app.sheets.read.cells.values import yes_or_no
from app.sheets.read.journal import Journal, quoted, rows_with
from app.sheets.read.table import FEW, Table


def leave_out_flagged(table: Table, journal: Journal) -> Table:
    """A column such as "Outlier" or "Include" holds a decision that the lab has already made."""
    for field in table.fields:
        drops = words.names(field.name, "flag")
        if not (drops or words.names(field.name, "keep")) or journal.answer(field.name).role not in (None, "ignore"):
            continue
        said = {text: {"1": True, "x": True, "0": False}.get(text.lower(), yes_or_no(text)) for text in field.counts}
        if None in said.values():
            continue
        marks = [text for text, is_yes in said.items() if is_yes == drops]
        table = table.swapped(field, replace(field, role="ignore", reason="it flags rows"))
        question = f'Are the rows with {quoted(marks)} in "{field.name}" to be left out?'
        if marks and journal.confirm(f"flag:{field.name}", question, "Leave them out", "Use them"):
            table = without(table, set(rows_with(field, marks)), f'flagged in "{field.name}"', journal)
    return table


def without(table: Table, rows: set[int], reason: str, journal: Journal) -> Table:
    journal.skip((table.origins[i] for i in sorted(rows)), reason)
    return table.take([i for i in range(len(table)) if i not in rows]) if rows else table


def leave_out(table: Table, journal: Journal) -> Table:
    if not journal.left_out:
        return table
    dropped: dict[int, str] = {}
    for field in table.fields:
        texts = journal.left_out.get(field.name, [])
        if texts and field.name not in journal.unfiltered:
            journal.unfiltered[field.name] = list(islice(field.counts, FEW + 1))
            if strays := [text for text in texts if text and text not in field.counts]:
                journal.note(f'"{field.name}" never holds {quoted(strays)}, so no row is left out for that.')
        dropped |= dict.fromkeys(rows_with(field, texts), f'you left out {quoted(texts)} in "{field.name}"')
    kept = [i for i in range(len(table)) if i not in dropped]
    still_used = {table.origins[i] for i in kept}
    for i, reason in dropped.items():
        if table.origins[i] in still_used:
            journal.note(f"Some results are skipped, as {reason}.")
        else:
            journal.skip([table.origins[i]], reason)
    return table.take(kept)
