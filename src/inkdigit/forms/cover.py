"""A printable exam cover, with the fields that read it."""

import ctypes
import hashlib
import io
import math
from collections.abc import Sequence

from inkdigit.errors import UsageError
from inkdigit.forms.schema import FormField
from inkdigit.images.pdf import DPI, POINTS_PER_INCH, pdfium_lock

# Millimetres from the top left corner. All print lies within the part that A4 and US Letter share.
PAPER = {"a4": (210, 297), "letter": (215.9, 279.4)}
LEFT, RIGHT, TOP, BOTTOM = 20, 190, 14, 265
ID_BOX, MARK_BOX, HEADING = (11, 14), (24, 17), 9
PER_ROW, MOST_QUESTIONS, MOST_DIGITS = 7, 27, 15
MODULE, MODULES = 2.6, 8  # of the corner patterns, which differ from cover to cover
POINTS_PER_MM = POINTS_PER_INCH / 25.4
Rectangle = tuple[float, float, float, float]


class _Sheet:
    def __init__(self, paper: str) -> None:
        import pypdfium2

        self.raw, self.document, self.height = pypdfium2.raw, pypdfium2.PdfDocument.new(), PAPER[paper][1]
        self.page = self.document.new_page(*(side * POINTS_PER_MM for side in PAPER[paper]))

    def rectangle(self, x: float, y: float, width: float, height: float, filled: bool = False) -> None:
        shape = self.raw.FPDFPageObj_CreateNewRect(
            *(mm * POINTS_PER_MM for mm in (x, self.height - y - height, width, height))
        )
        self.raw.FPDFPageObj_SetStrokeWidth(shape, 0.8)
        self.raw.FPDFPath_SetDrawMode(
            shape, self.raw.FPDF_FILLMODE_WINDING if filled else self.raw.FPDF_FILLMODE_NONE, not filled
        )
        self.raw.FPDFPage_InsertObject(self.page, shape)

    def text(self, text: str, x: float, y: float, size: float, room: float, bold: bool = False) -> None:
        """Centred in `room` millimetres from x if bold, and made smaller if it would not fit. y is its baseline."""
        line = self.raw.FPDFPageObj_NewTextObj(self.document, b"Helvetica-Bold" if bold else b"Helvetica", size)
        wide = ctypes.create_string_buffer((text + "\0").encode("utf-16-le"))
        self.raw.FPDFText_SetText(line, ctypes.cast(wide, ctypes.POINTER(ctypes.c_ushort)))
        edges = [ctypes.c_float() for _ in range(4)]
        self.raw.FPDFPageObj_GetBounds(line, *edges)
        width = (edges[2].value - edges[0].value) / POINTS_PER_MM
        scale = min(1, 0.94 * room / max(width, 1))
        x += bold * (room - width * scale) / 2
        self.raw.FPDFPageObj_Transform(line, scale, 0, 0, scale, x * POINTS_PER_MM, (self.height - y) * POINTS_PER_MM)
        self.raw.FPDFPage_InsertObject(self.page, line)

    def finish(self) -> bytes:
        stream = io.BytesIO()
        self.page.gen_content()
        self.document.save(stream)
        self.document.close()
        return stream.getvalue()


def exam_cover(
    title: str, marks: Sequence[float], digits: int, step: float, paper: str
) -> tuple[bytes, list[FormField]]:
    """A PDF, and its fields. `marks` are the questions' maxima."""
    if not (
        1 <= len(marks) <= MOST_QUESTIONS
        and 1 <= digits <= MOST_DIGITS
        and all(0 < x < math.inf for x in (*marks, step))
    ):
        raise UsageError(
            f"a cover has 1 to {MOST_QUESTIONS} questions and 1 to {MOST_DIGITS} id digits; marks and step are above 0"
        )
    if not title.isprintable() or title.encode("cp1252", "ignore").decode("cp1252") != title:
        raise UsageError(
            "the title may use only Western European letters; for others, print your own and use `inkdigit form`"
        )
    with pdfium_lock:
        sheet = _Sheet(paper)
        _corners(sheet, repr((title, list(marks), digits)))
        sheet.text(title or " ", LEFT + 24, TOP + 13, 22, RIGHT - LEFT - 48, bold=True)
        sheet.text("Name", LEFT, 52, 12, 20)
        sheet.rectangle(LEFT + 16, 53, RIGHT - LEFT - 16, 0.2, filled=True)
        sheet.text("Student number: one digit in each box, clear of the lines", LEFT, 70, 12, RIGHT - LEFT)
        for index in range(digits):
            sheet.rectangle(LEFT + index * ID_BOX[0], 74, *ID_BOX)
        comb = _pixels((LEFT, 74, digits * ID_BOX[0], ID_BOX[1]))
        fields = [FormField(name="id", box=comb, kind="id", boxes=digits, digits=digits, required=True, unique=True)]
        sheet.text(
            "For the examiner: leave a question blank, or write a dash, if it was not attempted",
            LEFT,
            110,
            12,
            RIGHT - LEFT,
        )
        questions = tuple(f"q{number}" for number in range(1, len(marks) + 1))
        for index, (name, most) in enumerate(zip((*questions, "total"), (*marks, sum(marks)), strict=True)):
            row, column = divmod(index, PER_ROW)
            x, y = LEFT + column * MARK_BOX[0], 114 + row * (HEADING + MARK_BOX[1] + 5)
            sheet.rectangle(x, y, MARK_BOX[0], HEADING)
            sheet.rectangle(x, y + HEADING, *MARK_BOX)
            sheet.text(f"{name.capitalize()} ({most:g})", x, y + 6, 11, MARK_BOX[0], bold=True)
            terms = questions if name == "total" else ()
            box = _pixels((x, y + HEADING, *MARK_BOX))
            fields.append(
                FormField(name=name, box=box, kind="mark", required=bool(terms), min=0, max=most, step=step, sum=terms)
            )
        return sheet.finish(), fields


def _corners(sheet: _Sheet, identity: str) -> None:
    bits, side = iter(hashlib.shake_128(identity.encode()).digest(4 * MODULES**2)), MODULE * MODULES
    for x in (LEFT, RIGHT - side):
        for y in (TOP, BOTTOM - side):
            for cell in (cell for cell in range(MODULES**2) if next(bits) < 110):
                sheet.rectangle(
                    x + cell % MODULES * MODULE, y + cell // MODULES * MODULE, 0.7 * MODULE, 0.7 * MODULE, filled=True
                )


def _pixels(rectangle: Rectangle) -> tuple[int, int, int, int]:
    x, y, width, height = (round(mm * DPI / 25.4) for mm in rectangle)
    return x, y, width, height
