"""Pictures in, pages out."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal, get_args

from inkdigit.datasets.folders import picture_files
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import PathLike
from inkdigit.images.decoding import Picture, Source, decode
from inkdigit.models.classifier import SHIPPED, Model, load
from inkdigit.reading.digit import check_model, read_digits
from inkdigit.reading.page import Page

Layout = Literal["auto", "number"]
BATCH = 128  # pictures recognised at once


def read(source: Source, *, layout: Layout = "auto", model: Model | PathLike | None = None) -> list[Page]:
    """The pages of a file or folder, of bytes, of a PIL image or of an array. Each page is read as one digit."""
    pages = []
    for outcome in read_all([source], layout, model):
        if isinstance(outcome, InkdigitError):
            raise outcome
        pages.append(outcome)
    return pages


def read_all(sources: Iterable[Source], layout: str, model: Model | PathLike | None) -> Iterator[Page | InkdigitError]:
    """Pages in order as they are ready. A source that cannot be read gives its error, and the rest go on."""
    if layout not in get_args(Layout):
        raise UsageError(f"layout {layout}: only single digits can be read; crop each one and use layout number")
    recogniser = _shipped() if model is None else model if isinstance(model, Model) else load(model)
    check_model(recogniser)
    waiting = _pictures(sources)
    while batch := list(islice(waiting, BATCH)):
        pictures = [item[2] for item in batch if not isinstance(item, InkdigitError)]
        numbers = iter(read_digits(pictures, recogniser) if pictures else [])
        for item in batch:
            yield item if isinstance(item, InkdigitError) else Page(*item[:2], [], list(filter(None, [next(numbers)])))


@cache
def _shipped() -> Model:
    return load(SHIPPED)


def _pictures(sources: Iterable[Source]) -> Iterator[tuple[str, int, Picture] | InkdigitError]:
    for source in sources:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"<{type(source).__name__}>"
        try:
            if isinstance(source, str | os.PathLike) and os.path.isdir(source):
                if not (files := picture_files(Path(source))):
                    raise InkdigitError(f"{name}: no pictures in this folder")
                yield from _pictures(os.path.join(name, file) for file in files)
            else:
                for page, picture in enumerate(decode(source, name, every_page=True), 1):
                    yield name, page, picture
        except InkdigitError as error:
            yield error
