"""Cultures counted by their fate, with no total: the total is the sum of the counts."""

from collections import Counter

from app.sheets.read import words
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.reasons import Reason
from app.sheets.read.table import Field, Table, added, rows_of


def spread_tallies(table: Table, journal: Journal) -> Table:
    """A row for each fate, such as "Alive" and "Dead", with its count becomes a column for each, as 7/20."""
    counts = next((field for field in table.fields if words.says(field.name, "tally") and field.is_count), None)
    fates = next((field for field in table.fields if _holds_fates(field)), None)
    if not counts or not fates or any(journal.answer(field.name).role for field in (counts, fates)):
        return table
    others = [field for field in table.fields if field not in (counts, fates)]
    groups = rows_of(others) or [()] * len(table)
    if len(set(zip(groups, fates.levels, strict=True))) < len(table) or len(set(groups)) == len(table):
        return table
    totals: Counter[object] = Counter()
    for group, count in zip(groups, counts.levels, strict=True):
        totals[group] += int(count) if isinstance(count, float) else 0
    tallies = {(group, fate): count for group, fate, count in zip(groups, fates.cells, counts.cells, strict=True)}
    rows = sorted({group: i for i, group in enumerate(groups)}.values())
    made = [
        added(
            fate, [f"{tallies.get((groups[i], fate)) or 0}/{totals[groups[i]]}" for i in rows], "response", Reason.NAMED
        )
        for fate in fates.counts
    ]
    journal.note(f'"{counts.name}" is read as the number of cultures with each "{fates.name}".')
    journal.taken_whole.update(table.origins)
    settings = table.having(others).take(rows)
    return settings.having([*settings.fields, *made])


def _holds_fates(field: Field) -> bool:
    return not field.is_numeric and sum(words.has(text, "fate") for text in field.sample) > len(field.counts) / 2


def _gives_shares(field: Field, journal: Journal) -> bool:
    if field.header.unit == "%":
        return field.header.sounds_measured
    is_named = words.has(field.name, "total", "plated", "starters", "plants") or words.says(field.name, "n")
    return field.is_count and (is_named or journal.answer(field.name).role == "total")


def add_total(table: Table, journal: Journal) -> Table:
    """ "Alive" beside "Dead" says how many there were, which differs between treatments."""
    counts = [field for field in table.fields if field.is_count and field.numbers[-1] > 1]
    fates = [field for field in counts if words.has(field.name, "fate") and not words.has(field.name, "total")]
    has_total = any(_gives_shares(field, journal) for field in table.fields if field not in fates)
    if has_total or len({words.has(field.name, "lower", "negation") for field in fates}) < 2:
        return table
    sums = [sum(count for count in row if isinstance(count, float)) for row in rows_of(fates)]
    # With the same sum in every row, the counts already rank the treatments as their shares do.
    if len(set(sums) - {0}) < 2:
        return table
    question = f"Do {quoted(field.name for field in fates)} add up to all the cultures in a row?"
    default = "no" if journal.answers.only_named_responses else None
    if not journal.confirm("fates", question, "Yes, make them percentages", "No", default):
        return table
    total = added("All cultures", [f"{size:.0f}" for size in sums], "total", "it is the sum of the counts")
    return table.having([*table.fields, total])
