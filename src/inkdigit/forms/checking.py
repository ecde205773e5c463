"""A form's rules over a whole page, and across pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from inkdigit.forms.filling import Filled
from inkdigit.forms.form import Form
from inkdigit.forms.roster import key
from inkdigit.forms.rules import NOT_LISTED, checked
from inkdigit.forms.schema import FormField
from inkdigit.forms.sums import Term, weigh
from inkdigit.reading.judging import Judge
from inkdigit.reading.page import Number, Page, Rectangle

REPEATED = "also on another page"


@dataclass(frozen=True)
class Answer:
    """What one field of one page holds, before any rule."""

    filled: Filled | None  # None if it cannot be seen
    place: Rectangle
    picture: bytes | None = None


def check_page(form: Form, answers: Sequence[Answer], judge: Judge) -> list[Number | None]:
    """A number for each field; None for a blank."""
    terms = {
        field.name: Term(field, answer.filled, checked(field, answer.filled, answer.place, judge, form.roster), 1)
        for field, answer in zip(form.fields, answers, strict=True)
    }
    for total in (field for field in form.fields if field.sum):
        involved = [*(terms[name] for name in total.sum), replace(terms[total.name], sign=-1)]
        for term, number in zip(involved, weigh(involved, judge), strict=True):
            terms[term.field.name] = replace(term, number=number, sign=1)
    return [term.number for term in terms.values()]


def identity(field: FormField, number: Number | None) -> str | None:
    """What no other page may share with this number."""
    if not (field.unique and number and number.text):
        return None
    return f"{field.name}={number.text if number.value is None else number.value}"


def with_roster(page: Page, form: Form) -> Page:
    if form.roster and (name := _listed(page, form)):
        return replace(page, roster=dict(zip(form.roster.columns, form.roster.rows[name], strict=True)))
    return page


def absent(pages: Iterable[Page], form: Form) -> list[list[str]]:
    """The roster's entries that have no page: the id, and then the other columns."""
    present = {_listed(page, form) for page in pages}
    roster = form.roster
    return [[roster.ids[name], *row] for name, row in roster.rows.items() if name not in present] if roster else []


def _listed(page: Page, form: Form) -> str | None:
    names = [field.name for field in form.fields if field.roster]
    keys = (key(number.text) for number in page.numbers if number.field in names and NOT_LISTED not in number.reasons)
    return next((name for name in keys if form.roster and name in form.roster.ids), None)
