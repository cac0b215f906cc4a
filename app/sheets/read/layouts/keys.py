"""Treatment codes and their settings: on another sheet, in a footnote, or typed on the Check page."""

import re
from collections import defaultdict
from dataclasses import replace

from app.sheets.read import structure, words
from app.sheets.read.headers import identity
from app.sheets.read.journal import Journal, quoted, rows_with
from app.sheets.read.layouts.hints import is_result
from app.sheets.read.table import FEW, Field, Table, added


def find_keys(tables: list[Table], candidates: list[Table], journal: Journal) -> list[Table]:
    """The tables that hold no results, and explain the codes of one of the candidates."""
    without_results = [table for table in tables if not any(is_result(field, journal) for field in table.fields)]
    if not without_results or len(tables) == 1:
        return []
    # Only a table that uses one of a key's codes is worth comparing with it.
    users: dict[str, set[Table]] = defaultdict(set)
    for table in candidates:
        for field in table.fields:
            if not is_result(field, journal):
                for text in field.counts:
                    users[words.spelling(text)].add(table)
    keys = []
    for key in without_results:
        codes = {words.spelling(text) for field in key.fields[:3] for text in field.counts}
        sharing = set[Table]().union(*(users[code] for code in codes)) - {key}
        if any(find_link(table, key, journal) for table in sharing):
            keys.append(key)
    return keys


def find_link(table: Table, key: Table, journal: Journal) -> tuple[Field, Field] | None:
    """The column of codes in the results and in the key, if `key`, which holds no results, is one."""
    own = {identity(name) for name in table.names}
    extra = [field for field in key.fields if identity(field.name) not in own and field.counts]
    if not extra:
        return None
    if len(key) >= len(table) and _settings(key) <= _settings(table):
        return None
    for codes in key.fields[:3]:
        if len(codes.counts) < codes.counts.total() or extra == [codes]:
            continue
        listed = set(map(words.spelling, codes.counts))
        for field in table.fields:
            is_namesake = identity(field.name) == identity(codes.name) or (
                words.has(field.name, "code") and not codes.header.unit
            )
            # What is listed about each genotype describes it, and was not set.
            is_no_code = is_result(field, journal) or field.header.unit or words.has(field.name, "given")
            if is_no_code or (field.is_numeric and not is_namesake):
                continue
            listed_count = sum(words.spelling(text) in listed for text in field.counts)
            if listed_count > len(field.counts) / 2:
                return field, codes
    return None


def _settings(table: Table) -> int:
    return sum(field.header.is_plainly_set and not words.names(field.name, "code") for field in table.fields)


def join_key(table: Table, key: Table, link: tuple[Field, Field], journal: Journal) -> Table:
    field, codes = link
    rows = {words.spelling(code): i for i, code in enumerate(codes.cells) if code}
    key_rows = {text: rows[words.spelling(text)] for text in field.counts if words.spelling(text) in rows}
    where = f'on sheet "{key.sheet}"' if key.sheet and key.sheet != table.sheet else "on the same sheet"
    why, fix = f"is not in the key {where}.", "Add it to the key, correct it, or leave out these rows."
    strays = [
        text for text in field.counts if text not in key_rows and text not in journal.left_out.get(field.name, ())
    ]
    journal.bad_cells(table, field, rows_with(field, strays), why, fix)
    own = {identity(name) for name in table.names}
    settings = [
        replace(
            other,
            cells=[other.cells[key_rows[cell]] if cell in key_rows else "" for cell in field.cells],
            sources=field.sources,
        )
        for other in key.fields
        if other is not codes and identity(other.name) not in own
    ]
    journal.note(f'The settings of each "{field.name}" come from the key {where}.')
    journal.taken_whole.update(key.origins)
    return _beside(table, field, settings)


def _beside(table: Table, codes: Field, settings: list[Field]) -> Table:
    """The settings, after the codes that are now only their labels."""
    is_layout = words.has(codes.name, "vessel", "given", "explant", "block")
    label = (
        codes
        if is_layout or not words.has(codes.name, "setting") or words.names(codes.name, "code")
        else replace(codes, role="ignore", reason="it only labels the treatments")
    )
    return table.swapped(codes, label, *settings)


def join_footnote(table: Table, journal: Journal) -> Table:
    """A key such as "T1 = MS; T2 = MS + 1 mg/L BA" above or below the table."""
    text = "\n".join(table.captions)
    for field in table.fields[:3] if re.search("[=:]", text) else ():
        if field.is_numeric or not 1 < len(field.counts) <= FEW or not structure.has_labels(field):
            continue
        code = "|".join(map(re.escape, field.counts))
        entries = re.findall(rf"\b({code})\s*[=:]\s*(.+?)[\s.,;]{{0,9}}(?=\b(?:{code})\s*[=:]|$)", text, re.MULTILINE)
        if len(meanings := dict(entries)) == len(field.counts):
            journal.note(f'The settings of each "{field.name}" come from the note that explains them.')
            return _beside(table, field, [replace(field.recoded(meanings), name="Description", tiers=())])
    return table


def join_typed(table: Table, journal: Journal) -> Table:
    typed = {words.collapse(name): codes for name, codes in journal.answers.codes.items() if name.strip()}
    if not typed:
        return table
    wanted = {code for codes in typed.values() for code in codes}
    field = max(table.fields, key=lambda f: (len(wanted & set(f.counts)), words.has(f.name, "code"), not f.is_numeric))
    if not wanted & set(field.counts):
        journal.problem(f"No column holds the codes {quoted(sorted(wanted))}.", "Clear the settings typed for them.")
        return table
    settings = [
        added(
            name,
            [words.collapse(codes.get(cell, "")) for cell in field.cells],
            "given" if words.has(name, "given") else "factor",
            "you typed it for each code",
        )
        for name, codes in typed.items()
    ]
    marked = replace(field, is_code=True)
    return _beside(table.swapped(field, marked), marked, settings)
