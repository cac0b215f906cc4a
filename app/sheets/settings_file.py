"""A sheet of settings alone, such as those to predict."""

from app.errors import UnreadableFileError
from app.lab.trial import Settings, Trial
from app.sheets.answers import Answers
from app.sheets.files import load
from app.sheets.journal import Journal, quoted
from app.sheets.layouts import tidy
from app.sheets.legend import apply_legend
from app.sheets.meaning import matching
from app.sheets.meaning.amounts import Amounts
from app.sheets.meaning.settings import read_settings
from app.sheets.meaning.uses import Use


def read_treatments(data: bytes, filename: str, known: Trial) -> list[Settings]:
    """Each row's settings of the known factors, in order. Other columns are ignored."""
    workbook, answers = apply_legend(load(data, filename), Answers())
    for sheet in workbook.sheets:
        # A trial of one factor has settings in one column, which no table of results ever is.
        if max(map(len, sheet.rows), default=0) == 1:
            answers.header_rows[sheet.name] = next(number for number, row in enumerate(sheet.rows, 1) if row)
    roles = {quantity.name: matching.role_of(quantity) for quantity in matching.quantities(known)}
    journal = Journal(answers, filename, roles, {level for row in known.treatments() for level in row})
    table = tidy(workbook, journal)
    if table is None:
        raise journal.problems[0]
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
    for problem in journal.problems:
        raise problem
    for question in (question for question in journal.questions.values() if question.reply is None):
        raise UnreadableFileError(question.text, "Type every setting plainly, with 0 for none.", filename)
    return [tuple(setting for setting in row if setting is not None) for row in zip(*columns, strict=True)]
