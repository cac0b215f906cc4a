"""Tables and JSON on standard output."""

import json
from collections.abc import Iterable, Sequence


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    for line in (header, ["-" * width for width in widths], *lines[1:]):
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    print()


def print_list(title: str, items: Sequence[str]) -> None:
    if items:
        print(title, *(f"- {item}" for item in items), "", sep="\n")
