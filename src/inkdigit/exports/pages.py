"""Pages as text, JSON Lines or CSV, piece by piece so that results stream."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from inkdigit.reading.page import Page
from inkdigit.spreadsheet import csv_text

BOX = ("x", "y", "width", "height")
COLUMNS = (
    "source",
    "page",
    "line",
    "text",
    "value",
    "confidence",
    "needs_review",
    "reasons",
    *BOX,
    "table",
    "row",
    "column",
)
PICTURES = ("picture", "words", "cells")
ONLY_WITH_FORMS = ("suggestion", "note", "roster")


def as_text(pages: Iterable[Page]) -> Iterator[str]:
    """A `?` follows a flagged number. With several pages, a heading names each."""
    remaining = iter(pages)
    first = list(islice(remaining, 2))
    for page in chain(first, remaining):
        if len(first) > 1:
            yield f"# {page.source}" + (f", page {page.page}" if page.page > 1 else "") + "\n"
        for _, line in groupby(page.numbers, lambda number: number.line):
            yield " ".join(f"{n.field}=" * bool(n.field) + n.text + "?" * n.needs_review for n in line) + "\n"


def as_json(pages: Iterable[Page]) -> Iterator[str]:
    return (json.dumps(page, default=_plain) + "\n" for page in pages)


def as_csv(pages: Iterable[Page]) -> Iterator[str]:
    """A row for each number, and an empty one for a blank page."""
    yield csv_text([COLUMNS])
    for page in pages:
        rows = [
            [
                n.line,
                n.text,
                n.value,
                n.confidence,
                str(n.needs_review).lower(),
                "; ".join(n.reasons),
                *n.box,
                n.table,
                n.row,
                n.column,
            ]
            for n in page.numbers
        ]
        yield csv_text([page.source, page.page, *row] for row in rows or [[""] * (len(COLUMNS) - 2)])


def _plain(item: object) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(item).items()
        if name not in PICTURES and (value is not None or name not in ONLY_WITH_FORMS)
    }


WRITERS = {"text": as_text, "json": as_json, "csv": as_csv}
SUFFIX_FORMATS = {".txt": "text", ".json": "json", ".jsonl": "json", ".csv": "csv", ".xlsx": "xlsx"}
