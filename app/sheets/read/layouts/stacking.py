"""Several tables made one: a sheet for each sterilant, genotype, round or response."""

from collections import Counter, defaultdict
from dataclasses import replace

from app.sheets.read import words
from app.sheets.read.headers import identity, read_header, with_unit
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.choosing import result_names
from app.sheets.read.layouts.filters import without
from app.sheets.read.layouts.headings import heading_column
from app.sheets.read.layouts.hints import describes_layout, is_result
from app.sheets.read.table import Field, Table

Aligned = list[list[Field | None]]
"""For each column of the whole, its part in each table."""


def stack(tables: list[Table], journal: Journal) -> Table:
    if len(tables) == 1:
        return tables[0]
    tables = _doses_named(tables, journal)
    columns = _aligned(tables, journal)
    fields = [_stacked(parts, tables, journal) for parts in columns]
    captions = list(dict.fromkeys(caption for table in tables for caption in table.captions))
    whole = Table(fields, [origin for table in tables for origin in table.origins], captions=captions)
    owners = [i for i, table in enumerate(tables) for _ in table.origins]
    options = [
        field for field, parts in zip(fields, columns, strict=True) if None in parts and _is_dose(field, journal)
    ]
    if options:
        journal.note(
            f"Where a table has no column for {quoted((field.name for field in options), 8)}, it is taken as 0."
        )
    headings = _headings(tables, journal)
    if len(set(headings)) > 1:
        is_by_sheet = len({table.sheet for table in tables}) > 1
        heading = heading_column("Sheet" if is_by_sheet else "Table", [headings[i] for i in owners])
        if (
            options
            and heading.is_heading
            and all(_is_option(name, table) for name, table in zip(headings, tables, strict=True))
        ):
            heading = replace(heading, role="ignore", reason="the settings already tell these groups apart")
        whole = whole.having([heading, *fields])
        if options and heading.role == "ignore":
            return _controls_once(whole, owners, options, journal)
    return whole.having(whole.fields)


def _doses_named(tables: list[Table], journal: Journal) -> list[Table]:
    """ "Conc (%)" on one sheet and "Conc (mg/L)" on another are two columns, so each needs its substance's name."""
    bare = [[field for field in table.fields if words.names(field.header.short, "amount")] for table in tables]
    if len({field.name.casefold() for fields in bare for field in fields}) < 2:
        return tables
    headings = _headings(tables, journal)
    if not any(read_header(heading).is_dose for heading in headings):
        return tables
    named = []
    for table, fields, heading in zip(tables, bare, headings, strict=True):
        if len(fields) == 1 and not journal.answer(fields[0].name).role:
            name = with_unit(heading, fields[0].header.unit)
            journal.note(f'"{fields[0].name}" in "{heading}" is read as "{name}".')
            table = table.swapped(fields[0], replace(fields[0], name=name))
        named.append(table)
    return named


def _is_dose(field: Field, journal: Journal) -> bool:
    return field.header.is_dose and field.role != "ignore" and not is_result(field, journal)


def _is_option(heading: str, table: Table) -> bool:
    """Whether a sheet is named after what was tried on it, or not named at all."""
    named = read_header(heading).sounds_set or heading[-1:].isdigit()
    return named or any(heading.casefold() in name.casefold() for name in table.names)


def _aligned(tables: list[Table], journal: Journal) -> Aligned:
    columns: dict[object, list[Field | None]] = {}
    for i, table in enumerate(tables):
        for field in table.fields:
            # A count and a percentage of the same thing are two columns.
            key: object = (identity(field.name), field.header.unit == "%" and is_result(field, journal))
            if key in columns and columns[key][i]:
                key = field.name
            columns.setdefault(key, [None] * len(tables))[i] = field

    def side(parts: list[Field | None]) -> int:
        """Settings stay to the left of the results."""
        i, field = next((i, part) for i, part in enumerate(parts) if part)
        return any(is_result(other, journal) for other in tables[i].fields[: tables[i].fields.index(field) + 1])

    return sorted(columns.values(), key=side)


def _stacked(parts: list[Field | None], tables: list[Table], journal: Journal) -> Field:
    first = next(part for part in parts if part)
    absent = "0" if _is_dose(first, journal) else ""
    cells: list[str] = []
    sources: list[int | None] = []
    for part, table in zip(parts, tables, strict=True):
        if part and part.header.unit and part.header.unit != first.header.unit:
            part = part.recoded(
                {
                    text: f"{text} {part.header.unit}"
                    for text, value in part.values.items()
                    if value.kind == "number" and not value.unit and not value.marks
                }
            )
        cells += part.cells if part else [absent] * len(table)
        sources += part.sources if part else [None] * len(table)
    is_unsure = any(part and part.blanks == "unsure" for part in parts)
    whole = replace(first, cells=cells, sources=sources, blanks="unsure" if is_unsure else first.blanks)
    return replace(whole, has_unheaded_rows=any(part and part.has_unheaded_rows for part in parts))


def _headings(tables: list[Table], journal: Journal) -> list[str]:
    """What tells the tables apart, unless each only adds another response."""
    uses = Counter(name for table in tables for name in result_names(table, journal))
    if uses and max(uses.values()) == 1:
        return [""] * len(tables)
    for names in ([table.sheet for table in tables], [table.title for table in tables]):
        repeats = Counter(
            (name, result)
            for name, table in zip(names, tables, strict=True)
            for result in result_names(table, journal) or [""]
        )
        if all(names) and max(repeats.values()) == 1:
            return names
    return [f"Table {i + 1}" for i in range(len(tables))]


def _controls_once(whole: Table, owners: list[int], options: list[Field], journal: Journal) -> Table:
    """Papers print the same control in every table. The same numbers for the same control are one result."""
    compared = [field for field in whole.fields if field.role != "ignore"]
    settings = [
        field
        for field in compared
        if not is_result(field, journal) and not describes_layout(field) and (field.header.sounds_set or field.parent)
    ]
    controls: dict[tuple[int, object], list[int]] = defaultdict(list)
    for i, owner in enumerate(owners):
        if all(field.levels[i] in (0, "", "-", "–", "—", "−") for field in options):
            controls[owner, tuple(field.levels[i] for field in settings if field not in options)].append(i)
    seen, repeated = set(), set()
    for rows in controls.values():
        results = tuple(tuple(field.cells[i] for field in compared if field not in options) for i in rows)
        if results in seen:
            repeated.update(rows)
        seen.add(results)
    return without(whole, repeated, "a control that is repeated from another table", journal)
