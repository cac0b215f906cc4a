"""From cells to one tidy table. Each kind of layout is a step, in a file of its own."""

from app.errors import TooLargeError
from app.lab.text.words import listed
from app.lab.trial.capacity import check_capacity
from app.sheets.read.files.cells import Sheet, Workbook
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.across import unfold
from app.sheets.read.layouts.choosing import label, one_trial, with_results
from app.sheets.read.layouts.coded import drop_codes
from app.sheets.read.layouts.extraction import find_tables
from app.sheets.read.layouts.filters import leave_out, leave_out_flagged
from app.sheets.read.layouts.groups import fill_groups
from app.sheets.read.layouts.keys import find_keys, find_link, join_footnote, join_key, join_typed
from app.sheets.read.layouts.pairs import split_pairs
from app.sheets.read.layouts.recipes import split_recipes
from app.sheets.read.layouts.samples import split_samples
from app.sheets.read.layouts.sideways import turn_upright
from app.sheets.read.layouts.stacking import stack
from app.sheets.read.layouts.summaries import drop_summaries
from app.sheets.read.layouts.tallies import add_total, spread_tallies
from app.sheets.read.layouts.traits import spread_traits
from app.sheets.read.table import Table

_ROWS = (turn_upright, drop_summaries, fill_groups, leave_out_flagged)
_COLUMNS = (spread_tallies, unfold, add_total, drop_codes, split_pairs, join_footnote, split_samples)
EACH_TABLE = (*_ROWS, *_COLUMNS)
# Rows are filtered before a recipe is split, so that one odd medium can be left out, and after, by its parts.
WHOLE_TABLE = (spread_traits, join_typed, leave_out, split_recipes, leave_out)
_MOST_TABLES = 200
_MOST_TABLES_IN_ALL = 1000


def tidy(workbook: Workbook, journal: Journal) -> Table | None:
    """The workbook's results as one table, or None, with a problem, where there is none."""
    wanted = _wanted_sheets(workbook, journal)
    asides = {sheet.name: journal.aside() for sheet in workbook.sheets if not sheet.hidden or sheet.name in wanted}
    tables = [
        table
        for sheet in workbook.sheets
        if sheet.name in asides
        for table in _tables(sheet, workbook, asides[sheet.name])
    ]
    if len(tables) > _MOST_TABLES_IN_ALL:
        why = f"There are {len(tables):,} separate tables, and the limit is {_MOST_TABLES_IN_ALL:,}."
        raise TooLargeError(why, "Put the results under one header.", workbook.filename)
    for aside in asides.values():
        journal.header_rows |= aside.header_rows
        journal.first_headers |= aside.first_headers
    candidates = [table for table in tables if table.sheet in wanted]
    if not candidates:
        for name in wanted:
            journal.absorb(asides[name])
        journal.problem(
            "There is no table with a header row and results below it.",
            "Put a name above each column, such as BA (mg/L) and Shoots, and a row for each result below.",
        )
        return None
    keys = find_keys(tables, candidates, journal)
    chosen = one_trial(
        with_results([table for table in candidates if table not in keys] or candidates, journal), journal
    )
    used, joined = list(chosen), []
    for table in chosen:
        # A key on the table's own sheet goes before one elsewhere.
        for key in sorted((key for key in keys if key not in chosen), key=lambda key: key.sheet != table.sheet):
            if link := find_link(table, key, journal):
                table = join_key(table, key, link, journal)
                used.append(key)
        joined.append(table)
    _report(workbook, tables, used, asides, journal)
    whole = stack(joined, journal)
    check_capacity("rows", len(whole), workbook.filename)
    for step in WHOLE_TABLE:
        whole = step(whole, journal)
    # A note or a mean beside a row of results does not skip the row.
    for origin in journal.skipped.keys() & whole.origins:
        del journal.skipped[origin]
    return whole


def _wanted_sheets(workbook: Workbook, journal: Journal) -> list[str]:
    names = [sheet.name for sheet in workbook.sheets]
    asked = journal.answers.sheets
    if strays := [name for name in (*(asked or ()), *journal.answers.header_rows) if name not in names]:
        fix = f"The sheets are {quoted(names, 30)}." if any(names) else "A text file has no sheets."
        journal.problem(f"There is no sheet {quoted(strays)}.", fix)
    if asked == []:
        journal.problem("No sheet is chosen.", "Choose the sheets that hold the results.")
    return [name for name in names if name in (asked or ())] or [s.name for s in workbook.sheets if not s.hidden]


def _tables(sheet: Sheet, workbook: Workbook, journal: Journal) -> list[Table]:
    sheet_tables = find_tables(sheet, journal, workbook.delimiter)
    if len(sheet_tables) > _MOST_TABLES:
        journal.problem(f"There are more than {_MOST_TABLES} separate tables.", "Put the results under one header.")
        return sheet_tables[:1]
    for step in () if workbook.is_tidy else EACH_TABLE:
        sheet_tables = [step(table, journal) for table in sheet_tables if len(table)]
    return [table for table in sheet_tables if len(table)]


def _report(
    workbook: Workbook, tables: list[Table], used: list[Table], asides: dict[str, Journal], journal: Journal
) -> None:
    journal.used_sheets = {table.sheet for table in used}
    for sheet in workbook.sheets:
        if sheet.name in journal.used_sheets:
            journal.absorb(asides[sheet.name])
            if hidden := [row for row in sheet.hidden_rows if row <= len(sheet.rows) and sheet.rows[row - 1]]:
                journal.note(f'Hidden rows of "{sheet.name}" are read like the rest: {listed(map(str, hidden))}.')
    if others := [sheet.name for sheet in workbook.sheets if sheet.name not in journal.used_sheets and sheet.rows]:
        read = [name for name in asides if name in journal.used_sheets]
        journal.note(f"Sheets read: {quoted(read)}. Not read: {quoted(others)}.")
    if skipped := [table for table in tables if table not in used and table.sheet in journal.used_sheets]:
        journal.note(
            f"Not read, as a summary, a copy or no part of the trial: the table in {listed(map(label, skipped))}."
        )
