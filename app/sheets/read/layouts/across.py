"""Replicates, scorings or a factor's levels typed side by side become rows."""

import re
from collections import defaultdict
from dataclasses import replace

from app.lab.trial.capacity import check_capacity
from app.sheets.read import words
from app.sheets.read.answers import ColumnAnswer
from app.sheets.read.headers import read_header, with_unit
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.axes import Place, Places, find_axes, is_plain_name, split_corner
from app.sheets.read.layouts.headings import heading_column
from app.sheets.read.layouts.hints import describes_layout, is_result
from app.sheets.read.layouts.suffixes import named_places
from app.sheets.read.layouts.tiers import Tiers, joined
from app.sheets.read.structure import is_designed
from app.sheets.read.table import Field, Table, added

Groups = dict[Tiers, dict[str, Field]]
"""By what was measured, then by label."""
_MOST_AXES = 3


def unfold(table: Table, journal: Journal) -> Table:
    levelled: set[Tiers] = set()
    for _ in range(_MOST_AXES):
        for places in find_axes(table.fields):
            # A column that was named by hand or in an earlier round is a column, whatever it looks like.
            free = {field: place for field, place in places.items() if not journal.role(field.name)}
            if groups := _groups(free):
                place = next(iter(free.values()))
                if place.kind == "level" and levelled & set(groups):
                    why = (
                        f'"{place.axis}" stands beside another factor across the top, and their levels do not pair up.'
                    )
                    journal.problem(why, "Give each factor a column, and each treatment a row.")
                levelled |= set(groups) if place.kind == "level" else set()
                table = _unfolded(table, groups, place, journal)
                break
        else:
            break
    return _under_title(_by_names(table, journal), journal)


def _by_names(table: Table, journal: Journal) -> Table:
    """ "Shoots Gala" and "Shoots Fuji" may be one result for two cultivars."""
    groups = _groups(named_places([field for field in table.fields[1:] if not journal.role(field.name)]))
    return _if_groups(table, groups, next(iter(groups))[0], journal) if groups else table


def _under_title(table: Table, journal: Journal) -> Table:
    """Where only the title names a result, columns of unknown names may be cultivars, or results in shorthand."""
    subject = _subject(table)
    if not read_header(subject).sounds_measured or any(is_result(field, journal) for field in table.fields):
        return table
    group = {
        field.name: field
        for field in table.fields
        if field.is_numeric
        and len(field.tiers) == 1
        and is_plain_name(field.name)
        and not (field.header.is_familiar or describes_layout(field) or field.name in journal.known_roles)
        and journal.answer(field.name) == ColumnAnswer()
    }
    if len(group) < 2 or is_designed(next(iter(group.values()))):
        return table
    return _if_groups(table, {(): group}, subject, journal)


def _if_groups(table: Table, groups: Groups, subject: str, journal: Journal) -> Table:
    question = f"What are the columns {quoted(field.name for field in next(iter(groups.values())).values())}?"
    choices = {"groups": f'Cultivars or the like, each with its "{subject}"', "columns": "Separate results"}
    if journal.answers.only_named_responses or journal.ask(f"across:{subject}", question, choices) == "columns":
        return table
    return _unfolded(table, groups, Place("heading", "Group", "", ()), journal)


def _groups(places: Places) -> Groups:
    groups: Groups = defaultdict(dict)
    for field, place in places.items():
        stem = place.stem
        while place.label in groups[stem]:
            stem = (*stem[:-1], f"{''.join(stem[-1:]) or 'Result'} (again)")
        groups[stem][place.label] = field
    return {stem: group for stem, group in groups.items() if len(group) > 1}


def _unfolded(table: Table, groups: Groups, place: Place, journal: Journal) -> Table:
    labels = list(dict.fromkeys(label for group in groups.values() for label in group))
    check_capacity("rows", len(table) * len(labels), journal.filename)
    stems = {field: stem for stem, group in groups.items() for field in group.values()}
    first = min(map(table.fields.index, stems))
    others = [field for field in table.fields if field not in stems]
    results = [field for field in others if _is_row_result(field, table.fields.index(field) > first, journal)]
    margins = _margins(table, stems)
    if place.kind in ("level", "heading"):
        # A result for a whole row belongs to none of the treatments in it.
        margins += [field for field in results if field.is_numeric and field not in margins]
    rows = [i for i in range(len(table)) for _ in labels]
    fields = []
    for field in others:
        if field in results and field not in margins:
            # One value for the whole row is one result, however many replicates stand beside it.
            at = len(labels) - 1 if place.kind == "scoring" else 0
            cells = [cell if k == at else "" for cell in field.cells for k in range(len(labels))]
            fields.append(replace(field.take(rows), cells=cells))
        elif field not in margins:
            fields.append(_cornered(field.take(rows), place))
    gathered = [_gathered(stem, [group.get(label) for label in labels], table) for stem, group in groups.items()]
    # A corner that names the results heads a column of treatments.
    fields = [replace(f, name="Treatment") if f.name == gathered[0].name and not f.is_numeric else f for f in fields]
    axis = _axis(place, labels * len(table))
    fields[first:first] = [axis, *gathered]
    meaning = {"replicate": "replicates", "scoring": "scorings"}.get(place.kind, f'levels of "{axis.name}"')
    journal.note(f"The columns for {quoted(labels)} are read as {meaning}.")
    if margins:
        journal.note(f"Not used, as it stands for a whole row: {quoted(field.name for field in margins)}.")
    return replace(table, origins=[table.origins[i] for i in rows]).having(fields)


def _is_row_result(field: Field, is_after: bool, journal: Journal) -> bool:
    is_known_otherwise = (
        field.header.sounds_set or describes_layout(field) or words.has(field.name, "plated", "starters")
    )
    return is_result(field, journal) or (is_after and not is_known_otherwise)


def _margins(table: Table, stems: dict[Field, Tiers]) -> list[Field]:
    """Means, totals and errors next to the columns that they are worked out from."""
    margins: list[Field] = []
    last: Field | None = None
    spread = {word for stem in stems.values() for word in words.fold(" ".join(stem)).split()}
    for field in table.fields:
        own = field.tiers[-1] if field.tiers else ""
        rest = words.without(read_header(own).short, "summary", "mean", "se", "sd", "filler", "derived")
        is_summary = words.has(own, "summary", "mean", "se", "sd", "derived", "n") and set(rest.split()) <= spread
        if field not in stems and last and is_summary:
            margins.append(field)
        elif field.counts or field in stems:
            last = field if field in stems else None
    return margins


def _axis(place: Place, cells: list[str]) -> Field:
    if place.kind == "scoring":
        return added(place.axis, cells, "scoring", "the scorings are side by side")
    if place.kind == "heading":
        return heading_column(place.axis, cells)
    is_factor = place.kind == "level" and not words.has(place.axis, "given")
    return added(place.axis, cells, "factor" if is_factor else None, "its levels are typed across the top")


def _gathered(stem: Tiers, parts: list[Field | None], table: Table) -> Field:
    rows = range(len(table))
    cells = [part.cells[i] if part else "" for i in rows for part in parts]
    sources = [part.sources[i] if part else None for i in rows for part in parts]
    if stem:
        return Field(joined(stem), cells, sources, stem)
    return Field(_subject(table), cells, sources, role="response", reason="it fills the table")


def _subject(table: Table) -> str:
    """What a table with no name for its results holds, by its title or its sheet's name."""
    corner = table.fields[0]
    for text in (
        "" if corner.is_numeric or corner.header.sounds_set else corner.name,
        table.title,
        table.sheet,
        *table.captions,
    ):
        name = re.sub(r"^\w{1,30}\.? ?\d+\s*[.:–-]\s*", "", text)
        name = re.split(r"\s(?:on|sobre)\s(?:the\s|el\s|la\s|[oa]\s)?", name)[-1]
        name = re.split(r"[,;]|\.\s*$|\s(?:at|after|by|as|with|for|in)\s", name)[0]
        if read_header(name).sounds_measured and len(name) < 80:
            return name[0].upper() + name[1:]
    return table.title if 0 < len(table.title) < 40 else "Result"


def _cornered(field: Field, place: Place) -> Field:
    corner = split_corner([field])
    if not corner or corner[1] != place.axis:
        return field
    return replace(
        field, name=with_unit(corner[0], read_header(corner[1]).unit if read_header(corner[0]).is_dose else None)
    )
