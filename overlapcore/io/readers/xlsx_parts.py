"""What calamine does not tell of an .xlsx sheet: its size beforehand, and its cells' formats."""

import re
from functools import reduce
from xml.etree import ElementTree
from zipfile import ZipFile

_STYLES = r"styles\d*\.xml"
_ZERO_PADDED = re.compile(r"0[0 -]*0")
_FILLED_CELL = rb""" r=["']([A-Z]+)%b["'][^>/]*>\s*<(?!/)"""
_PLACE = re.compile(rb"""\sr=["']([A-Z]+)(\d+)""")


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by its name."""
    targets = {
        each.get("Id"): each.attrib["Target"].lstrip("/")
        for each in _elements(archive, r"workbook\d*\.xml\.rels", "Relationship")
    }
    return {
        sheet.attrib["name"]: part
        for sheet in _elements(archive, r"workbook\d*\.xml", "sheet")
        for key, value in sheet.items()
        for part in archive.namelist()
        if key.endswith("}id") and part in (targets.get(value), f"xl/{targets.get(value)}")
    }


def extent(sheet: bytes) -> tuple[int, int]:
    """The last line and the last column that hold anything."""
    last = re.match(b"(?s).*" + _FILLED_CELL % rb"(\d+)", sheet)
    columns = set(re.findall(_FILLED_CELL % rb"\d+", sheet))
    return (int(last[2]), max(map(_column_number, columns))) if last else (0, 0)


def zero_padded_cells(archive: ZipFile, part: str) -> dict[int, dict[int, str]]:
    """The formats such as 00000, which IDs and postcodes have, by line and position."""
    codes = {
        each.get("numFmtId"): code
        for each in _elements(archive, _STYLES, "numFmts/{*}numFmt")
        if _ZERO_PADDED.fullmatch(code := each.get("formatCode", "").replace("\\", ""))
    }
    styles = _elements(archive, _STYLES, "cellXfs/{*}xf") if codes else []
    layouts = {b"%d" % at: codes.get(style.get("numFmtId")) for at, style in enumerate(styles)}
    found: dict[int, dict[int, str]] = {}
    sheet = archive.read(part) if codes else b""
    for cell in re.finditer(rb"""[<:]c\b[^>]*\ss=["'](\d+)[^>]*""", sheet):
        if (layout := layouts.get(cell[1])) and (place := _PLACE.search(cell[0])):
            found.setdefault(int(place[2]), {})[_column_number(place[1]) - 1] = layout
    return found


def _elements(archive: ZipFile, file_name: str, path: str) -> list[ElementTree.Element]:
    parts = (part for part in archive.namelist() if re.search(f"(?:^|/){file_name}$", part))
    trees = (ElementTree.fromstring(archive.read(part)) for part in parts)
    return [element for tree in trees for element in tree.findall(f".//{{*}}{path}")]


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
