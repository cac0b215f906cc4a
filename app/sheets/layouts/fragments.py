"""Columns that only make sense with their neighbours: a ± on its own, or a factor's name down the side."""

from dataclasses import replace

from app.sheets.headers import read_header
from app.sheets.table import UNNAMED, Field, Table
from app.sheets.values import DITTO


def join_fragments(table: Table) -> Table:
    fields: list[Field] = []
    for field in table.fields:
        if len(fields) > 1 and set(fields[-1].counts) in ({"±"}, {"+/-"}):
            fields.pop()
            pairs = zip(fields[-1].cells, field.cells, strict=True)
            fields[-1] = replace(fields[-1], cells=[f"{mean} ± {se}" if mean and se else mean for mean, se in pairs])
        elif fields and field.reason == fields[-1].reason == UNNAMED and (name := _side_label(fields[-1])):
            fields[-1] = replace(field, name=name, tiers=(name,), reason="")
        else:
            fields.append(field)
    return table.having(fields)


def _side_label(field: Field) -> str:
    texts = [text for text in field.counts if text != DITTO]
    return texts[0] if len(texts) == 1 and read_header(texts[0]).is_familiar else ""
