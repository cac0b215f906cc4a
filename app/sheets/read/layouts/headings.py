"""A column made from the names of sheets, or of groups of rows or columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.sheets.read import words
from app.sheets.read.table import Field, added

_KINDS = ("given", "round", "block", "replicate", "period", "setting")


def heading_column(name: str, cells: Sequence[str]) -> Field:
    """ "Round 1" and "Round 2" make a column called "Round". Other headings are left for their role to be judged."""
    parts = {text: re.fullmatch(r"([^:=]+)[:=]\s*(.+)|([^\W\d]+)[\s.#_-]*(.+)", text) for text in set(cells)}
    stems = {(match[1] or match[3]).strip() if match else "" for match in parts.values()}
    stem = min(stems)
    if len({words.fold(text) for text in stems}) == 1 and (words.has(stem, *_KINDS) or words.substance(stem)):
        labels = {text: match[2] or match[4] for text, match in parts.items() if match}
        return added(stem, [labels[cell] for cell in cells])
    spans = [re.fullmatch(r"\d+\s*([^\W\d]+)", text) for text in parts]
    if all(span and words.says(span[1], "period") for span in spans):
        return added("Scoring", cells, "scoring", "the groups are named after weeks or days")
    kinds = {substance.kind if substance else "" for substance in map(words.substance, parts)}
    if "" not in kinds:
        name = "Basal medium" if kinds == {"basal"} else "Substance"
    return replace(added(name, cells), is_heading=True)
