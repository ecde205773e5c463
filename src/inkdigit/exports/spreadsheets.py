"""Pages as a workbook or as CSV, with a row for each page where they are of one form."""

from collections.abc import Sequence

from inkdigit.exports.cells import stack_csv
from inkdigit.exports.pages import as_csv
from inkdigit.exports.workbook import pages_workbook, stack_workbook
from inkdigit.forms.form import Form
from inkdigit.reading.page import Page


def spreadsheet(kind: str, pages: Sequence[Page], notes: Sequence[str], form: Form | None) -> str | bytes:
    if kind == "csv":
        return stack_csv(pages, form) if form else "".join(as_csv(pages))
    return stack_workbook(pages, notes, form) if form else pages_workbook(pages, notes)
