"""The ids that a field may hold, each with its other columns, from a CSV file or a workbook."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inkdigit.datasets.tables import Row, read_table
from inkdigit.datasets.workbooks import read_workbook
from inkdigit.errors import InkdigitError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPACING = re.compile(r"[\s'’]")
ID = re.compile(r"(\d+)(\.0+)?", re.ASCII)  # a spreadsheet may have saved 12 as 12.0
FOOTERS = ("total", "sum", "count")  # in place of an id, on a row that is no person
EXACT_DIGITS = 15  # of a spreadsheet's number


@dataclass(frozen=True)
class Roster:
    columns: list[str]  # besides the id's
    ids: dict[str, str]  # by `key`, as the roster spells them
    rows: dict[str, list[str]]  # by `key`


def key(text: str) -> str:
    """Spreadsheets drop leading zeros, so those do not tell two ids apart."""
    return text.lstrip("0") or text[:1]


def load_roster(path: Path, column: str) -> Roster:
    header, rows = _workbook(path, column) if path.suffix.lower() in WORKBOOKS else _csv(path, column)
    places = [index for index, name in enumerate(header) if _is(name, column)]
    if len(places) > 1:
        raise InkdigitError(f"{path}: two columns are called {column}; keep one")
    others = [index for index, name in enumerate(header) if name and index != places[0]]
    roster = Roster([header[index] for index in others], {}, {})
    for line, given in rows:
        if any(map(str.strip, given[len(header) :])):
            raise InkdigitError(f"{path}, line {line}: more cells than columns; put quotes around text with a comma")
        cells = [cell.strip() for cell in given] + [""] * len(header)
        if cells[places[0]].lower().rstrip(":") in FOOTERS:
            continue
        if not (found := ID.fullmatch(SPACING.sub("", unicodedata.normalize("NFKC", cells[places[0]])))):
            raise InkdigitError(f"{path}, line {line}: {column} must be digits, and is {cells[places[0]] or 'empty'}")
        row = [cells[index] for index in others]
        if roster.rows.setdefault(key(found[1]), row) != row:
            raise InkdigitError(f"{path}, line {line}: {found[1]} is listed twice")
        roster.ids[key(found[1])] = found[1]
    if not roster.ids:
        raise InkdigitError(f"{path}: no ids under the heading {column}")
    return roster


def _is(heading: str, column: str) -> bool:
    return heading.casefold().split() == column.casefold().split()


def _expected(column: str) -> str:
    return f"a column called {column}; the form's roster_column can name another"


def _csv(path: Path, column: str) -> tuple[list[str], Iterator[Row]]:
    table = read_table(path, lambda cells: any(_is(cell, column) for cell in cells), _expected(column))
    return table.headings, table.rows


def _workbook(path: Path, column: str) -> tuple[list[str], Iterator[Row]]:
    """From the sheet that has the column."""
    sheets = read_workbook(path)
    found = {}
    for name, cells in sheets.items():
        rows = [(line, [_text(cell) for cell in row]) for line, row in enumerate(cells, 1)]
        if starts := [line for line, row in rows if any(_is(cell, column) for cell in row)]:
            found[name] = rows[starts[0] - 1][1], iter([row for row in rows[starts[0] :] if any(row[1])])
    if len(found) > 1:
        raise InkdigitError(f"{path}: the sheets {' and '.join(found)} each have a column {column}; keep one sheet")
    if not found:
        raise InkdigitError(f"{path}: no header found; expected {_expected(column)}")
    return next(iter(found.values()))


def _text(cell: object) -> str:
    """A longer number has lost digits, and keeps the exponent that shows it."""
    if isinstance(cell, float):
        return f"{cell:.{EXACT_DIGITS}g}"
    return str(cell).strip()
