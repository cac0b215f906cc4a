"""The rows that the user chose to leave out."""

from itertools import islice

from app.sheets.journal import Journal, quoted, rows_with
from app.sheets.table import FEW, Table


def leave_out(table: Table, journal: Journal) -> Table:
    if not journal.left_out:
        return table
    dropped: dict[int, str] = {}
    for field in table.fields:
        texts = journal.left_out.get(field.name, [])
        if texts and field.name not in journal.unfiltered:
            journal.unfiltered[field.name] = list(islice(field.counts, FEW + 1))
            if strays := [text for text in texts if text and text not in field.counts]:
                journal.note(f'"{field.name}" never holds {quoted(strays)}, so no row is left out for that.')
        dropped |= dict.fromkeys(rows_with(field, texts), f'you left out {quoted(texts)} in "{field.name}"')
    kept = [i for i in range(len(table)) if i not in dropped]
    still_used = {table.origins[i] for i in kept}
    for i, reason in dropped.items():
        if table.origins[i] in still_used:
            journal.note(f"Some results are skipped, as {reason}.")
        else:
            journal.skip([table.origins[i]], reason)
    return table.take(kept)
