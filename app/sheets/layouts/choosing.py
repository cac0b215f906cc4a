"""Which of a workbook's tables hold the trial."""

from app.sheets import words
from app.sheets.headers import identity
from app.sheets.journal import Journal
from app.sheets.layouts.hints import describes_layout, is_result
from app.sheets.structure import holds_means
from app.sheets.table import Table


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
    found = [table for table in named if is_asked or not _is_aside(table)]
    if not found or (
        largest not in named and len(largest) > 3 * max(map(len, found)) and not largest.fields[-1].header.sounds_set
    ):
        found = [table for table in tables if table.names[-1] == largest.names[-1]] if not named or found else named
    by_size = sorted(found, key=lambda table: -len(table) * len(table.fields))
    found = [table for table in found if not any(_is_copy(table, other) for other in by_size[: by_size.index(table)])]
    return [table for table in found if not any(_summarises(table, other, journal) for other in found)]


def _is_aside(table: Table) -> bool:
    return words.has(table.sheet, "aside") or words.says(table.names[0], "aside")


def _is_copy(table: Table, other: Table) -> bool:
    """Whether it is a block cut from the other. Two rounds never give the very same numbers, unless they are few."""
    theirs = {field.name: field for field in other.fields}
    if len(table) < 6 or len(table.fields[-1].counts) < 3:
        return False
    if not all(field.name in theirs and field.counts <= theirs[field.name].counts for field in table.fields):
        return False
    own = list(zip(*(field.cells for field in table.fields), strict=True))
    whole = list(zip(*(theirs[name].cells for name in table.names), strict=True))
    return any(whole[i : i + len(own)] == own for i in range(len(whole) - len(own) + 1) if whole[i] == own[0])


def _summarises(table: Table, other: Table, journal: Journal) -> bool:
    """Whether one table only lists the other's treatment means."""
    if not 1 < len(table) <= len(other) / 2:
        return False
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
    for table in tables:
        family = next((family for family in families if _belong_together(family[0], table, journal)), None)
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


def _belong_together(first: Table, second: Table, journal: Journal) -> bool:
    results = result_names(first, journal), result_names(second, journal)
    settings = setting_names(first, journal), setting_names(second, journal)
    if settings[0] == settings[1]:
        leads = first.fields[0], second.fields[0]
        has_own_codes = leads[0].name == leads[1].name and not set(leads[0].levels) & set(leads[1].levels)
        return bool(results[0] & results[1]) or not has_own_codes
    # A hormone that a table lacks was not added, but there was some sugar, agar and light.
    staples = [any(words.has(name, "staple") for name in table.names) for table in (first, second)]
    return results[0] == results[1] and staples[0] == staples[1]
