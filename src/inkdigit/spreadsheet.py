"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable

NUMBER = re.compile(r"[-+]?[\d.,/½]*")


def csv_text(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(
        [_inert(cell) for cell in row] for row in rows
    )
    return stream.getvalue()


def _inert(cell: object) -> object:
    """Text that would start a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell
