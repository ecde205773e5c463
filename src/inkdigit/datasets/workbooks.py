"""The cells of a workbook's sheets."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

from inkdigit import limits
from inkdigit.errors import InkdigitError
from inkdigit.files import read_bytes

CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")  # one with something in it
ROWS, COLUMNS = (re.compile(rb"""number-%s-repeated=["'](\d+)""" % side) for side in (b"rows", b"columns"))


def read_workbook(path: Path) -> dict[str, list[list[Any]]]:
    from python_calamine import load_workbook

    content = read_bytes(path, limits.WORKBOOK_BYTES)
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), path)
        book = load_workbook(io.BytesIO(content))
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        return {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    except (InkdigitError, KeyboardInterrupt):
        raise
    except BaseException:  # which a panic in calamine is
        raise InkdigitError(f"{path}: not a workbook, or damaged or locked") from None


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    """calamine makes room for every cell up to a sheet's last, and ends the process if it cannot."""
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InkdigitError(f"{path}: unzips to more than {limits.spelt(limits.WORKBOOK_BYTES)}, the limit")
    for member in archive.infolist():
        xml = archive.read(member)
        if max(_xlsx_span(xml), *map(_ods_span, xml.split(b"<table:table "))) > limits.WORKBOOK_CELLS:
            raise InkdigitError(
                f"{path}: a sheet spans over {limits.WORKBOOK_CELLS // 10**6} million cells; delete what lies far out"
            )


def _xlsx_span(xml: bytes) -> int:
    cells = CELL.findall(xml)
    letters = max((column.upper() for column, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns: int = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:9])))
    return columns * max((int(row) for _, row in cells), default=0)


def _ods_span(table: bytes) -> int:
    """Every sheet ends in a great many repeats of empty cells, which take no room."""
    rows = (filled := _up_to_last_value(table)).split(b"<table:table-row")[1:]
    cells = map(_up_to_last_value, rows)
    widest = max((row.count(b"table-cell ") + sum(map(int, COLUMNS.findall(row))) for row in cells), default=0)
    return widest * (len(rows) + sum(map(int, ROWS.findall(filled))))


def _up_to_last_value(xml: bytes) -> bytes:
    before, marker, after = xml.rpartition(b"value-type")
    return before + marker + after.partition(b">")[0] if marker else b""
