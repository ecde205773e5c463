"""Pages as an xlsx workbook: the values, with flagged ones coloured, and a sheet for checking those."""

import io
from collections.abc import Iterable, Sequence
from itertools import groupby

import xlsxwriter
from PIL import Image
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from inkdigit.errors import InkdigitError
from inkdigit.exports.cells import Cell, cell_value, keeps_zeros, stack_rows
from inkdigit.forms.checking import absent
from inkdigit.forms.form import Form
from inkdigit.reading.page import Number, Page

FLAGGED, HEADING = "#FFD9A0", "#E8EDF2"
TABLE_CELL, REVIEW_CELL = (96, 30), (260, 68)  # width and height in pixels
MERE_GUESS = 0.6
CHARACTER = 7  # pixels
REVIEW = {
    "picture": REVIEW_CELL[0],
    "reading": 130,
    "suggestion": 130,
    "reason": 330,
    "cell": 130,
    "source": 260,
    "page": 50,
}


class _Book:
    def __init__(self, form: Form | None = None) -> None:
        self.stream, self.form = io.BytesIO(), form
        self.book = xlsxwriter.Workbook(self.stream, {"in_memory": True})
        middle: dict[str, object] = {"valign": "vcenter"}
        right, heading = middle | {"align": "right", "indent": 1}, {"bold": True, "bg_color": HEADING, "bottom": 1}
        self.plain, self.number = self.book.add_format(middle | {"indent": 1}), self.book.add_format(right)
        self.flagged = self.book.add_format(right | {"bg_color": FLAGGED})
        self.heading, self.right_heading = (
            self.book.add_format(heading | {"indent": 1}),
            self.book.add_format(heading | right),
        )
        self.faint = self.book.add_format(middle | {"font_color": "#777777", "indent": 1})
        self.prose = self.book.add_format(middle | {"text_wrap": True, "indent": 1})
        self.link = self.book.add_format(middle | {"underline": 1, "font_color": "#1155CC"})
        self.doubts: list[tuple[Page, Number, Worksheet, int, int]] = []

    def write(self, sheet: Worksheet, row: int, column: int, value: object, style: object = None) -> None:
        """Only `write_string` keeps every text from becoming a formula or a link."""
        if value in (None, ""):
            return
        write = sheet.write_number if isinstance(value, int | float) else sheet.write_string
        text = value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
        if write(row, column, text, style or self.plain) == -1:
            raise InkdigitError("there are more rows or columns than a workbook holds; write CSV instead")

    def put(self, sheet: Worksheet, row: int, column: int, page: Page, numbers: Sequence[Number]) -> None:
        """Several numbers in one cell are text."""
        values = [cell_value(number, keeps_zeros(number, self.form)) for number in numbers]
        doubtful = [number for number in numbers if number.needs_review]
        value = values[0] if len(values) == 1 else " ".join(number.text or "?" for number in numbers)
        self.write(sheet, row, column, value, self.flagged if doubtful else self.number)
        self.doubts += [(page, number, sheet, row, column) for number in doubtful]
        if numbers[0].note:
            sheet.write_comment(row, column, numbers[0].note)

    def listing(
        self, name: str, header: Sequence[Cell], rows: Sequence[Sequence[Cell]], pages: Sequence[Page] = ()
    ) -> None:
        sheet = self.book.add_worksheet(name)
        for column, title in enumerate(header):
            cells = [title, *(row[column] for row in rows)]
            numeric = any(isinstance(cell, Number) for cell in cells)
            self.write(sheet, 0, column, title, self.right_heading if numeric else self.heading)
            longest = max(len(cell.text if isinstance(cell, Number) else str(cell or "")) for cell in cells)
            sheet.set_column_pixels(column, column, min(max(longest + 5, 9), 70) * CHARACTER)
        for index, cells in enumerate(map(list, rows)):
            for column, cell in enumerate(cells):
                if isinstance(cell, Number):
                    self.put(sheet, index + 1, column, pages[index], [cell])
                else:
                    self.write(
                        sheet,
                        index + 1,
                        column,
                        cell,
                        self.faint if header[column] in ("source", "page", "review") else None,
                    )
        sheet.freeze_panes(1, 0)

    def tables(self, pages: Sequence[Page]) -> None:
        """One under another from column A, with an empty row between, and each row's origin to the right."""
        sheet, top = self.book.add_worksheet("Tables"), 0
        widest = max(table["columns"] for page in pages for table in page.tables)
        sheet.set_column_pixels(0, widest - 1, TABLE_CELL[0])
        sheet.set_column_pixels(widest + 1, widest + 1, REVIEW["source"])
        for page in pages:
            for index, table in enumerate(page.tables):
                for row in range(top, top + table["rows"]):
                    sheet.set_row_pixels(row, TABLE_CELL[1])
                self.write(sheet, top, widest + 1, f"{page.source}, page {page.page}", self.faint)
                numbers = sorted((n for n in page.numbers if n.table == index), key=lambda n: (n.row, n.column))
                for (row, column), cell in groupby(numbers, lambda number: (number.row or 0, number.column or 0)):
                    self.put(sheet, top + row, column, page, held := list(cell))
                    if (
                        held[0].picture and held[0].needs_review and held[0].confidence < MERE_GUESS
                    ):  # it may be a heading or a name
                        _insert(sheet, top + row, column, held[0].picture, (TABLE_CELL[0] * 2 // 3, TABLE_CELL[1]))
                for (table_index, row, column), picture in page.words:
                    if table_index == index:
                        _insert(sheet, top + row, column, picture, TABLE_CELL)
                top += table["rows"] + 1

    def review(self) -> None:
        sheet = self.book.add_worksheet("Review")
        for column, (title, width) in enumerate(REVIEW.items()):
            self.write(
                sheet, 0, column, title, self.right_heading if title in ("reading", "suggestion") else self.heading
            )
            sheet.set_column_pixels(column, column, width)
        for row, (page, number, home, *place) in enumerate(self.doubts, 1):
            sheet.set_row_pixels(row, REVIEW_CELL[1])
            if number.picture:
                _insert(sheet, row, 0, number.picture, REVIEW_CELL)
            cell = xl_rowcol_to_cell(*place)
            self.write(sheet, row, 1, number.text or "?", self.flagged)
            self.write(sheet, row, 2, number.suggestion, self.number)
            self.write(sheet, row, 3, "; ".join(number.reasons), self.prose)
            sheet.write_url(row, 4, f"internal:{quote_sheetname(home.name)}!{cell}")
            self.write(sheet, row, 4, f"{number.field or home.name} {cell}", self.link)
            self.write(sheet, row, 5, page.source)
            self.write(sheet, row, 6, page.page)
        sheet.freeze_panes(1, 0)

    def finish(self, problems: Iterable[str]) -> bytes:
        self.review()
        if rows := [[problem] for problem in problems]:
            self.listing("Notes", ["note"], rows)
        self.book.close()
        return self.stream.getvalue()


def pages_workbook(pages: Sequence[Page], problems: Iterable[str]) -> bytes:
    book = _Book()
    if has_tables := any(page.tables for page in pages):
        book.tables(pages)
    lines: list[tuple[Page, list[Number]]] = []
    for page in pages:
        loose = groupby((number for number in page.numbers if number.table is None), lambda number: number.line)
        lines += [(page, list(line)) for _, line in loose] or [(page, [])] * (not page.tables)
    if lines or not has_tables:
        widest = max((len(line) for _, line in lines), default=0)
        rows = [[page.source, page.page, *line, *[None] * (widest - len(line))] for page, line in lines]
        book.listing(
            "Numbers",
            ["source", "page", *(f"number {n + 1}" for n in range(widest))],
            rows,
            [page for page, _ in lines],
        )
    return book.finish(problems)


def stack_workbook(pages: Sequence[Page], notes: Iterable[str], form: Form) -> bytes:
    book = _Book(form)
    header, *rows = stack_rows(pages, form)
    book.listing("Forms", header, rows, pages)
    if form.roster and (missing := absent(pages, form)):
        book.listing("No page", [*(field.name for field in form.fields if field.roster), *form.roster.columns], missing)
    return book.finish(notes)


def _insert(sheet: Worksheet, row: int, column: int, picture: bytes, room: tuple[int, int]) -> None:
    width, height = Image.open(io.BytesIO(picture)).size
    scale = min((room[0] - 4) / width, (room[1] - 4) / height)
    options = {
        "x_scale": scale,
        "y_scale": scale,
        "x_offset": int(room[0] - scale * width) // 2,
        "y_offset": int(room[1] - scale * height) // 2,
        "object_position": 1,
    }
    sheet.insert_image(
        row, column, "cutting.png", options | {"image_data": io.BytesIO(picture), "description": "as written"}
    )
