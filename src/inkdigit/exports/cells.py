"""What a spreadsheet's cell gets for a number, and a stack of forms as rows."""

import re
from collections.abc import Iterator, Sequence

from inkdigit.forms.form import Form
from inkdigit.reading.page import Number, Page
from inkdigit.spreadsheet import csv_text

EXACT_DIGITS = 15  # a spreadsheet's number holds no more
LEADING_ZERO = re.compile(r"0\d+")
Cell = Number | str | int | None


def cell_value(number: Number, as_id: bool = False) -> int | float | str:
    """Its text wherever a number would lose something."""
    digits = sum(map(str.isdigit, number.text))
    if number.value is None or digits > EXACT_DIGITS or (LEADING_ZERO.fullmatch(number.text) and as_id):
        return number.text or "?"
    return number.value


def stack_rows(pages: Sequence[Page], form: Form) -> Iterator[list[Cell]]:
    """A header, and a row for each page. The roster's columns follow its field."""
    joined = form.roster.columns if form.roster else []
    yield [
        *(name for field in form.fields for name in [field.name, *joined * bool(field.roster)]),
        "review",
        "source",
        "page",
    ]
    for page in pages:
        numbers = {number.field: number for number in page.numbers}
        listed = [(page.roster or {}).get(column) for column in joined]
        cells: list[Cell] = []
        for field in form.fields:
            cells += [numbers.get(field.name), *listed * bool(field.roster)]
        review = "; ".join(f"{n.field}: {', '.join(n.reasons)}" for n in page.numbers if n.needs_review)
        yield [*cells, review, page.source, page.page]


def keeps_zeros(number: Number, form: Form | None) -> bool:
    """In a form's mark field, 08 is 8."""
    return not form or all(field.kind != "mark" for field in form.fields if field.name == number.field)


def stack_csv(pages: Sequence[Page], form: Form) -> str:
    return csv_text(
        [cell_value(cell, keeps_zeros(cell, form)) if isinstance(cell, Number) else cell for cell in row]
        for row in stack_rows(pages, form)
    )
