"""What an .xlsx file shows and calamine leaves out."""

import posixpath
import re
import zipfile
from collections.abc import Callable
from functools import partial
from xml.etree import ElementTree
from xml.parsers import expat

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
UNCALCULATED = "=formula"
"""Stands for a formula that was saved without its result, which would otherwise pass for a blank."""


class Formats:
    """Per cent signs, leading zeros, hidden rows and bare formulas."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = self._tree("xl/_rels/workbook.xml.rels")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        self._paths = {
            sheet.get("name"): targets[link]
            for sheet in self._tree("xl/workbook.xml").iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        styles = self._tree("xl/styles.xml")
        codes = _BUILT_IN_FORMATS | {
            entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")
        }
        used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
        self._codes = {str(i): code for i, code in enumerate(used) if "%" in code or re.fullmatch("00+", code)}

    def _tree(self, path: str) -> ElementTree.Element:
        present = path in self._archive.namelist()
        return ElementTree.fromstring(self._archive.read(path) if present else b"<none/>")

    def apply(self, sheet: str, rows: list[list[str]]) -> list[int]:
        """Rewrite the cells as they are shown, and return the numbers of the hidden rows."""
        xml = self._archive.read(self._paths[sheet])
        hidden: list[int] = []
        if not self._codes and not re.search(rb'<(?:\w+:)?f[ >]|hidden="[1t]', xml):
            return hidden
        root = re.search(rb"<(\w+:|)worksheet\b", xml)
        cell_tag, row_tag, formula_tag = ((root[1].decode() if root else "") + name for name in ("c", "row", "f"))
        cell: dict[str, str] = {}
        row = count = 0

        def rewrite(change: Callable[[str], str]) -> None:
            column = _column(cell["r"]) if "r" in cell else count - 1
            if 0 < row <= len(rows) and column < len(rows[row - 1]) and cell.get("t", "n") == "n":
                rows[row - 1][column] = change(rows[row - 1][column])

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal cell, row, count
            if tag == cell_tag:
                cell, count = attributes, count + 1
                if "s" in cell and cell["s"] in self._codes:
                    rewrite(partial(_shown, code=self._codes[cell["s"]]))
            elif tag == row_tag:
                row, count = int(attributes.get("r", row + 1)), 0
                if attributes.get("hidden") in ("1", "true"):
                    hidden.append(row)
            elif tag == formula_tag:
                rewrite(lambda text: text or UNCALCULATED)

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        parser.Parse(xml, True)
        return hidden


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _shown(text: str, code: str) -> str:
    if "%" not in code:
        return text.zfill(len(code)) if text.isdigit() else text
    # A quoted or escaped sign is only decoration: the cell already holds 85.
    scale = 100 if "%" in re.sub(r'"[^"]*"|\\.', "", code) else 1
    try:
        return f"{float(text) * scale:.13g}%"
    except ValueError:
        return text
