"""Spreadsheets in and out: cells → table → trial."""

from app.lab.trial import Trial
from app.sheets.answers import Answers
from app.sheets.files import load
from app.sheets.files.cells import Workbook
from app.sheets.journal import quoted
from app.sheets.layouts import tidy
from app.sheets.legend import apply_legend
from app.sheets.meaning.assembly import NOTHING, Assembly
from app.sheets.meaning.matching import open_journal
from app.sheets.reading import Reading
from app.sheets.views import column_view, sheet_view

__all__ = ["Answers", "Reading", "Workbook", "load", "read", "understand"]


def read(data: bytes, filename: str, answers: Answers | None = None, known: Trial | None = None) -> Reading:
    """Read a file. It raises a user's error only where there is nothing to show; all else is in the reading."""
    return understand(load(data, filename), answers, known)


def understand(workbook: Workbook, answers: Answers | None = None, known: Trial | None = None) -> Reading:
    """The trial in these cells. `known` is the experiment that it joins, if any."""
    known = known or NOTHING
    workbook, answers = apply_legend(workbook, answers or Answers())
    journal = open_journal(answers, workbook.filename, known)
    table = tidy(workbook, journal)
    if table is None:
        empty = Trial(known.factors, known.responses, (), known.blocks)
        sheets = [sheet_view(sheet, journal, None) for sheet in workbook.sheets]
        return Reading(empty, [], sheets, journal.notes, list(journal.questions.values()), journal.problems)
    named = {*journal.columns, *journal.left_out} - set(journal.answers.combined)
    for name in sorted(named - set(table.names)):
        journal.problem(f'There is no column "{name}".', f"The columns are {quoted(table.names, 40)}.")
    assembly = Assembly(table, workbook, known, journal)
    return Reading(
        trial=assembly.trial,
        columns=[column_view(use, assembly, journal.unfiltered) for use in assembly.uses],
        sheets=[sheet_view(sheet, journal, assembly) for sheet in workbook.sheets],
        notes=journal.notes,
        questions=list(journal.questions.values()),
        problems=journal.problems,
        earlier=assembly.earlier,
    )
