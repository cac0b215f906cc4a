"""The limit on what a file may bring as a name. Other cells, such as notes, may be longer."""

from app.errors import TooLargeError
from app.lab.trial import Trial, place
from app.lab.trial.capacity import MAX_NAME, check_length
from app.sheets.read.files.cells import Workbook
from app.sheets.read.journal import Journal


def refuse_long_names(trial: Trial, known: Trial, workbook: Workbook, journal: Journal) -> None:
    """A problem, which another role for the column can mend. Names that the experiment already has are let be."""
    too_long = _long_names(trial)
    if too_long and (new := too_long - _long_names(known)):
        name = min(new)
        try:
            check_length(name, MAX_NAME, _source(name, workbook))
        except TooLargeError as error:
            journal.problem(error.why, "Shorten it, or leave its column out.", error.where)


def _long_names(trial: Trial) -> set[str]:
    names = {*trial.blocks}
    for quantity in (*trial.factors, *trial.responses):
        names.update((quantity.name, quantity.unit or ""))
    for settings in {row.settings for row in trial.observations}:
        names.update(level for level in settings if isinstance(level, str))
    for row in trial.observations:
        names.update((str(row.round), row.vessel, row.scored, row.explant, *row.blocks))
    return {name for name in names if len(name) > MAX_NAME}


def _source(name: str, workbook: Workbook) -> str:
    """The cell that holds the name or most of it, unless it was put together from several."""
    for sheet in workbook.sheets:
        for number, row in enumerate(sheet.rows, 1):
            for column, cell in enumerate(row):
                if len(cell) > MAX_NAME / 2 and (cell in name or name in cell):
                    return place(sheet.name, number, column)
    return workbook.filename
