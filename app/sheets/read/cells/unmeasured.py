"""Tells a response's results from the cells that stand in for one: dashes, words and codes."""

import math
from collections.abc import Sequence

from app.lab.text.words import counted
from app.sheets.read import words
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.values import Value
from app.sheets.read.journal import cell_place, quoted
from app.sheets.read.roles import shares
from app.sheets.read.roles.uses import Use

_ONE_NUMBER = "Enter the number that you measured, or leave the cell empty if you did not measure it."


def results_among(use: Use, values: dict[str, Value], amounts: Amounts) -> dict[str, Value]:
    """The cells that hold a result. Each of the others gets a note, a question or a problem."""
    field, journal = use.field, amounts.journal
    results = {text: value for text, value in values.items() if value.is_numeric}
    unmeasured, bad, doubtful = [], [], []
    for text, value in values.items():
        if value.kind == "missing" or (value.kind == "text" and _is_lost(text)):
            unmeasured.append(text)
        elif value.kind == "dash" or (value.kind == "text" and not any(map(str.isdigit, text)) and text[0] != "="):
            doubtful.append(text)
        elif value.kind in ("text", "date"):
            bad.append(text)
    for text in doubtful[:8]:
        where = cell_place(amounts.table, field, field.cells.index(text))
        choices = {"skip": "It was not measured", "zero": "Zero"}
        default = "skip" if values[text].kind == "dash" else None
        reply = journal.ask(
            f"word:{use.name}:{text}", f'What does "{text}" mean in {where} ({use.name})?', choices, default
        )
        if reply == "zero":
            results[text] = Value("number")
            journal.note(f'In "{use.name}", "{text}" is read as 0.')
        elif reply:
            unmeasured.append(text)
    # Nothing roots in no time: papers print 0 days where it never happened.
    zeros = [text for text, value in results.items() if not value.number] if words.has(use.name, "wait") else []
    for text in (*zeros, *_missing_codes(results)):
        choices = {"skip": "It was not measured", "number": "It is the result"}
        question, default = f'What does {text} mean in "{use.name}"?', "skip" if text in zeros else None
        if journal.ask(f"word:{use.name}:{text}", question, choices, default) != "number":
            unmeasured.append(text)
            del results[text]
    note_unmeasured(use, amounts, unmeasured)
    formulas = [text for text in bad if text.startswith("=")]
    resave = "Open the file in a spreadsheet and save it again."
    for texts, why, fix in (
        (field.texts_of("range"), "is a range, and a result needs one number.", _ONE_NUMBER),
        (formulas, "is a formula that was saved without its result.", resave),
        ([text for text in bad + doubtful[8:] if text not in formulas], "is not a number.", _ONE_NUMBER),
    ):
        amounts.refuse(use, texts, why, fix)
    results |= shares.bracketed(use, results, amounts)
    _note_marks(use, results, amounts)
    return results


def note_unmeasured(use: Use, amounts: Amounts, texts: Sequence[str]) -> None:
    if texts:
        cells = counted(sum(use.field.counts[text] for text in texts), "cell")
        amounts.journal.note(f'In "{use.name}", {quoted(texts)} is read as not measured ({cells}).')


def _is_lost(text: str) -> bool:
    """Such as "contaminated" or "jar broken". "No growth" may be a zero, and "3, one dead" is a result."""
    return words.has(text, "spoilt") and not words.has(text, "no", "negation") and not text[0].isdigit()


def _missing_codes(values: dict[str, Value]) -> list[str]:
    """Numbers that statistics programs take for "not measured", where they lie far from the rest."""
    codes = [text for text in ("-99", "-999", "-9999", "-1", "-9", "99", "999", "9999") if text in values]
    rest = [value.number for text, value in values.items() if text not in codes] if codes else []
    low, high = min(rest, default=0), max(rest, default=math.inf)
    return [text for text in codes if int(text) < 0 <= low or abs(int(text)) > 5 * max(high, -low)]


def _note_marks(use: Use, values: dict[str, Value], amounts: Amounts) -> None:
    examples = {value.marks: text for text, value in reversed(values.items()) if value.marks}
    bracketed = [text for marks, text in examples.items() if any(map(str.isdigit, marks))]
    if bracketed:
        amounts.journal.note(f'In "{use.name}", what is in brackets is left out, as in "{bracketed[-1]}".')
    if len(bracketed) < len(examples):
        amounts.journal.note("Significance letters and footnote marks after the results are left out.")
