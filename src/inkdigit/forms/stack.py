"""Read a stack of one form: a page of fields for each sheet, and notes on what is missing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.forms.aligning import Mismatch
from inkdigit.forms.checking import REPEATED, Answer, check_page, identity, with_roster
from inkdigit.forms.filling import crop, read_filled
from inkdigit.forms.form import Form
from inkdigit.images.decoding import Source
from inkdigit.images.tones import dark_on_light
from inkdigit.models.readers import ReaderModel
from inkdigit.parallel.workers import EVERY_CORE, Workers
from inkdigit.reading.batches import read_batch
from inkdigit.reading.cuttings import cutting
from inkdigit.reading.journal import Journal
from inkdigit.reading.judging import Judge
from inkdigit.reading.page import Page
from inkdigit.reading.reader import Reader
from inkdigit.reading.scans import SIDE, Scan, Upload


@dataclass(frozen=True)
class Sheet:
    source: str
    page: int
    answers: list[Answer]  # none if the page is not the form
    resembles: bool = True


@dataclass
class Stack:
    sheets: list[Sheet] = field(default_factory=list)  # what the pages were made from
    pages: list[Page] = field(default_factory=list)
    problems: list[InkdigitError] = field(default_factory=list)  # inputs that gave no row
    notes: list[str] = field(default_factory=list)

    @property
    def outcomes(self) -> list[Page | InkdigitError]:
        return [*self.problems, *self.pages]


def read_stack(
    sources: Iterable[Source | Upload],
    form: Form,
    reader: Reader,
    workers: Workers = EVERY_CORE,
    journal: Journal[Sheet] | None = None,
) -> Stack:
    """Nothing comes before the end, since any page may repeat the first one's id."""
    if not isinstance(reader.model, ReaderModel) or reader.layout != "auto":
        raise UsageError("a form says where its fields are; it takes no layout, and no classifier as the model")
    stack = Stack()
    outcomes = read_batch(
        partial(_read_sheets, form, reader.model, bool(reader.pictures)), SIDE, sources, workers, journal
    )
    every = list(outcomes)
    stack.problems += [outcome for outcome in every if isinstance(outcome, InkdigitError)]
    for source, group in groupby(
        (outcome for outcome in every if isinstance(outcome, Sheet)), lambda sheet: sheet.source
    ):
        file = list(group)
        stack.sheets += (covers := [sheet for sheet in file if sheet.answers])
        others = [sheet for sheet in file if not sheet.answers]
        if others and not covers:
            stack.problems.append(InkdigitError(f"{source}: not the form {form.name}, or too little of it shows"))
            continue
        for other in (other for other in others if other.resembles):
            stack.problems.append(
                InkdigitError(f"{source}, page {other.page}: like the form {form.name}, but not the same")
            )
        if passed := sum(not other.resembles for other in others):
            stack.notes.append(f"{source}: {len(covers)} of {len(file)} pages are the form; {passed} passed over")
    stack.pages = _checked(stack.sheets, form, reader.judge)
    return stack


def _read_sheets(form: Form, model: ReaderModel, pictures: bool, scans: list[Scan]) -> list[Sheet]:
    return [_read_sheet(scan, form, model, pictures) for scan in scans]


def _read_sheet(scan: Scan, form: Form, model: ReaderModel, pictures: bool) -> Sheet:
    aligned = form.reference.align(dark_on_light(scan.picture.pixels))
    if isinstance(aligned, Mismatch):
        return Sheet(scan.source, scan.page, [], bool(aligned.resembles))
    answers = []
    for box, filled in zip(form.reference.boxes, read_filled(aligned, form.fields, model), strict=True):
        box = filled.reading.box if filled else box
        picture = cutting(crop(aligned.grey, box)) if pictures else None
        answers.append(Answer(filled, scan.picture.rectangle(aligned.in_picture(box)), picture))
    return Sheet(scan.source, scan.page, answers)


def _checked(sheets: list[Sheet], form: Form, judge: Judge) -> list[Page]:
    every = [check_page(form, sheet.answers, judge) for sheet in sheets]
    counts = Counter(filter(None, (name for numbers in every for name in map(identity, form.fields, numbers))))
    pages = []
    for sheet, numbers in zip(sheets, every, strict=True):
        kept = [
            replace(number.flagged(*[REPEATED] * (counts[identity(field_, number) or ""] > 1)), picture=answer.picture)
            for field_, number, answer in zip(form.fields, numbers, sheet.answers, strict=True)
            if number
        ]
        pages.append(with_roster(Page(sheet.source, sheet.page, [], kept), form))
    return pages
