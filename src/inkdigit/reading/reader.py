"""Pictures in, pages out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, get_args

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import PathLike
from inkdigit.images.decoding import Picture, Source
from inkdigit.images.pixels import WORKING_SIDE
from inkdigit.images.tones import dark_on_light
from inkdigit.models.classifier import Model
from inkdigit.models.readers import ReaderModel, load_any, shipped
from inkdigit.parallel.workers import EVERY_CORE, Workers
from inkdigit.reading.batches import read_batch
from inkdigit.reading.cuttings import Pictures, cutting, wants_picture
from inkdigit.reading.digit import check_model, read_digits
from inkdigit.reading.doubts import against_coarseness
from inkdigit.reading.fields import PAGE_FROM, as_one_field, read_fields
from inkdigit.reading.journal import Journal
from inkdigit.reading.judging import MAX_ERROR, Judge
from inkdigit.reading.layout import Layout, lay_out
from inkdigit.reading.page import Number, Page
from inkdigit.reading.pages import read_sheet
from inkdigit.reading.scans import SIDE, Scan, Upload
from inkdigit.reading.straighten import Sheet, ways_up
from inkdigit.reading.values import Decimal

Kind = Literal["auto", "number", "page", "table"]
LEGIBLE, OVERTURNS = 0.7, 1.3  # a page with less mean confidence is tried other ways up, which must beat it by this
SMALL_CROP = (128, 200)  # under `auto`, a picture within this height and width is one field


class Reader:
    """A model with the settings of a job."""

    def __init__(
        self,
        layout: str = "auto",
        model: Model | ReaderModel | PathLike | None = None,
        decimal: Decimal | None = None,
        max_error: float = MAX_ERROR,
        pictures: Pictures = None,
    ) -> None:
        """`pictures` says which numbers come with a small picture. Cells of words then do too."""
        if layout not in get_args(Kind):
            raise UsageError(f"layout must be {' or '.join(get_args(Kind))}, not {layout}")
        if decimal not in ("point", "comma", None):
            raise UsageError(f"decimal must be point or comma, not {decimal}")
        if not 0 <= max_error < 1:
            raise UsageError(f"the error to accept is a share from 0 to 1, such as 0.01 for 1%, not {max_error:g}")
        self.layout, self.pictures = layout, pictures
        self.model = (
            model if isinstance(model, Model | ReaderModel) else load_any(model) if model else shipped("recogniser")
        )
        if isinstance(self.model, Model):
            check_model(self.model, layout)
        elif self.model.card.task != "recogniser":
            raise InkdigitError(f"{self.model.name}: this model finds writing, and cannot read it")
        else:
            self.judge = Judge(self.model.card.trust, max_error, decimal)

    @property
    def settings(self) -> tuple[bytes, ...]:
        """All that decides a reading, besides the picture."""
        return repr((self.layout, self.pictures, getattr(self, "judge", None))).encode(), self.model.content

    def read_all(
        self, sources: Iterable[Source | Upload], workers: Workers = EVERY_CORE, journal: Journal[Page] | None = None
    ) -> Iterator[Page | InkdigitError]:
        """Pages in order as they are ready. A source that cannot be read gives its error, and the rest go on."""
        side = SIDE if isinstance(self.model, ReaderModel) else WORKING_SIDE
        return read_batch(self._read_scans, side, sources, workers, journal)

    def _read_scans(self, scans: list[Scan]) -> list[Page]:
        whole = [self._read_page(scan) for scan in scans]
        fields = [item.picture for item in whole if isinstance(item, Scan)]
        numbers = iter(self._read_fields(fields) if fields else [])
        return [self._page_of(item, next(numbers)) if isinstance(item, Scan) else item for item in whole]

    def _page_of(self, scan: Scan, number: Number | None) -> Page:
        if number and scan.picture.coarse and isinstance(self.model, ReaderModel):
            number = against_coarseness(number)
        if number and wants_picture(number, self.pictures):
            number = replace(number, picture=cutting(scan.picture.pixels))
        return Page(scan.source, scan.page, [], [number] if number else [])

    def _read_fields(self, pictures: list[Picture]) -> list[Number | None]:
        if isinstance(self.model, Model):
            return read_digits(pictures, self.model)
        return read_fields(pictures, self.model, self.judge)

    def _read_page(self, scan: Scan) -> Page | Scan:
        """The scan comes back if it is a single field, since those are read together."""
        rows, columns = scan.picture.pixels.shape
        auto = self.layout == "auto"
        if (
            isinstance(self.model, Model)
            or self.layout == "number"
            or (auto and rows <= SMALL_CROP[0] and columns <= SMALL_CROP[1])
        ):
            return scan
        grey = dark_on_light(scan.picture.pixels)
        sheets = ways_up(grey, shipped("finder"), self.model)
        layout = lay_out(sheet := next(sheets), self.layout)
        entries = [entry for line in layout.lines for entry in line]
        doubts = as_one_field(entries, rows) if auto and not sheet.turned else None
        if doubts is None:
            page = self._most_legible(scan, self.model, sheet, layout, sheets)
            if page.numbers or page.tables or not auto or rows >= 2 * PAGE_FROM:
                return page
        (number,) = read_fields([scan.picture], self.model, self.judge, bare=not entries)
        # Where the finder saw no number on a page, only one too large and bold for it is worth reporting.
        if number and ((entries and doubts is not None) or rows < PAGE_FROM or number.confidence > 0.5):
            return self._page_of(scan, number.flagged(*doubts or ()))
        return self._page_of(scan, None)

    def _most_legible(
        self, scan: Scan, model: ReaderModel, sheet: Sheet, layout: Layout, others: Iterator[Sheet]
    ) -> Page:
        """A trial of single glyphs can mislead, as when fractions' bars look like ones. Whole readings tell more."""

        def read(way: Sheet, laid_out: Layout) -> Page:
            return read_sheet(scan, way, laid_out, model, self.judge, self.pictures)

        page = read(sheet, layout)
        if (first := _legible_digits(page)) >= LEGIBLE * sum(max(len(number.text), 1) for number in page.numbers):
            return page
        best = OVERTURNS * first + 1
        for other in others:
            if (digits := _legible_digits(read(other, laid_out := lay_out(other, self.layout)))) > best:
                page, best = read(replace(other, lead=other.lead + digits - first), laid_out), digits
        return page


def _legible_digits(page: Page) -> float:
    return sum(len(number.text) * number.confidence for number in page.numbers if number.value is not None)


def all_or_error(outcomes: Iterable[Page | InkdigitError]) -> list[Page]:
    pages = []
    for outcome in outcomes:
        if isinstance(outcome, InkdigitError):
            raise outcome
        pages.append(outcome)
    return pages
