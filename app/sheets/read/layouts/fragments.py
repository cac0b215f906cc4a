"""Columns that only make sense with their neighbours: a ± or a unit on its own, or a factor's name down the side."""

from dataclasses import replace

from app.lab.chemistry import units
from app.sheets.read import words
from app.sheets.read.cells.values import DITTO, is_bare_number
from app.sheets.read.headers import read_header
from app.sheets.read.reasons import Reason
from app.sheets.read.table import Field, Table


def join_fragments(table: Table) -> Table:
    fields: list[Field] = []
    for field in table.fields:
        if len(fields) > 1 and set(fields[-1].counts) in ({"±"}, {"+/-"}):
            fields.pop()
            pairs = zip(fields[-1].cells, field.cells, strict=True)
            fields[-1] = replace(fields[-1], cells=[f"{mean} ± {se}" if mean and se else mean for mean, se in pairs])
        elif fields and field.reason is fields[-1].reason is Reason.UNNAMED and (name := _side_label(fields[-1])):
            fields[-1] = replace(field, name=name, tiers=(name,), reason="")
        elif fields and field.tiers in (("%",), ("(%)",)) and fields[-1].is_count and not fields[-1].header.sounds_set:
            fields.append(replace(field, name=f"{fields[-1].name} (%)", tiers=(fields[-1].name, "%")))
        elif fields and _holds_units(field) and fields[-1].is_numeric:
            fields[-1] = _with_units(fields[-1], field)
        elif fields and _holds_units(fields[-1]) and field.is_numeric:
            fields[-1] = _with_units(field, fields[-1])
        else:
            fields.append(field)
    return table.having(fields)


def _holds_units(field: Field) -> bool:
    return words.has(field.name, "unit") and any(map(units.usual, field.sample))


def _with_units(field: Field, beside: Field) -> Field:
    pairs = zip(field.cells, beside.cells, strict=True)
    return replace(field, cells=[f"{a} {unit}" if is_bare_number(a) and units.usual(unit) else a for a, unit in pairs])


def _side_label(field: Field) -> str:
    texts = [text for text in field.counts if text != DITTO]
    return texts[0] if len(texts) == 1 and read_header(texts[0]).is_familiar else ""
