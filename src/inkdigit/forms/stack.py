"""Read a stack of one form: a page of fields for each sheet, and notes on what is missing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.forms.aligning import Mismatch
from inkdigit.forms.filling import read_filled
from inkdigit.forms.form import Form
from inkdigit.forms.roster import key
from inkdigit.forms.rules import NOT_LISTED, checked
from inkdigit.forms.sums import Term, weigh
from inkdigit.images.decoding import Source
from inkdigit.models.readers import ReaderModel
from inkdigit.parallel import ordered_map
from inkdigit.reading.cuttings import cutting
from inkdigit.reading.page import Number, Page
from inkdigit.reading.reader import SIDE, Reader
from inkdigit.reading.scans import Scan, Upload, scans


@dataclass
class Stack:
    pages: list[Page] = field(default_factory=list)
    problems: list[InkdigitError] = field(default_factory=list)  # inputs that gave no row
    notes: list[str] = field(default_factory=list)
    absent: list[list[str]] = field(default_factory=list)  # roster entries with no page: the id, then the other columns


@dataclass(frozen=True)
class _Other:
    source: str
    page: int
    resembles: bool


def read_stack(sources: Iterable[Source | Upload], form: Form, reader: Reader, jobs: int | None = None) -> Stack:
    """Nothing comes before the end, since any page may repeat the first one's id."""
    if not isinstance(model := reader.model, ReaderModel) or reader.layout != "auto":
        raise UsageError("a form says where its fields are; it takes no layout, and no classifier as the model")

    def read_one(scan: Scan | InkdigitError) -> Page | _Other | InkdigitError:
        return _read_page(scan, form, reader, model) if isinstance(scan, Scan) else scan

    stack = Stack()
    outcomes = ordered_map(read_one, scans(sources, SIDE), jobs)
    for source, group in groupby(outcomes, lambda outcome: getattr(outcome, "source", None)):
        file = list(group)
        stack.pages += (covers := [outcome for outcome in file if isinstance(outcome, Page)])
        stack.problems += [outcome for outcome in file if isinstance(outcome, InkdigitError)]
        others = [outcome for outcome in file if isinstance(outcome, _Other)]
        if others and not covers:
            stack.problems.append(
                InkdigitError(f"{source}: not the form of {form.files[0]}, or too little of it shows")
            )
            continue
        for other in (other for other in others if other.resembles):
            stack.problems.append(
                InkdigitError(f"{source}, page {other.page}: like the form of {form.files[0]}, but not the same")
            )
        if passed := sum(not other.resembles for other in others):
            stack.notes.append(f"{source}: {len(covers)} of {len(file)} pages are the form; {passed} passed over")
    _flag_repeats(stack.pages, form)
    if form.roster:
        present = {key(number.text) for page in stack.pages if (number := _listed(page, form))}
        stack.absent = [[form.roster.ids[name], *row] for name, row in form.roster.rows.items() if name not in present]
    return stack


def _read_page(scan: Scan, form: Form, reader: Reader, model: ReaderModel) -> Page | _Other:
    aligned = form.reference.align(scan.picture.pixels)
    if isinstance(aligned, Mismatch):
        return _Other(scan.source, scan.page, aligned.resembles)
    terms = {}
    for field_, box, filled in zip(
        form.fields, form.reference.boxes, read_filled(aligned, form.fields, model), strict=True
    ):
        place = scan.picture.rectangle(aligned.in_picture(filled.reading.box if filled else box))
        terms[field_.name] = Term(field_, filled, checked(field_, filled, place, reader.judge, form.roster), 1)
    for total in (field_ for field_ in form.fields if field_.sum):
        involved = [*(terms[name] for name in total.sum), replace(terms[total.name], sign=-1)]
        for term, number in zip(involved, weigh(involved, reader.judge), strict=True):
            terms[term.field.name] = replace(term, number=number, sign=1)
    numbers = [
        replace(term.number, picture=cutting(term.filled.crop))
        if reader.pictures and term.filled and (term.number.needs_review or term.field.unique) else term.number
        for term in terms.values() if term.number
    ]  # fmt: skip
    page = Page(scan.source, scan.page, [], numbers)
    if form.roster and (listed := _listed(page, form)):
        return replace(page, roster=dict(zip(form.roster.columns, form.roster.rows[key(listed.text)], strict=True)))
    return page


def _listed(page: Page, form: Form) -> Number | None:
    """The page's id, if the roster has it."""
    names = [field_.name for field_ in form.fields if field_.roster]
    found = (number for number in page.numbers if number.field in names and NOT_LISTED not in number.reasons)
    return next((number for number in found if form.roster and key(number.text) in form.roster.ids), None)


def _flag_repeats(pages: list[Page], form: Form) -> None:
    unique = {field_.name for field_ in form.fields if field_.unique}

    def identity(number: Number) -> tuple[object, object]:
        return number.field, number.text if number.value is None else number.value

    counts = Counter(identity(n) for page in pages for n in page.numbers if n.field in unique and n.text)
    for page in pages:
        page.numbers[:] = [
            number.flagged(f"on {counts[identity(number)]} pages") if counts[identity(number)] > 1 else number
            for number in page.numbers
        ]
