"""`inkdigit.read`."""

import warnings

from inkdigit.errors import InkdigitError, InkdigitWarning
from inkdigit.files import PathLike
from inkdigit.images.decoding import Source
from inkdigit.models.classifier import Model
from inkdigit.reading.judging import MAX_ERROR
from inkdigit.reading.page import Page
from inkdigit.reading.reader import Kind, Reader
from inkdigit.reading.values import Decimal


def read(
    source: Source,
    *,
    layout: Kind = "auto",
    form: PathLike | None = None,
    model: Model | PathLike | None = None,
    decimal: Decimal | None = None,
    max_error: float = MAX_ERROR,
) -> list[Page]:
    """The pages of a file or folder, of bytes, of a PIL image or of an array. The options are the command's."""
    reader = Reader(layout, model, decimal, max_error)
    if form is None:
        outcomes = reader.read_all([source])
    else:
        from inkdigit.forms.form import load_form
        from inkdigit.forms.stack import read_stack

        stack = read_stack([source], load_form(form), reader)
        for note in stack.notes:
            warnings.warn(note, InkdigitWarning, stacklevel=2)
        outcomes = iter([*stack.problems, *stack.pages])
    pages = []
    for outcome in outcomes:
        if isinstance(outcome, InkdigitError):
            raise outcome
        pages.append(outcome)
    return pages
