"""Labels as people type them and spreadsheets save them: one class must not become two, nor a gap a class."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from inkdigit.errors import InkdigitError

WHOLE = re.compile(r"-?\d{1,9}")
AS_FLOAT = re.compile(r"-?\d{1,9}[.,]0+|-?\d([.,]\d+)?e\+0\d", re.IGNORECASE)  # a column with gaps turns 7 into 7.0
GAPS = {"", "nan", "na", "n/a", "#n/a", "null", "?"}  # but only among numbers
SLIP = re.compile(r"\d|^-?inf", re.IGNORECASE)  # in a lone label among numbers, such as `7?`, that is no class
FORMULA_ERROR = re.compile(r"#(DIV/0!|REF!|VALUE!|NAME\?|NUM!)")


def tidy_labels(path: Path, cells: list[str]) -> list[str]:
    """The same labels in one spelling each. An empty one means no label."""
    spellings = [cell for cell, _ in Counter(cells).most_common()]
    if broken := next(filter(FORMULA_ERROR.fullmatch, spellings), None):
        raise InkdigitError(f"{path}: {broken} stands in place of a label; mend that cell or empty it")
    numbers = {cell: _whole(cell) for cell in spellings if cell.lower() not in GAPS}
    if numbers and all(numbers.values()):
        return [numbers.get(cell, "") for cell in cells]
    odd = [cell for cell, number in numbers.items() if not number]
    if len(numbers) > 2 and len(odd) == cells.count(odd[0]) == 1 and SLIP.search(odd[0]):
        raise InkdigitError(f"{path}: the label {odd[0]} stands alone among whole numbers; mend that cell or empty it")
    commonest = {cell.casefold(): cell for cell in reversed(spellings)}
    return [commonest[cell.casefold()] if len(cell) > 1 else cell for cell in cells]  # the letters A and a differ


def _whole(typed: str) -> str:
    cell = unicodedata.normalize("NFKC", typed) if typed.isdecimal() else typed  # full-width digits
    if AS_FLOAT.fullmatch(cell) and (value := float(cell.replace(",", "."))).is_integer():
        return str(int(value))
    return cell if WHOLE.fullmatch(cell) else ""
