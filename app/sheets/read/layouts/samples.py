"""A treatment and its replicate in one label, as in "T1R2" or "WPM_3"."""

import re
from collections import defaultdict

from app.sheets.read import structure
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.layouts.hints import first_result
from app.sheets.read.table import Table

_NUMBERED = re.compile(r"(.+?)(?:[\s._-]{0,5}(?<![a-z])(r|rep)|[\s._-]|(?<=[^\W\d]))[\s._-]{0,5}(\d\d?)", re.IGNORECASE)


def split_samples(table: Table, journal: Journal) -> Table:
    """Left whole, each vessel would be a treatment, and the luckiest would win."""
    leads = [field for field in table.fields[: first_result(table, journal)] if len(field.counts) > 1]
    leads = [field for field in leads if not structure.is_counter(field)]
    if len(leads) != 1 or len(leads[0].counts) < len(table) or leads[0].is_numeric:
        return table
    (field,) = leads
    matches = [match for cell in field.cells if (match := _NUMBERED.fullmatch(cell))]
    numbers = defaultdict(list)
    for match in matches:
        numbers[match[1]].append(int(match[3]))
    is_counted = all(sorted(own) == list(range(1, len(own) + 1)) for own in numbers.values())
    if len(matches) < len(table) or not is_counted or not 1 < len(numbers) <= len(table) / 2:
        return table
    if any(map(structure.has_result_cells, table.fields)):
        return table
    question = f'In "{field.name}", are {quoted(field.counts, 2)} replicates of one treatment?'
    default = "yes" if matches[0][2] else "no" if journal.answers.only_named_factors else None
    if not journal.confirm(f"samples:{field.name}", question, "Yes", "No, each is a treatment", default):
        return table
    journal.note(f'The last number in "{field.name}" is read as the replicate.')
    return table.swapped(field, field.recoded({match[0]: match[1] for match in matches}))
