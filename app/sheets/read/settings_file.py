"""A sheet of settings alone, such as those to predict."""

from app.errors import UnreadableFileError
from app.lab.trial import Settings, Trial
from app.sheets.legend import apply_legend
from app.sheets.read.answers import Answers
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.settings import read_settings
from app.sheets.read.files import load_for_command
from app.sheets.read.files.cells import Workbook
from app.sheets.read.headers import identity
from app.sheets.read.journal import quoted
from app.sheets.read.layouts import tidy
from app.sheets.read.layouts.groups import fill_groups
from app.sheets.read.layouts.tiers import at
from app.sheets.read.roles import matching
from app.sheets.read.roles.uses import Use
from app.sheets.read.table import Field, Origin, Table

_TOP = 10
"""The rows in which a header is looked for."""


def read_treatments(data: bytes, filename: str, known: Trial) -> list[Settings]:
    """Each row's settings of the known factors, in order. Other columns are ignored."""
    workbook, answers = apply_legend(load_for_command(data, filename), Answers())
    journal = matching.open_journal(answers, filename, known)
    listed = _plain_list(workbook, known)
    table = fill_groups(listed, journal) if listed else tidy(workbook, journal)
    if table is None:
        fix = f"Give it a header row with {quoted((factor.name for factor in known.factors), 40)}."
        raise UnreadableFileError("There is no table with a column for each factor.", fix, filename)
    uses = [Use(field) for field in table.fields]
    matching.match_by_name(uses, known, journal)
    matched = {use.known.name: use for use in uses if use.known}
    if missing := [factor.name for factor in known.factors if factor.name not in matched]:
        raise UnreadableFileError(f"There is no column for {quoted(missing)}.", "Add one for each factor.", filename)
    amounts = Amounts(table, workbook, journal)
    columns = [
        read_settings(matched[factor.name], amounts, [True] * len(table), sorted(set(levels))).settings
        for factor, *levels in zip(known.factors, *known.treatments(), strict=True)
    ]
    if problems := journal.problems:
        raise problems[0]
    if unanswered := [question for question in journal.questions.values() if question.reply is None]:
        raise UnreadableFileError(unanswered[0].text, "Type every setting plainly, with 0 for none.", filename)
    return [tuple(setting for setting in row if setting is not None) for row in zip(*columns, strict=True)]


def _plain_list(workbook: Workbook, known: Trial) -> Table | None:
    """Every row under a header that names all the factors, unless the sheet is a trial with a layout to undo.

    The search for a table of results would take a row of one or two cells for a title, and lose it.
    """
    wanted = {identity(factor.name) for factor in known.factors}
    results = {identity(response.name) for response in known.responses}
    for sheet in (sheet for sheet in workbook.sheets if not sheet.hidden):
        rows = [(Origin(sheet.name, number), row) for number, row in enumerate(sheet.rows, 1) if row]
        if workbook.delimiter == " " and rows and {identity(" ".join(rows[0][1]))} == wanted:
            # A single column has nothing to part: its spaces lie within names.
            rows = [(origin, (" ".join(row),)) for origin, row in rows]
        for i, (_, header) in enumerate(rows[:_TOP]):
            if not wanted <= set(map(identity, header)):
                continue
            body = rows[i + 1 :]
            fields = [Field(name, [at(row, j) for _, row in body], [j] * len(body)) for j, name in enumerate(header)]
            is_ragged = any(len(row) > len(header) for _, row in body)
            if is_ragged or any(field.counts and identity(field.name) in results for field in fields):
                return None
            return Table((), [origin for origin, _ in body], sheet.name).having(field for field in fields if field.name)
    return None
