"""What calamine does not tell of an .xlsx sheet: its size beforehand, and its cells' formats."""

import re
from functools import reduce
from xml.etree import ElementTree
from zipfile import ZipFile

_ZERO_PADDED = re.compile(r"0[0 -]*0")
_FILLED_CELL = rb""" r=["']([A-Z]+)%b["'][^>/]*>\s*<(?!/)"""
_PLACE = re.compile(rb"""\sr=["']([A-Z]+)(\d+)""")


def sheet_xml(archive: ZipFile, name: str) -> bytes:
    """Empty if the archive is another kind of workbook."""
    sheets = _elements(archive, "xl/workbook.xml", "sheet")
    keys = {key for sheet in sheets if sheet.get("name") == name for key in _relation_ids(sheet)}
    relations = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = tuple(
        each.attrib["Target"].lstrip("/") for each in relations if each.get("Id") in keys
    )
    return next((archive.read(part) for part in archive.namelist() if part.endswith(targets)), b"")


def extent(sheet: bytes) -> tuple[int, int]:
    """The last line and the last column that hold anything."""
    last = re.match(b"(?s).*" + _FILLED_CELL % rb"(\d+)", sheet)
    columns = set(re.findall(_FILLED_CELL % rb"\d+", sheet))
    return (int(last[2]), max(map(_column_number, columns))) if last else (0, 0)


def zero_padded_cells(archive: ZipFile, name: str) -> dict[int, dict[int, str]]:
    """The formats such as 00000, which IDs and postcodes have, by line and position."""
    codes = {
        each.get("numFmtId"): code
        for each in _elements(archive, "xl/styles.xml", "numFmts/{*}numFmt")
        if _ZERO_PADDED.fullmatch(code := each.get("formatCode", "").replace("\\", ""))
    }
    styles = _elements(archive, "xl/styles.xml", "cellXfs/{*}xf") if codes else []
    layouts = {b"%d" % at: codes.get(style.get("numFmtId")) for at, style in enumerate(styles)}
    found: dict[int, dict[int, str]] = {}
    sheet = sheet_xml(archive, name) if codes else b""
    for cell in re.finditer(rb"""[<:]c\b[^>]*\ss=["'](\d+)[^>]*""", sheet):
        if (layout := layouts.get(cell[1])) and (place := _PLACE.search(cell[0])):
            found.setdefault(int(place[2]), {})[_column_number(place[1]) - 1] = layout
    return found


def _elements(archive: ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    if part not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(part)).findall(f".//{{*}}{path}")


def _relation_ids(sheet: ElementTree.Element) -> list[str]:
    return [value for key, value in sheet.items() if key.endswith("}id")]


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
