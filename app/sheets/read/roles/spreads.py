"""What ± means in a file, and how many replicates stand behind a mean."""

import re
from itertools import pairwise
from math import sqrt

from app.lab.chemistry import units
from app.sheets.read import words
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.values import Value
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.roles.companions import Companions, Numbers, read_numbers
from app.sheets.read.roles.uses import Use
from app.sheets.read.table import Table


def read_errors(
    use: Use, companions: Companions, values: dict[str, Value], unit: str | None, amounts: Amounts
) -> tuple[Numbers, Numbers]:
    """Each row's standard error and n."""
    table, journal = amounts.table, amounts.journal
    spreads: Numbers = [None] * len(table)
    in_cells = {text: value.spread for text, value in values.items() if value.spread is not None}
    if in_cells:
        spreads, is_sd = [in_cells.get(cell) for cell in use.field.cells], _is_sd(use.name, table, journal)
    elif companions.spread:
        ratio = units.ratio(amounts.stated_unit(companions.spread) or amounts.stated_unit(use) or "", unit or "") or 1
        spreads = [spread and spread * ratio for spread in read_numbers(companions.spread, amounts)]
        is_sd = companions.spread.role == "sd"
    else:
        return spreads, read_numbers(companions.n, amounts, whole=True) if companions.n else spreads
    sizes = read_numbers(companions.n, amounts, whole=True) if companions.n else [_n(table, journal)] * len(table)
    if not is_sd:
        return spreads, sizes
    rows = list(zip(spreads, sizes, strict=True))
    if any(sd is not None and not n for sd, n in rows):
        journal.note("An SD can't be used without the number of replicates, and is left out.")
    return [sd / sqrt(n) if sd is not None and n else None for sd, n in rows], sizes


def _is_sd(name: str, table: Table, journal: Journal) -> bool:
    if len(own := _spreads_named([name])) == 1:
        return own == ["sd"]
    said = _spreads_named([*table.captions, *table.names])
    guess = said[0] if len(said) == 1 else "se"
    choices = {"se": "The standard error (SE)", "sd": "The standard deviation (SD)"}
    reply = journal.ask("spread", "What is the number after ±?", choices, guess) or guess
    source = "as the sheet says" if len(said) == 1 else "since the sheet does not say"
    journal.note(f"The number after ± is read as the {reply.upper()}{f', {source}' if reply == guess else ''}.")
    return reply == "sd"


def _spreads_named(texts: list[str]) -> list[str]:
    about = [text for text in texts if "±" in text or "+/-" in text or words.has(text, "mean")]
    return [role for role in ("se", "sd") if any(words.has(text, role) for text in about)]


def _n(table: Table, journal: Journal) -> float | None:
    """From a footnote such as "n = 4" or "four replicates", or from the user."""
    stated = set(map(int, re.findall(r"\b[nN]\s*=\s*(\d{1,4})\b", " | ".join([*table.captions, *table.names]))))
    numerals = words.numbered("numerals")
    for caption in table.captions:
        for count, word in pairwise(words.fold(caption).split()):
            if word != "n" and words.says(word, "replicate", "n") and (count in numerals or count.isdecimal()):
                stated.add(numerals.get(count) or int(count[:4]))
    guess = str(stated.pop()) if len(stated) == 1 else "unknown"
    reply = journal.ask("n", "How many replicates is each mean made of?", default=guess) or guess
    if reply.isascii() and reply.isdigit() and 0 < int(reply) < 100_000:
        journal.note(f"Each mean is taken to be of {int(reply)} replicates.")
        return int(reply)
    if reply != "unknown":
        journal.problem(f"{quoted([reply])} is not a number of replicates.", 'Type a whole number, or "unknown".')
    journal.note("The sheet does not say how many replicates each mean is made of.")
    return None
