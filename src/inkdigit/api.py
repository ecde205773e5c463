"""`inkdigit.read`."""

import warnings

from inkdigit.errors import InkdigitWarning
from inkdigit.files import PathLike
from inkdigit.images.decoding import Source
from inkdigit.models.classifier import Model
from inkdigit.parallel.workers import Workers
from inkdigit.reading.judging import MAX_ERROR
from inkdigit.reading.page import Page
from inkdigit.reading.reader import Kind, Reader, all_or_error
from inkdigit.reading.values import Decimal


def read(
    source: Source,
    *,
    layout: Kind = "auto",
    form: PathLike | None = None,
    model: Model | PathLike | None = None,
    decimal: Decimal | None = None,
    max_error: float = MAX_ERROR,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Page]:
    """The pages of a file or folder, of bytes, of a PIL image or of an array. The options are the command's."""
    reader, workers = Reader(layout, model, decimal, max_error), Workers(jobs, scheduler)
    if form is None:
        return all_or_error(reader.read_all([source], workers))
    from inkdigit.forms.form import load_form
    from inkdigit.forms.stack import read_stack

    stack = read_stack([source], load_form(form), reader, workers)
    for note in stack.notes:
        warnings.warn(note, InkdigitWarning, stacklevel=2)
    return all_or_error(stack.outcomes)
