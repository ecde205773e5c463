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


def read_workbook(path: Path) -> dict[str, list[list[Any]]]:
    from python_calamine import load_workbook

    content = read_bytes(path, limits.WORKBOOK_BYTES)
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), path)
        book = load_workbook(io.BytesIO(content))
        return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (InkdigitError, KeyboardInterrupt):
        raise
    except BaseException:  # which a panic in calamine is
        raise InkdigitError(f"{path}: not a workbook, or damaged or locked") from None


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    """calamine makes room for every cell up to a sheet's last, and ends the process if it cannot."""
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InkdigitError(f"{path}: unzips to more than {limits.spelt(limits.WORKBOOK_BYTES)}, the limit")
    for member in archive.infolist():
        cells = CELL.findall(archive.read(member))
        letters = max((column.upper() for column, _ in cells), key=lambda name: (len(name), name), default=b"")
        columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:9])))
        if columns * max((int(row) for _, row in cells), default=0) > limits.WORKBOOK_CELLS:
            raise InkdigitError(
                f"{path}: a sheet spans over {limits.WORKBOOK_CELLS // 10**6} million cells; delete what lies far out"
            )
