"""Which of a workbook's tables hold the trial."""

from itertools import takewhile
from typing import NamedTuple

from app.sheets.read import words
from app.sheets.read.headers import identity
from app.sheets.read.journal import Journal
from app.sheets.read.layouts.hints import describes_layout, is_result
from app.sheets.read.structure import holds_means
from app.sheets.read.table import Table

Rows = tuple[tuple[str, ...], ...]
_FEWEST_COPIED = 6


def label(table: Table) -> str:
    rows = f"rows {table.origins[0].row} to {table.origins[-1].row}"
    return f'{rows} of "{table.sheet}"' if table.sheet else rows


def result_names(table: Table, journal: Journal) -> set[object]:
    return {identity(field.name) for field in table.fields if is_result(field, journal)}


def setting_names(table: Table, journal: Journal) -> set[object]:
    return {
        identity(field.name)
        for field in table.fields
        if field.header.sounds_set
        and field.role != "ignore"
        and not is_result(field, journal)
        and not describes_layout(field)
    }


def with_results(tables: list[Table], journal: Journal) -> list[Table]:
    """The tables that hold results, less the summaries and examples that only stand beside them."""
    named = [table for table in tables if any(is_result(field, journal) and field.counts for field in table.fields)]
    largest = max(tables, key=lambda table: len(table) * len(table.fields))
    is_asked = journal.answers.sheets is not None
    kept = [table for table in named if is_asked or not _is_aside(table)]
    if not kept or (
        largest not in named and len(largest) > 3 * max(map(len, kept)) and not largest.fields[-1].header.sounds_set
    ):
        kept = [table for table in tables if table.names[-1] == largest.names[-1]] if not named or kept else named
    copies = _copies(kept)
    kept = [table for table in kept if table not in copies]
    longest_first = sorted(kept, key=len, reverse=True)
    return [table for table in kept if not _is_summary(table, longest_first, journal)]


def _is_aside(table: Table) -> bool:
    return words.has(table.sheet, "aside") or words.says(table.names[0], "aside")


def _copies(tables: list[Table]) -> set[Table]:
    """The blocks cut from larger tables. Two rounds never give the very same numbers, unless they are few."""
    # Tables wait under their columns' names and first rows, so that one pass over a larger table finds them all.
    waiting: dict[tuple[str, ...], dict[Rows, list[Table]]] = {}
    copies = set()
    # Of two equal tables, the later is the copy.
    largest_first = sorted(tables, key=lambda table: -len(table) * len(table.fields))
    for table in reversed(largest_first):
        own = set(table.names)
        for names in (names for names in waiting if own.issuperset(names)):
            rows = _rows(table, names)
            for start in range(len(rows)):
                for smaller in waiting[names].get(rows[start : start + _FEWEST_COPIED], ()):
                    if smaller not in copies and rows[start : start + len(smaller)] == _rows(smaller, names):
                        copies.add(smaller)
        if len(table) >= _FEWEST_COPIED and len(table.fields[-1].counts) >= 3:
            first_rows = tuple(zip(*(field.cells[:_FEWEST_COPIED] for field in table.fields), strict=True))
            waiting.setdefault(tuple(table.names), {}).setdefault(first_rows, []).append(table)
    return copies


def _rows(table: Table, names: tuple[str, ...]) -> Rows:
    cells = {field.name: field.cells for field in table.fields}
    return tuple(zip(*(cells[name] for name in names), strict=True))


def _is_summary(table: Table, longest_first: list[Table], journal: Journal) -> bool:
    """Means have at most half the rows of their source, so sheets of one size are never compared."""
    sources = takewhile(lambda other: 1 < len(table) <= len(other) / 2, longest_first)
    return any(_summarises(table, other, journal) for other in sources)


def _summarises(table: Table, other: Table, journal: Journal) -> bool:
    """Whether one table only lists the other's treatment means."""
    theirs = {identity(field.name): field for field in other.fields if not is_result(field, journal)}
    shared = [field for field in table.fields if identity(field.name) in theirs]
    means = [field for field in table.fields if field not in shared and field.is_numeric]
    if not shared or not means:
        return False
    keys = [theirs[identity(field.name)] for field in shared]
    return any(holds_means([*shared, means[0]], [*keys, field]) for field in other.fields if is_result(field, journal))


def one_trial(tables: list[Table], journal: Journal) -> list[Table]:
    """Tables with other settings and other results are another experiment, and the user must choose."""
    families: list[list[Table]] = []
    outlines = {table: _outline(table, journal) for table in tables}
    for table in tables:
        family = next((each for each in families if _belong_together(outlines[each[0]], outlines[table])), None)
        if family is None:
            families.append([table])
        else:
            family.append(table)
    sheets = {table.sheet for table in tables}
    if len(families) == 1 or (journal.answers.sheets is not None and len(sheets) == len(tables)):
        return tables
    choices = {
        str(i): " and ".join(table.sheet if len(sheets) == len(tables) else label(table) for table in family)
        for i, family in enumerate(families, 1)
    }
    flag = "--sheet NAME" if len(sheets) == len(tables) else f'--answer "table={"|".join(choices)}"'
    listing = "; ".join(f"{number}: {name}" for number, name in choices.items())
    reply = journal.ask(
        "table", f"The file holds different trials ({listing}). Which is to be read?", choices, flag=flag
    )
    return families[int(reply or 1) - 1]


class _Outline(NamedTuple):
    """What tells one trial's tables from another's."""

    results: set[object]
    settings: set[object]
    first_column: str
    first_levels: set[float | str]
    has_staple: bool


def _outline(table: Table, journal: Journal) -> _Outline:
    first = table.fields[0]
    has_staple = any(words.has(name, "staple") for name in table.names)
    return _Outline(
        result_names(table, journal), setting_names(table, journal), first.name, set(first.levels), has_staple
    )


def _belong_together(first: _Outline, second: _Outline) -> bool:
    if first.settings == second.settings:
        has_own_codes = first.first_column == second.first_column and first.first_levels.isdisjoint(second.first_levels)
        return bool(first.results & second.results) or not has_own_codes
    # A hormone that a table lacks was not added, but there was some sugar, agar and light.
    return first.results == second.results and first.has_staple == second.has_staple
