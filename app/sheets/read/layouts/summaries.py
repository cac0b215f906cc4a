"""Rows of averages, totals and statistics, which are not treatments."""

import re
from collections.abc import Collection
from itertools import pairwise
from math import fsum

from app.sheets.read import words
from app.sheets.read.journal import Journal, rows_with
from app.sheets.read.layouts.filters import without
from app.sheets.read.layouts.hints import describes_layout, first_result, numbers_replicates
from app.sheets.read.table import FEW, Field, Table

_SYMBOLS = ("x̄", "X̄", "x̅", "σ", "∑", "Σ")
_MOST_STATISTICS = 4
SUMMARIES = "averages, totals or statistics"


def drop_summaries(table: Table, journal: Journal) -> Table:
    first = first_result(table, journal)
    later = [field for field in table.fields[first + 1 :] if describes_layout(field) or field.header.is_dose]
    labels = [field for field in (*table.fields[: max(first, 1)], *later) if not field.is_heading]
    dropped = {row for field in labels for row in _labelled(field, table, journal.known_levels)}
    dropped |= _table_of_errors(table)
    table = without(table, dropped | _among_statistics(table, labels, dropped, journal), SUMMARIES, journal)
    table = without(table, _unlabelled(table, first), SUMMARIES, journal)
    return without(table, _foreign_mean(table, first, journal), SUMMARIES, journal)


def _labelled(field: Field, table: Table, known: Collection[object]) -> set[int]:
    """The rows that this column calls a summary. `known` levels of an experiment never are."""
    texts = [] if words.has(field.name, "note") else field.texts_of("text", "missing")
    texts = [
        text
        for text in texts
        if text not in known and (text in _SYMBOLS or words.has(text, "summary", "weak_summary", "statistics"))
    ]
    # "Low, Average, High" are the levels of a factor.
    if not texts or (
        len(field.counts) <= 4 and not field.numbers and any(words.says(t, "grade") for t in field.counts)
    ):
        return set()
    sure = [text for text in texts if _is_summary(text)]
    rows = set(rows_with(field, sure))
    # K1 and R close an orthogonal design's table, but may as well be codes or genotypes.
    weak = [text for text in texts if words.says(_stem(text), "weak_summary") and _stem(text) != _stem(field.cells[0])]
    codes = [text for text in weak if _could_be_code(text)]
    if field.numbers or len(codes) < len(field.counts) / 2:
        tail = _tail(field, {*weak, *sure})
        spelt = [i for i in rows_with(field, {*weak} - {*codes}) if i >= tail]
        # "CD" alone may be a treatment, but not beside "S.Ed." at the foot of the table.
        rows.update(spelt if len(spelt) > 1 else ())
        for i in rows_with(field, weak):
            is_misplaced = field.is_numeric or (numbers_replicates(field) and len(field.cells[i]) > 1)
            if is_misplaced or i - 1 in rows or (i >= tail and _is_short(table, i) and not _is_dosed(table, i)):
                rows.add(i)
    heads = rows_with(field, [text for text in texts if words.opens_with(text, "statistics")])
    return rows.union(range(heads[0], len(table))) if heads and heads[0] > len(table) / 2 else rows


def _table_of_errors(table: Table) -> set[int]:
    """A two-way table may end in a small one, headed "SEm" and "CD (5%)", with a row for each factor."""
    for i in range(max(2, len(table) - 2 * _MOST_STATISTICS), len(table)):
        texts = [
            f.cells[i] for f in table.fields if f.is_numeric and f.cells[i] and f.values[f.cells[i]].kind == "text"
        ]
        heads = {text for text in texts if words.says(_stem(text), "weak_summary") and not _could_be_code(text)}
        if len(heads) > 1:
            return set(range(i, len(table)))
    return set()


def _could_be_code(text: str) -> bool:
    return not re.search(r"[%(±]", text) and (len(_stem(text)) == 1 or any(map(str.isdigit, text)))


def _among_statistics(table: Table, labels: list[Field], dropped: set[int], journal: Journal) -> set[int]:
    """Below a table's means or errors, a row with a label of its own and no settings is asked about."""
    foot = range(max(2, len(table) - _MOST_STATISTICS), len(table))
    tests = {i for field in labels for i in foot if words.has(field.cells[i], "test")}
    start = min(dropped | tests, default=len(table))
    rest = [i for i in range(start, len(table)) if i not in dropped]
    if not rest or len(rest) > min(_MOST_STATISTICS, start - 1):
        return set()
    texts = {}
    for i in rest:
        filled = [field for field in labels if field.cells[i]]
        if len(filled) != 1 or filled[0].counts[filled[0].cells[i]] > 1:
            return set()
        texts[i] = filled[0].cells[i]
    return {i for i, text in texts.items() if _is_statistic(text, journal)}


def _is_statistic(text: str, journal: Journal) -> bool:
    # Such as "F treatments" or "CD for BAP".
    if " " in text and words.opens_with(text, "weak_summary") and not any(map(str.isdigit, text)):
        return True
    is_setting = words.substances_in(text) or words.has(text, "control") or re.fullmatch(r"\w{0,2}[\d.,]+", text)
    if is_setting or text in journal.known_levels:
        return False
    choices = {"summary": "A statistic", "treatment": "A treatment"}
    return journal.ask(f"row:{text}", f'What is the row "{text}", among the statistics?', choices) != "treatment"


def _tail(field: Field, texts: set[str]) -> int:
    """Where the closing run of these texts begins."""
    return next((i + 1 for i in reversed(range(len(field.cells))) if field.cells[i] not in texts), 0)


def _is_short(table: Table, row: int) -> bool:
    label = next(field.cells[row] for field in table.fields if field.cells[row])
    is_statistic = bool(re.search(r"[%(±]", label)) or words.names(label, "se", "sd")
    return is_statistic or any(field.cells[0] and not field.cells[row] for field in table.fields)


def _is_dosed(table: Table, row: int) -> bool:
    """A K1 with a dose and every result is the first treatment with kinetin."""
    results = [field for field in table.fields if field.header.sounds_measured and field.is_numeric]
    has_dose = any(field.header.is_dose and field.is_numeric and field.cells[row] for field in table.fields)
    return has_dose and bool(results) and all(field.cells[row] for field in results)


def _stem(text: str) -> str:
    return re.sub(r"(?<!^)\b[pP]\s*(?=[=<≤\d])|[\d.,%()=<≤±@]|\b(?:at|level)\b", " ", text).strip()


def _is_summary(text: str) -> bool:
    """Such as "Mean", "Total for T1" or "Treatment average". Spanish "media" is a mean, English "Media 1" is not."""
    last = words.fold(text).rpartition(" ")[2]
    if text in _SYMBOLS or (" " in text and last in ("se", "sem", "sd")):
        return True
    if words.has(text, "code") and not words.has(words.without(text, "code"), "summary"):
        return words.says(text, "summary")
    return words.opens_with(text, "summary") or words.says(last, "summary")


def _unlabelled(table: Table, first: int) -> set[int]:
    """Rows with no settings, or with an unknown word for a replicate's number, that close each group."""
    lead, result = [field for field in table.fields[:first] if not field.is_heading], table.fields[first]
    for field in filter(numbers_replicates, lead):
        for text in field.texts_of("text")[:FEW] if field.is_numeric else ():
            if _close_groups(ends := rows_with(field, [text]), result, enough=1):
                return set(ends)
    if not lead or not all("" in field.cells for field in lead):
        return set()
    bare = [not any(cells) for cells in zip(*(field.cells for field in lead), strict=True)]
    ends = [i for i, is_bare in enumerate(bare) if is_bare and not any(bare[i + 1 : i + 2])]
    return set(ends) if _close_groups(ends, result, enough=1 if sum(bare) == 1 else 2) else set()


def _foreign_mean(table: Table, first: int, journal: Journal) -> set[int]:
    """In an unknown language, a last row with a word of its own and the mean or sum of the rest is asked about."""
    last, label, result = len(table) - 1, table.fields[0], table.fields[first]
    if last < 3 or result.header.sounds_measured or not _close_groups([last], result, enough=0):
        return set()
    text = label.cells[last]
    if label.counts[text] != 1 or len(text) < 4 or any(map(str.isdigit, text)) or words.substance(text):
        return set()
    choices = {"summary": "An average or a total", "treatment": "A treatment"}
    reply = journal.ask(f"row:{text}", f'What is the last row, "{text}"?', choices)
    return set() if reply == "treatment" else {last}


def _close_groups(ends: list[int], result: Field, enough: int) -> bool:
    """Whether each row holds the mean or sum of those above. It proves little if one of them is the same number.

    `enough` is how many must differ from all those above.
    """
    telling = 0
    for start, end in pairwise([-1, *ends]):
        last = result.levels[end]
        above = [level for level in result.levels[start + 1 : end] if isinstance(level, float)]
        if not isinstance(last, float) or len(above) < 2:
            return False
        rounding = 0.51 * 10.0 ** -len(re.sub(r"^[^.,]*[.,]?", "", result.cells[end]))
        if min(abs(last - fsum(above) / len(above)), abs(last - fsum(above))) > rounding:
            return False
        telling += last not in above
    return not enough or telling >= max(len(ends) / 2, enough)
