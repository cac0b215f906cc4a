"""Small sheets written as text, and short ways to look at a reading."""

import io
from pathlib import Path
from textwrap import dedent

import xlsxwriter

from app.lab.trial.replicates import plain_means
from app.resources import EXAMPLES
from app.sheets import read
from app.sheets.read.answers import Answers

DATA = Path(__file__).parents[1] / "data"
SAMPLES = sorted(path for path in (DATA / "sheets").iterdir() if path.suffix not in (".json", ".md"))
PLAIN = sorted([*EXAMPLES.glob("*.csv"), *(DATA / "faults").glob("*.csv")])


def reading(source, known=None, **answers):
    """Read a path, a workbook's bytes, or lines of text."""
    if isinstance(source, Path):
        source = source.read_bytes()
    elif isinstance(source, str):
        source = dedent(source).lstrip("\n").encode()
    return read(source, "trial", Answers.model_validate(answers), known)


def ready(source, known=None, **answers):
    found = reading(source, known, **answers)
    assert found.ready, [*map(str, found.problems), *(question.text for question in found.open_questions)]
    return found


def workbook(sheets, touch=None):
    """An .xlsx from rows, or from lines whose cells are parted by |. `touch` may format it before it is closed."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "strings_to_numbers": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if isinstance(rows, str):
                rows = [line.split("|") for line in dedent(rows).strip("\n").split("\n")]
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
        if touch:
            touch(book)
    return data.getvalue()


def means(found, response):
    """Each treatment's mean, by its settings, or by its one setting."""
    return {
        settings if len(settings) > 1 else settings[0]: round(mean.mean, 3)
        for settings, mean in plain_means(found.trial, response).items()
    }


def summary(trial):
    """All that the analysis takes from a trial, without the names."""
    return [
        {key: (round(m.mean, 6), m.se and round(m.se, 6), m.n) for key, m in plain_means(trial, response.name).items()}
        for response in trial.responses
    ]


def roles(found):
    return {column.name: column.role for column in found.columns}


def factors(found):
    return [factor.name for factor in found.trial.factors]


def goals(found):
    return {response.name: response.goal for response in found.trial.responses}


def asked(found):
    return [question.key for question in found.open_questions]


def noted(found, words):
    return any(words in note for note in found.notes)
