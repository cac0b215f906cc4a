"""Cuts a sheet's regions out as tables."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from app.lab.trial import column_letters, place
from app.sheets.read import words
from app.sheets.read.cells.values import DITTO, read_value
from app.sheets.read.files.cells import Row, Sheet
from app.sheets.read.headers import read_header, with_unit
from app.sheets.read.journal import Journal
from app.sheets.read.layouts.fragments import join_fragments
from app.sheets.read.layouts.headings import heading_column
from app.sheets.read.layouts.regions import Region, Scanner
from app.sheets.read.layouts.summaries import SUMMARIES
from app.sheets.read.layouts.tiers import at, column_names, column_tiers, filled
from app.sheets.read.reasons import Reason
from app.sheets.read.table import Field, Origin, Table

_SAMPLE = 300


def find_tables(sheet: Sheet, journal: Journal, delimiter: str) -> list[Table]:
    chosen = journal.answers.header_rows.get(sheet.name)
    if chosen is not None and not (0 < chosen <= len(sheet.rows) and sheet.rows[chosen - 1]):
        where = place(sheet.name, chosen)
        journal.problem("This row is empty, so it can't be the header.", "Choose the row with the names.", where)
        chosen = None
    tables = []
    for rows in _side_by_side(sheet.rows):
        scanner = Scanner(rows, chosen and chosen - 1)
        captions = [scanner.text(i) for i in scanner.captions]
        journal.skip((Origin(sheet.name, i + 1) for i in scanner.captions), "titles or notes")
        for region in scanner.regions:
            journal.header_rows.update(Origin(sheet.name, i + 1) for i in region.header)
            journal.skip((Origin(sheet.name, i + 1) for i in region.repeats), "a repeat of the header")
            _drop_statistics(region, sheet.name, journal)
            if region.body:
                journal.first_headers.setdefault(sheet.name, region.header[-1] + 1)
                table = join_fragments(replace(_cut(sheet, rows, region), captions=captions))
                _check_widths(table, rows, journal, delimiter)
                tables.append(_with_sections(table, region, journal))
    return tables


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Split at an empty column where a second table starts: one that repeats the first's leading name, or an aside."""
    top = [row for row in rows[:_SAMPLE] if row]
    used = sorted({j for row in top for j in filled(row)})
    for start in (j for j in used[2:-1] if j - 1 not in used):
        left = {at(row, j).casefold() for row in top[:10] for j in used[:2] if j < start}
        right = [at(row, start).casefold() for row in top[:10]]
        shared = [text for text in right if text in left and read_value(text).kind == "text"]
        is_replicate = shared and (words.has(shared[0], "replicate", "mean") or re.fullmatch(r"r\d|i+", shared[0]))
        if (shared and not is_replicate) or _is_aside(top, start):
            first = [row[: max((j + 1 for j in filled(row[:start])), default=0)] for row in rows]
            second = [("",) * start + row[start:] if row[start:] else () for row in rows]
            return [first, *_side_by_side(second)]
    return [rows]


def _is_aside(rows: Sequence[Row], start: int) -> bool:
    """Whether the cells from this column on are a short list of means or notes, and no further results."""
    beside = [i for i, row in enumerate(rows) if row[start:]]
    texts = [text for i in beside[:2] for text in rows[i][start:] if not words.says(text, "spoilt")]
    has_results = any(read_header(text).is_familiar for text in texts) and not any(words.has(t, "mean") for t in texts)
    return beside[-1] - beside[0] < len(beside) < 0.75 * len(rows) and not has_results


def _drop_statistics(region: Region, sheet: str, journal: Journal) -> None:
    """The rows under a closing heading such as "ANOVA" hold F values and stars, and no results."""
    start = min((row for row, text in region.sections.items() if words.opens_with(text, "statistics")), default=None)
    if start is None or max(region.repeats, default=0) > start or not (kept := bisect(region.body, start)):
        return
    journal.skip((Origin(sheet, row + 1) for row in region.body[kept:]), SUMMARIES)
    del region.body[kept:]


def _cut(sheet: Sheet, rows: Sequence[Row], region: Region) -> Table:
    width = max(len(rows[i]) for i in (*region.header, *region.body))
    columns = [list(column) for column in zip_longest(*(rows[i] for i in region.body), fillvalue="")]
    columns += [[""] * len(region.body) for _ in range(width - len(columns))]
    merges = [merge for merge in sheet.merges if merge.top < len(rows) and at(rows[merge.top], merge.left)]
    for merge in merges:
        if merge.top > region.header[-1] and merge.left < width:
            for k in range(bisect(region.body, merge.top), bisect(region.body, merge.bottom)):
                columns[merge.left][k] = DITTO
    tiers = column_tiers(rows, region.header, merges, width)
    dose = read_header(region.title) if region.title else None
    fields = []
    for j, (name, cells) in enumerate(zip(column_names(tiers), columns, strict=True)):
        if name and dose and dose.is_dose and read_header(name).is_dose:
            name = with_unit(name, dose.unit)
        if name or any(cells):
            label = name or f"Column {column_letters(j)}"
            fields.append(Field(label, cells, [j] * len(cells), tiers[j], reason="" if name else Reason.UNNAMED))
    origins = [Origin(sheet.name, i + 1) for i in region.body]
    return Table((), origins, sheet.name, region.title).having(fields)


def _check_widths(table: Table, rows: Sequence[Row], journal: Journal, delimiter: str) -> None:
    """Where commas or spaces part the cells, one too many or too few puts the rest under the wrong names."""
    last = table.fields[-1]
    if delimiter not in (",", " ") or journal.answer(last.name).role:
        return
    if last.reason is Reason.UNNAMED and last.is_numeric and not any(len(field.tiers) > 1 for field in table.fields):
        origin = next(origin for origin, cell in zip(table.origins, last.cells, strict=True) if cell)
        journal.problem(
            "This row has more cells than the header has names. A decimal comma or a space may have split a cell.",
            f'Save the file as .xlsx, name every column, or ignore "{last.name}".',
            place(*origin),
        )
    elif delimiter == " ":
        for origin in [origin for origin in table.origins if len(rows[origin.row - 1]) < len(table.fields)][:3]:
            journal.problem(
                "This row has fewer cells than the header has names, and spaces don't show which are missing.",
                "Type NA where there is no result and no spaces within a name, or save the file as .xlsx.",
                place(*origin),
            )


def _with_sections(table: Table, region: Region, journal: Journal) -> Table:
    """Lone headings between the rows, such as each cultivar's name, become a column."""
    headings = {row: text for row, text in region.sections.items() if row < region.body[-1]}
    has_unheaded_rows = False
    if headings and min(headings) > region.body[0]:
        first = headings[min(headings)]
        is_titled = region.repeats or words.fold(first).split()[:1] == words.fold(region.title).split()[:1]
        cut = bisect(region.body, min(headings))
        above, below = set(table.fields[0].levels[:cut]), set(table.fields[0].levels[cut:])
        # The same settings come again below a heading, as they seldom do below a remark.
        starts_over = len(above) > 1 and above <= below and len(first.split()) <= 4
        is_dosed = all(read_header(text).substance for text in headings.values())
        if region.title and is_titled:
            headings[-1] = region.title
        elif is_dosed and len(headings) > 1 and all(level == 0 or words.says(str(level), "control") for level in above):
            headings[-1] = "Control"
        elif starts_over or (is_dosed and len(headings) > 1) or words.has(first, "round", "given", "period", "block"):
            headings[-1], has_unheaded_rows = "First rows", True
        else:
            return table
    starts = sorted(headings)
    cells = [headings[starts[bisect(starts, row) - 1]] for row in region.body] if headings else []
    if len(set(cells)) < 2:
        return table
    for origin in (Origin(table.sheet, row + 1) for row in starts):
        journal.skipped.pop(origin, None)
        journal.taken_whole.add(origin)
    heading = replace(heading_column("Heading", cells), has_unheaded_rows=has_unheaded_rows)
    return table.having([heading, *table.fields])
