"""Excel and OpenDocument files, parsed in a child process so that a bad one can't take the server with it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from app.errors import TooLargeError, UnreadableFileError
from app.lab.capacity import CAPACITY, check_capacity
from app.sheets.files.cells import SPARE_ROWS, Merge, Sheet, Workbook, tidy_rows

SECONDS = 30.0
MEMORY = 1024**3
_CHILD = Path(__file__).with_name("child.py")


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def load_workbook(data: bytes, filename: str) -> Workbook:
    limits = (MEMORY, CAPACITY["rows"] + SPARE_ROWS, CAPACITY["columns"])
    # Run by path, the child imports nothing of ours and starts at once. Rust's backtrace can hang without memory.
    command = [sys.executable, "-P", str(_CHILD), *map(str, limits)]
    environment = os.environ | {"RUST_BACKTRACE": "0"}
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, env=environment, check=True)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise TooLargeError(
            f"The workbook is damaged, or too large to open within the limits of {SECONDS:g} seconds and 1 GB.",
            "Copy the cells with results into a new workbook, and try that.",
            filename,
        ) from error
    match json.loads(done.stdout):
        case {"sheets": sheets, "formats": formats}:
            found = [
                Sheet(name, tidy_rows(rows, filename), [Merge(*corners) for corners in merges], hidden, hidden_rows)
                for name, rows, merges, hidden, hidden_rows in sheets
            ]
            return Workbook(filename, found, percent_formats_known=formats)
        case {"too_many": what, "count": count, "sheet": name}:
            check_capacity(what, count, f'{filename}, sheet "{name}"')
    raise UnreadableFileError(
        "The file can't be opened as a workbook. It may be damaged, locked with a password, or another kind of file.",
        "Open it in a spreadsheet program, and save it again as .xlsx without a password.",
        filename,
    )
