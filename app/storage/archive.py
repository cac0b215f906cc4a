"""One experiment as one file, and back. docs/reports.md describes the format, which every later release must open.

The tables come from the schema, by following foreign keys from `experiments`, so a new table needs no change here.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from typing import Any, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import Column, ColumnElement, Table, insert, or_, select
from sqlalchemy.orm import Session

from app import __version__
from app.errors import TooLargeError, UnreadableFileError
from app.storage.tables import Json, Record

FORMAT, VERSION = "explant-experiment", 1
MOST_UNPACKED = 256 * 1024**2
ROOT = "experiments"
_LEFT_BEHIND = ("jobs",)
_AGAIN = "Export the experiment again, and import that file unchanged."


def damaged() -> UnreadableFileError:
    return UnreadableFileError("The file is damaged, so nothing was imported.", _AGAIN)


def _newer() -> UnreadableFileError:
    return UnreadableFileError("The file was exported by a newer Explant.", "Upgrade this one to import it.")


def _too_large() -> TooLargeError:
    why = f"Unpacked, the experiment is larger than the limit of {MOST_UNPACKED // 1024**2} MB."
    return TooLargeError(why, "Copy the whole data folder instead.")


@cache
def _tables() -> dict[str, Table]:
    """Each after those that it refers to."""
    found: dict[str, Table] = {}
    for table in Record.metadata.sorted_tables:
        belongs = table.name == ROOT or any(key.column.table.name in found for key in table.foreign_keys)
        if belongs and table.name not in _LEFT_BEHIND:
            found[table.name] = table
    return found


def _parents(table: Table) -> dict[str, str]:
    """The table that each column of ids refers to."""
    return {key.parent.name: key.column.table.name for key in table.foreign_keys}


def _owned(table: Table, experiment_id: int) -> ColumnElement[bool]:
    if table.name == ROOT:
        return table.c.id == experiment_id
    parents = {column: _tables()[name] for column, name in _parents(table).items() if name in _tables()}
    required = {column: parent for column, parent in parents.items() if not table.c[column].nullable}
    # One link that every row has is enough.
    links = list(required.items())[:1] or list(parents.items())
    return or_(*(table.c[column].in_(select(up.c.id).where(_owned(up, experiment_id))) for column, up in links))


def dump(db: Session, experiment_id: int) -> Json:
    """Every row of the experiment. A row has no id: others refer to it by its place in its table, from 0."""
    places: dict[str, dict[int, int]] = {}
    tables = {}
    for name, table in _tables().items():
        rows = db.execute(select(table).where(_owned(table, experiment_id)).order_by(table.c.id)).mappings().all()
        places[name] = {row["id"]: place for place, row in enumerate(rows)}
        links = {column: places.get(parent, {}) for column, parent in _parents(table).items()}
        columns = [column.name for column in table.c if column.name != "id"]
        cells = [[links[c].get(row[c]) if c in links else _plain(row[c]) for c in columns] for row in rows]
        tables[name] = {"columns": columns, "rows": cells}
    return tables


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else value


def pack(tables: Json, shelf: Json) -> bytes:
    document = {"format": FORMAT, "version": VERSION, "program": __version__, "shelf": shelf, "tables": tables}
    text = json.dumps(document, allow_nan=False, separators=(",", ":")).encode()
    if len(text) > MOST_UNPACKED:
        raise _too_large()
    return gzip.compress(text, 6, mtime=0)


def unpack(data: bytes) -> tuple[Json, Json]:
    """The tables, and the entries of the shelf that came with them."""
    foreign = UnreadableFileError(
        "This is not an experiment that Explant exported.", "Choose a .explant file. A spreadsheet goes on Home."
    )
    if not data.startswith(b"\x1f\x8b"):
        raise foreign
    try:
        inflater = zlib.decompressobj(wbits=31)
        text = inflater.decompress(data, MOST_UNPACKED + 1)
    except zlib.error:
        raise damaged() from None
    if len(text) > MOST_UNPACKED:
        raise _too_large()
    if not inflater.eof:
        raise damaged()
    try:
        document = json.loads(text)
        # NaN, 1e999 and half a character get past the parser, and no page could show them.
        json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise foreign from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise foreign
    version, tables, shelf = document.get("version"), document.get("tables"), document.get("shelf")
    if isinstance(version, int) and version > VERSION:
        raise _newer()
    if version != VERSION or not isinstance(tables, dict) or not isinstance(shelf, dict):
        raise damaged()
    return tables, shelf


def restore(db: Session, tables: Json) -> int:
    """Store the rows as a new experiment, and give its id. Misshapen rows raise whatever error they meet."""
    if set(tables) - set(_tables()):
        raise _newer()
    if len(tables[ROOT]["rows"]) != 1:
        raise damaged()
    ids: dict[str, dict[int, int]] = {}
    for name, table in _tables().items():
        stored = tables.get(name, {"columns": [], "rows": []})
        if set(stored["columns"]) - {column.name for column in table.c if column.name != "id"}:
            raise _newer()
        readers = {column: _reader(table, table.c[column], ids) for column in stored["columns"]}
        rows = [{c: read(v) for (c, read), v in zip(readers.items(), row, strict=True)} for row in stored["rows"]]
        if name == ROOT:
            ids[ROOT] = {0: db.execute(insert(table).values(rows[0]).returning(table.c.id)).scalar_one()}
            continue
        if rows:
            db.execute(insert(table), rows)
        new = db.scalars(select(table.c.id).where(_owned(table, ids[ROOT][0])).order_by(table.c.id)).all()
        if len(new) != len(rows):
            raise damaged()
        ids[name] = dict(enumerate(new))
    return ids[ROOT][0]


def _reader(table: Table, column: Column[Any], ids: dict[str, dict[int, int]]) -> Callable[[Any], Any]:
    """Checks a cell against the type that its record declares. SQLite itself would store anything."""
    if parent := _parents(table).get(column.name):
        return lambda place: None if place is None else ids[parent][place]
    record = next(mapper.class_ for mapper in Record.registry.mappers if mapper.local_table is table)
    (declared,) = get_args(get_type_hints(record)[column.name])
    check = TypeAdapter(declared, config=ConfigDict(strict=True, allow_inf_nan=False)).validate_python
    parsers: dict[type, Callable[[str], object]] = {
        datetime: datetime.fromisoformat,
        date: date.fromisoformat,
        bytes: lambda text: base64.b64decode(text, validate=True),
    }
    parse = next((parsers[kind] for kind in parsers if kind is declared or kind in get_args(declared)), None)
    return lambda cell: check(parse(cell) if parse and cell is not None else cell)
